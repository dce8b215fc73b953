// The passages that use a word or phrase.

import { counted, html, number, table, word } from "./dom.js";
import { corpusPanels, lengthLinks, title } from "./panels.js";
import { factsOf, quoted } from "./passages.js";
import { tableButtons } from "./takeaway.js";

const LENGTHS = [20, 100, 1000];

export const concordancePanels = (files, answers) =>
  corpusPanels(files, answers, (answer, side) => {
    const { passages, count } = answer;
    const uses = `${counted(count, "use")} in ${counted(answer.documents, "document")}`;
    const heading = html("h2", {}, word(answer.word), html("small", {}, uses));
    const names = [...new Set(passages.flatMap((passage) => [...factsOf(passage).keys()]))];
    const columns = [
      ["passage", "Passage", quoted],
      ...names.map((name) => ["value", word(name), (each) => word(factsOf(each).get(name))]),
      ["value", "Place", (passage) => word(passage.place)],
    ];
    const shown =
      passages.length < count
        ? `${number(passages.length)} of the uses, spread evenly over the corpus.`
        : "These are all the uses.";
    const tokens =
      passages.some((each) => !each.verbatim) && " The corpus keeps only their tokens.";
    return [
      title(heading, tableButtons(answer.table, `concordance-${answer.word}`)),
      html("div", { class: "list passages" }, table(columns, passages)),
      html("footer", {}, lengthLinks(LENGTHS, answer.top, side), html("span", {}, shown, tokens)),
    ];
  });
