// A word's course across groups of documents, and the words that differ most between them.

import { chance, createChart, estimateColumns } from "./chart.js";
import { html, number, separated, word } from "./dom.js";
import { corpusPanels, notice, sheet, title, wordLink } from "./panels.js";
import { figureButton, tableButtons } from "./takeaway.js";

export const coursePanels = (files, answers, query) =>
  corpusPanels(files, answers, ({ course, ranking }, side) => {
    const link = (text, id) => wordLink(text, "course", { ...query, word: text }, id);
    return [
      course &&
        (course.error ? notice(course.error) : courseOf(course, query, (text) => link(text))),
      rankingOf(ranking, query, (row, i) => link(row.word, `word-${side}-${i}`)),
    ];
  });

function courseOf({ words: [course], table: texts }, query, linkTo) {
  const base = course.groups.find((each) => each.change !== null)?.group;
  const chart = createChart({
    rows: course.groups.map(({ group, change: estimate, low, high }) => ({
      label: group,
      marks: estimate === null ? [] : [{ estimate, low, high, series: 0 }],
    })),
    caption: `${course.word}: change from ${base}, with 95% intervals`,
  });
  const columns = [
    ["name", word(query.by), (row) => word(row.group)],
    ["number", "Uses", (row) => number(row.count)],
    ["number", "Documents", (row) => number(row.documents)],
    ...estimateColumns("Change", "change"),
    ["words", "Neighbours", (row) => separated(row.neighbors.map(linkTo), ", ")],
  ];
  const verdict = course.flagged
    ? "differs by more than chance"
    : "differs no more than chance allows";
  const name = `course-${course.word}-${query.by}`;
  return [
    title(
      html("h2", {}, word(course.word), html("small", {}, verdict)),
      tableButtons(texts, name),
      figureButton(chart.surface, name),
    ),
    html("div", { class: "measured" }, chart.node, sheet(columns, course.groups)),
  ];
}

function rankingOf(ranking, query, link) {
  const columns = [
    ["rank", "#", (_, i) => number(i + 1)],
    ["name", "Word", link],
    ...estimateColumns("Change", "change"),
    ["number", "Documents", (row) => number(row.documents)],
    ["number", "False discovery rate", (row) => chance(row.fdr)],
    ["name", "Flagged", (row) => (row.flagged ? "yes" : "no")],
    ranking.groups.length > 2 && ["name", "Greatest difference", (row) => word(row.split)],
  ];
  return [
    title(
      html("h3", {}, "The words that differ most by ", word(query.by)),
      tableButtons(ranking.table, `compare-${query.by}`),
    ),
    sheet(columns, ranking.words),
    html(
      "footer",
      {},
      `${number(ranking.flagged)} of ${number(ranking.compared)} words are flagged as differing `,
      "by more than chance. A change of 0 means the same contexts, and one near 1 unrelated ones.",
    ),
  ];
}
