// A panel for each file of vectors: its list and its map.

import { addressOfQuery, addressWith } from "./address.js";
import { bar, counted, html, letter, number, word } from "./dom.js";
import { createMap } from "./map.js";

const LENGTHS = [20, 40, 100];

const link = (text, query = { word: text }) =>
  html("a", { href: addressOfQuery(query) }, word(text));

function frame(files, side, ...children) {
  const file = files[side];
  const size = `${counted(file.words, "word")}, ${counted(file.dim, "dimension")}`;
  const name = html("b", {}, files.length > 1 && letter(side), word(file.name));
  const source = html("p", { class: "source" }, name, html("span", {}, size));
  return html("section", { class: `panel side-${side}`, "aria-label": file.name }, source, children);
}

export function welcomePanels(files, isAnalogy) {
  const prompt = isAnalogy
    ? "Give three words above, to find the fourth."
    : "Look up a word above, or start from one of these.";
  return files.map((file, side) => {
    const examples = !isAnalogy && html("p", { class: "chips" }, file.examples.map((w) => link(w)));
    return frame(files, side, html("div", { class: "empty" }, html("p", {}, prompt), examples));
  });
}

export function resultPanels(files, views, query, camera) {
  const asked = Object.keys(query).length;
  const lists = views.map((view) => view.points.slice(asked).map((point) => point.word));
  return views.map((view, side) => {
    const notices = view.unknown.map((entry) => notice(entry, query, view.points.length > 0));
    if (!view.points.length) return frame(files, side, html("div", { class: "empty" }, notices));
    const others = lists.length > 1 && lists[1 - side].length ? lists[1 - side] : null;
    const points = view.points.map((point, index) => {
      const otherRank = others ? others.indexOf(point.word) + 1 : null;
      const kind = index < asked ? "asked" : otherRank ? "shared" : "own";
      return { ...point, otherRank, kind };
    });
    const arrows = asked > 1 && points.length > asked ? [[0, 1], [2, 3]] : [];
    const map = createMap(points, arrows, camera);
    const columns = {
      counts: files[side].counts,
      other: others && "AB"[1 - side],
      why: asked === 1 && files.some((file) => file.corpus_words),
    };
    const rows = points.slice(asked).map((point, index) => row(point, index + 1, columns));
    rows.forEach((each, index) => lightTogether(each, map.marks[asked + index]));
    const body = html("div", { class: "body" }, table(rows, columns), map.node);
    const title = html("div", { class: "title" }, heading(points, asked), map.controls);
    return frame(files, side, title, notices, body, footer(points, asked, columns));
  });
}

function notice([unknown, suggestions], query, guessed) {
  const corrected = (better) =>
    Object.fromEntries(Object.entries(query).map(([k, v]) => [k, v === unknown ? better : v]));
  const links = suggestions.map((each, i) => [i > 0 && ", ", link(each, corrected(each))]);
  return html(
    "p",
    { class: "notice" },
    html("b", {}, word(unknown)),
    " is not in this vocabulary",
    guessed ? ", so its vector is guessed from its spelling." : ".",
    links.length > 0 && [" Did you mean ", links, "?"],
  );
}

function heading(points, asked) {
  if (asked === 1) {
    const [{ word: text, count }] = points;
    return html("h2", {}, word(text), count !== null && html("small", {}, counted(count, "use")));
  }
  const parts = points.slice(0, 4).map((point, i) => {
    return [i > 0 && html("small", {}, i === 2 ? "as" : "is to"), word(point.word)];
  });
  return html("h2", { class: "analogy" }, parts);
}

function table(rows, columns) {
  const names = [
    ["rank", "#"],
    ["word", "Word"],
    ["cosine", "Cosine"],
    columns.counts && ["count", "Uses"],
    columns.other && ["other", `# in ${columns.other}`],
    columns.why && ["why", html("span", { class: "unseen" }, "Evidence")],
  ].filter(Boolean);
  const head = names.map(([kind, name]) => html("th", { class: kind, scope: "col" }, name));
  const body = [html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows)];
  return html("div", { class: "list" }, html("table", {}, body));
}

function row(point, rank, columns) {
  const cell = (kind, ...children) => html("td", { class: kind }, children);
  const why = { "data-why": point.word, "aria-label": `Why ${point.word}?` };
  return html(
    "tr",
    { class: point.kind },
    cell("rank", number(rank)),
    cell("word", link(point.word)),
    cell("cosine", bar(point.similarity), number(point.similarity, 3)),
    columns.counts && cell("count", number(point.count)),
    columns.other && cell("other", point.otherRank ? number(point.otherRank) : "–"),
    columns.why && cell("why", html("a", { ...why, href: addressWith({ why: point.word }) }, "why")),
  );
}

function lightTogether(...nodes) {
  const events = { pointerenter: true, focusin: true, pointerleave: false, focusout: false };
  for (const node of nodes) {
    for (const [name, lit] of Object.entries(events)) {
      node.addEventListener(name, () => nodes.forEach((each) => each.classList.toggle("lit", lit)));
    }
  }
}

function footer(points, asked, columns) {
  const lengths = LENGTHS.map((top) => {
    const shown = top === points.length - asked;
    const href = addressWith({ top, zoom: null, why: null });
    return html("a", { href, "aria-current": shown }, `${top}`);
  });
  const key = (kind, text) => {
    const size = points.filter((point) => point.kind === kind).length;
    return html("span", { class: `key ${kind}` }, `${size} ${text}`);
  };
  const legend = columns.other
    ? [key("shared", "in both lists"), key("own", "only here")]
    : `Lines tie closest words.${columns.counts ? " Larger dots are commoner." : ""}`;
  return html(
    "footer",
    {},
    html("span", { class: "lengths" }, "Show", lengths),
    html("span", {}, legend),
  );
}
