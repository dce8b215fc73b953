// Passages of a corpus, as their source spells them.

import { html, separated, shortened, word } from "./dom.js";

const LONGEST_FACT = 80;

// The word asked about is bold, and a shared context is marked. CSS draws the ellipses.
export function quoted({ text, span, context_span: context, cut }) {
  const letters = [...text]; // the spans count code points
  const spans = [[...span, "b"], context && [...context, "mark"]].filter(Boolean);
  const parts = [];
  let done = 0;
  for (const [start, stop, tag] of spans.sort(([a], [b]) => a - b)) {
    parts.push(
      letters.slice(done, start).join(""),
      html(tag, {}, letters.slice(start, stop).join("")),
    );
    done = stop;
  }
  const kinds = ["quoted", cut[0] && "cut-before", cut[1] && "cut-after"].filter(Boolean);
  return html("p", { class: kinds.join(" "), dir: "auto" }, parts, letters.slice(done).join(""));
}

// A passage's metadata as text, less what its place says already.
export const factsOf = ({ metadata }) =>
  new Map(
    Object.entries(metadata)
      .filter(([name, value]) => value !== null && name !== "file" && name !== "folder")
      .map(([name, value]) => [name, shortened(String(value), LONGEST_FACT)]),
  );

export function citation(passage) {
  const values = [...factsOf(passage)].map(([name, value]) => html("bdi", { title: name }, value));
  return html("cite", {}, separated([...values, word(passage.place)], " · "));
}
