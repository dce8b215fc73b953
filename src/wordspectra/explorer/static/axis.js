// Where words lie between two poles, overall or in each group.

import { chance, createChart, estimateColumns } from "./chart.js";
import { html, number, word } from "./dom.js";
import { corpusPanels, notice, sheet, title, wordLink } from "./panels.js";
import { figureButton, tableButtons } from "./takeaway.js";

export const axisPanels = (files, answers) =>
  corpusPanels(files, answers, (axis) => {
    const [from, to] = axis.poles.map((pole) => pole.join(", "));
    const series = axis.by ? axis.groups.map((group) => group.name) : [];
    const rows = [...Map.groupBy(axis.words, (row) => row.word)].map(([label, each]) => ({
      label,
      marks: each.map((row) => ({
        ...row,
        estimate: row.score,
        series: Math.max(series.indexOf(row.group), 0),
      })),
    }));
    const caption = ["Difference in cosine", axis.resampled.length && "with 95% intervals"]
      .filter(Boolean)
      .join(", ");
    const chart = createChart({ rows, series, ends: [`← ${from}`, `${to} →`], caption });
    const [first, second] = axis.poles.map((pole) => pole[0]);
    const name = `axis-${first}-${second}`;
    const columns = [
      ["name", "Word", (row) => wordLink(row.word)],
      series.length > 0 && ["name", word(axis.by), (row) => word(row.group)],
      ...estimateColumns("Score", "score"),
      axis.groups.length > 0 && ["number", "Uses", (row) => number(row.count)],
      axis.groups.length > 0 && ["number", "Documents", (row) => number(row.documents)],
    ];
    return [
      title(
        html("h2", {}, word(first), html("small", {}, "to"), word(second)),
        tableButtons(axis.table, name),
        figureButton(chart.surface, name),
      ),
      axis.notes.map((note) => notice(note)),
      html("div", { class: "measured" }, chart.node, sheet(columns, axis.words)),
      axis.differences.length > 0 && differences(axis, name),
    ];
  });

function differences(axis, name) {
  const columns = [
    ["name", "Word", (row) => word(row.word)],
    ["name", "Groups", (row) => [word(row.group), " minus ", word(row.reference)]],
    ...estimateColumns("Difference", "difference"),
    ["number", "p", (row) => chance(row.p)],
    ["number", "False discovery rate", (row) => chance(row.fdr)],
  ];
  return [
    title(
      html("h3", {}, "Differences between the groups"),
      tableButtons(axis.difference_table, `${name}-differences`),
    ),
    sheet(columns, axis.differences),
  ];
}
