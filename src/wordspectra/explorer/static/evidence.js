// The contexts and passages behind a pair of words.

import { addressOfQuery, addressWith } from "./address.js";
import { bar, counted, html, letter, number, word } from "./dom.js";

export function evidenceHeading(a, b) {
  const title = html("h2", {}, "Why ", html("i", {}, word(a)), " and ", html("i", {}, word(b)), "?");
  const close = html("a", { href: addressWith({ why: null }), "data-why": "" }, "Close");
  return html("div", { class: "title" }, title, close);
}

// `answers` has one for each file of vectors, which is null where that has no corpus.
export function evidenceColumns(answers, files) {
  const columns = answers.map((answer, side) => {
    if (!answer) return null;
    const label = files.length > 1 && letter(side);
    const content = answer.error
      ? html("p", { class: "notice" }, label, answer.error)
      : [summary(answer, files[side], label), contexts(answer)];
    return html("div", { class: `corpus side-${side}` }, content);
  });
  return html("div", { class: "corpora" }, columns);
}

function summary(answer, file, label) {
  const found = answer.contexts.length ? "These stand" : "Nothing stands";
  return html(
    "p",
    { class: "summary" },
    label,
    `${found} within ${counted(answer.window, "word")} of both more often than by chance, `,
    `among ${counted(file.corpus_words, "word")}.`,
  );
}

function contexts(answer) {
  const items = answer.contexts.map((context) => {
    const name = html("a", { href: addressOfQuery({ word: context.word }) }, word(context.word));
    const share = html("small", {}, `${number(100 * context.share, 1)}% of the evidence`);
    return html(
      "li",
      {},
      html("div", {}, html("h3", {}, name), bar(context.share / answer.contexts[0].share), share),
      usage(answer.a, context.a),
      usage(answer.b, context.b),
    );
  });
  return html("ol", {}, items);
}

function usage(target, { times, lift, passages }) {
  const figures = `: ${counted(times, "time")}, ${number(lift, lift < 10 ? 1 : 0)} × chance`;
  const caption = html("small", {}, "near ", html("b", {}, word(target)), figures);
  return html("div", {}, caption, passages.map(quotation));
}

function quotation({ words, target, context, cut, place }) {
  const parts = words.map((text, i) => {
    const tag = i === context ? "mark" : i >= target[0] && i < target[1] && "b";
    return [i > 0 && " ", tag ? html(tag, {}, text) : text];
  });
  const text = html("p", { dir: "auto" }, cut[0] && "…\u00a0", parts, cut[1] && "\u00a0…");
  return html("blockquote", {}, text, html("cite", {}, word(place)));
}
