// What the panels of all the views share. There is a panel for each file of vectors.

import { addressOfQuery, addressWith } from "./address.js";
import { counted, html, letter, table, word } from "./dom.js";

export const wordLink = (text, view = "neighbors", query = { word: text }, id = null) =>
  html("a", { href: addressOfQuery(view, query), id }, word(text));

// A link to the address with `changes`. The zoom may have changed by the time it is followed.
export function changeLink(changes, attributes, ...children) {
  const onclick = ({ currentTarget }) => currentTarget.setAttribute("href", addressWith(changes));
  return html("a", { ...attributes, href: addressWith(changes), onclick }, children);
}

export const notice = (...children) => html("p", { class: "notice" }, children);

export const empty = (...children) => html("div", { class: "empty" }, children);

// A table that is shown whole, unlike a list, which scrolls.
export const sheet = (columns, rows) => html("div", { class: "sheet" }, table(columns, rows));

export function source(files, side, ofCorpus) {
  const { name, words, dim } = ofCorpus ? files[side].corpus : files[side];
  const size = [counted(words, "word"), dim && counted(dim, "dimension")].filter(Boolean);
  const title = html("b", {}, files.length > 1 && letter(side), word(name));
  return html("p", { class: "source" }, title, " ", html("span", {}, size.join(", ")));
}

export function panel(files, side, ofCorpus, ...children) {
  const attributes = { class: `panel side-${side}`, "aria-label": files[side].name };
  return html("section", attributes, source(files, side, ofCorpus), children);
}

export function title(heading, ...controls) {
  return html("div", { class: "title" }, heading, html("div", { class: "controls" }, controls));
}

// A panel for each answer about a corpus, with `content(answer, side)` unless it is a refusal.
export function corpusPanels(files, answers, content) {
  if (!answers.some(Boolean)) return [notice("This view needs a corpus: name it with --corpus.")];
  return answers.flatMap((answer, side) => {
    if (!answer) return [];
    const children = answer.error ? empty(notice(answer.error)) : content(answer, side);
    return panel(files, side, Boolean(files[side].corpus), children);
  });
}

export function welcomePanels(files, view, prompt) {
  const ofCorpus = view === "concordance" || view === "course";
  const panels = files.flatMap((file, side) => {
    if (ofCorpus && !file.corpus) return [];
    if (view === "course" && !file.corpus.columns.length)
      return panel(files, side, true, ungrouped());
    const hasChips = view === "neighbors" || view === "concordance";
    const chips =
      hasChips &&
      html(
        "p",
        { class: "chips" },
        file.starters.map((w) => wordLink(w, view)),
      );
    return panel(files, side, ofCorpus, empty(html("p", {}, prompt), chips));
  });
  return panels.length ? panels : corpusPanels(files, [], null);
}

const ungrouped = () =>
  empty(
    notice(
      "This corpus has nothing to group its documents by. ",
      "Give --corpus a table with columns such as year, or name such a table with --metadata.",
    ),
  );

export function lengthLinks(lengths, shown, side) {
  const links = lengths.map((top) =>
    changeLink(
      { top, zoom: null },
      { id: `top-${side}-${top}`, "aria-current": top === shown },
      `${top}`,
    ),
  );
  return html("span", { class: "lengths" }, "Show", links);
}
