// The contexts and passages behind a pair of words.

import { bar, counted, html, number, word } from "./dom.js";
import { changeLink, notice, source, title, wordLink } from "./panels.js";
import { citation, quoted } from "./passages.js";
import { tableButtons } from "./takeaway.js";

export function whyLink(text, side) {
  const attributes = { "data-why": text, "data-side": side, "aria-label": `Why ${text}?` };
  return changeLink({ why: text, list: side ? "b" : null }, attributes, "why");
}

// Marks the link that opened the evidence.
export function markOpener({ why, list }) {
  for (const link of document.querySelectorAll("[data-why]")) {
    link.ariaCurrent = link.dataset.why === why && (link.dataset.side === "1") === (list === "b");
  }
}

export const evidenceHeading = (a, b) => [
  html("h2", {}, "Why ", html("i", {}, word(a)), " and ", html("i", {}, word(b)), "?"),
  changeLink({ why: null, list: null }, { class: "close" }, "Close"),
];

// `answers` has one for each file of vectors, which is null where that has no corpus.
export function evidenceColumns(answers, files) {
  return answers.flatMap((answer, side) => {
    if (!answer) return [];
    const buttons = answer.table && tableButtons(answer.table, `why-${answer.a}-${answer.b}`);
    const content = answer.error ? notice(answer.error) : [summary(answer), contexts(answer)];
    const heading = title(source(files, side, true), buttons);
    return html("div", { class: `corpus side-${side}` }, heading, content);
  });
}

function summary({ contexts, window }) {
  const found = contexts.length ? "These stand" : "Nothing stands";
  const text = `${found} within ${counted(window, "word")} of both more often than by chance.`;
  return html("p", { class: "summary" }, text);
}

function contexts(answer) {
  const items = answer.contexts.map((context) => {
    const name = html("h3", {}, wordLink(context.word));
    const share = html("small", {}, `${number(100 * context.share, 1)}% of the evidence`);
    return html(
      "li",
      {},
      html("div", {}, name, bar(context.share / answer.contexts[0].share), share),
      usage(answer.a, context.a),
      usage(answer.b, context.b),
    );
  });
  return html("ol", {}, items);
}

function usage(target, { times, lift, passages }) {
  const figures = `: ${counted(times, "time")}, ${number(lift, lift < 10 ? 1 : 0)} × chance`;
  const caption = html("small", {}, "near ", html("b", {}, word(target)), figures);
  const quotations = passages.map((each) => html("blockquote", {}, quoted(each), citation(each)));
  return html("div", {}, caption, quotations);
}
