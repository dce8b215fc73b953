// A word's neighbours, or an analogy's answers, as a list and a map.

import { bar, counted, html, number, separated, table, word } from "./dom.js";
import { whyLink } from "./evidence.js";
import { createMap } from "./map.js";
import { empty, lengthLinks, notice, panel, title, wordLink } from "./panels.js";
import { figureButton, tableButtons } from "./takeaway.js";

const LENGTHS = [20, 40, 100];

export function neighborPanels(files, views, query, camera) {
  const asked = Object.keys(query).length;
  const name = Object.values(query).join("-");
  let leadingMap = null;
  return views.map((view, side) => {
    const notices = view.unknown.map((entry) => unknownWord(entry, query, view.points.length > 0));
    notices.push(...view.notes.map((note) => notice(note)));
    if (!view.points.length) return panel(files, side, false, empty(notices));
    const otherLength = views[1 - side]?.points.length - asked;
    const points = view.points.map((point, index) => {
      const isShared = point.other && point.other.rank <= otherLength;
      return { ...point, kind: index < asked ? "asked" : isShared ? "shared" : "own" };
    });
    const found = points.slice(asked);
    const map = createMap(points, asked, camera, leadingMap);
    leadingMap ??= map;
    const list = listOf(found, files[side], side, asked === 1);
    [...list.tBodies[0].rows].forEach((row, i) => {
      row.className = found[i].kind;
      map.lightWith(row, asked + i);
    });
    const file = [name, files.length > 1 && "AB"[side]].filter(Boolean).join("-");
    return panel(
      files,
      side,
      false,
      title(
        heading(points, asked),
        tableButtons(view.table, file),
        figureButton(map.surface, file),
        map.controls,
      ),
      notices,
      html("div", { class: "body" }, html("div", { class: "list" }, list), map.node),
      html("footer", {}, lengthLinks(LENGTHS, found.length, side), legend(found, files[side])),
    );
  });
}

function unknownWord([unknown, suggestions], query, guessed) {
  const view = "a" in query ? "analogy" : "neighbors";
  const corrected = (better) =>
    Object.fromEntries(Object.entries(query).map(([k, v]) => [k, v === unknown ? better : v]));
  const links = suggestions.map((each) => wordLink(each, view, corrected(each)));
  return notice(
    html("b", {}, word(unknown)),
    " is not in this vocabulary",
    guessed ? ", so its vector is guessed from its spelling." : ".",
    links.length > 0 && [" Did you mean ", separated(links, ", "), "?"],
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

function listOf(found, file, side, mayExplain) {
  const link = (point, i) =>
    wordLink(point.word, "neighbors", { word: point.word }, `word-${side}-${i}`);
  const columns = [
    ["rank", "#", (_, i) => number(i + 1)],
    ["word", "Word", link],
    ["cosine", "Cosine", (point) => [bar(point.similarity), number(point.similarity, 3)]],
    file.counts && ["count", "Uses", (point) => number(point.count)],
    isCompared(found) && ["other", `# in ${"AB"[1 - side]}`, standing],
    mayExplain && file.corpus && ["why", "", (point) => whyLink(point.word, side)],
  ];
  return table(columns, found);
}

const isCompared = (found) => found.some((point) => "other" in point);

function standing({ word: own, other }) {
  if (!other) return html("i", { title: "The other file lacks this word" }, "absent");
  if (!other.rank) return html("i", { title: `There it is ${other.word} itself` }, "asked");
  return html("span", { title: other.word !== own && `As ${other.word}` }, number(other.rank));
}

function legend(found, file) {
  if (!isCompared(found)) {
    return html(
      "span",
      {},
      "Lines tie closest words.",
      file.counts && " Larger dots are commoner.",
    );
  }
  const key = (kind, text) => {
    const size = found.filter((point) => point.kind === kind).length;
    return html("span", { class: `key ${kind}` }, `${size} ${text}`);
  };
  return html("span", {}, key("shared", "in both lists"), key("own", "only here"));
}
