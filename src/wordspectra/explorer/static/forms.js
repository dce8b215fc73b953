// The tabs, and the form of each view.

import { addressOfQuery, isAnswerable, queryOf, viewOf } from "./address.js";
import { addCompletion } from "./completion.js";
import { groupingFields, showGrouping } from "./grouping.js";

const forms = [...document.forms];
const tabs = [...document.querySelectorAll("nav a")];
const lastQueries = {};

// `files` describes the files of vectors. `go` takes an address.
export function setUpForms(files, go) {
  const corpora = files.map((file) => file.corpus).filter(Boolean);
  for (const tab of tabs) tab.hidden &&= !corpora.length;
  const columns = corpora.flatMap((corpus) => corpus.columns);
  const { course, axis } = document.forms;
  course.querySelector("button").before(...groupingFields(columns, true));
  axis.querySelector("button").before(...groupingFields(columns, false));

  for (const form of forms) {
    const examples = files[0].examples[form.name] ?? {};
    for (const [name, text] of Object.entries(examples)) form.elements[name].placeholder = text;
    const submit = () => {
      // An empty field stands for the example that it shows.
      const typed = [...new FormData(form)].map(([k, v]) => [k, v.trim() || examples[k]]);
      const [view, values] = asMeant(form.name, Object.fromEntries(typed));
      if (isAnswerable({ ...values, view })) go(addressOfQuery(view, values));
      else firstEmpty(form)?.focus();
    };
    form.noValidate = true;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      submit();
    });
    for (const input of form.querySelectorAll("input")) {
      Object.assign(input, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
      if (input.matches(".several")) continue;
      addCompletion(input, () =>
        input.value && firstEmpty(form) ? firstEmpty(form).focus() : submit(),
      );
    }
  }
}

const firstEmpty = (form) => [...form.querySelectorAll("[required]")].find((each) => !each.value);

// "king - man + woman" in the search box is an analogy, with its terms in any order.
function asMeant(view, values) {
  const text = view === "neighbors" ? (values.word ?? "") : "";
  // Spaces around the signs let the words have hyphens.
  const parts = `+ ${text}`.split(/ [-−–+] /.test(text) ? /(?:^|\s)([-−–+])\s/ : /([-−–+])/);
  const terms = (isAdded) =>
    parts.filter((_, i) => i > 0 && i % 2 === 0 && (parts[i - 1] === "+") === isAdded);
  const [added, taken] = [terms(true), terms(false)];
  const [a, b, c] = [...taken, ...added].map((term) => term.trim());
  const isAnalogy = added.length === 2 && taken.length === 1 && a && b && c;
  return isAnalogy ? ["analogy", { a, b, c }] : [view, values];
}

export function showForm(state) {
  const [view, query] = [viewOf(state), queryOf(state)];
  if (isAnswerable(state)) lastQueries[view] = query;
  for (const form of forms) form.hidden = form.name !== view;
  const form = document.forms[view];
  for (const input of form.querySelectorAll("input")) input.value = query[input.name] ?? "";
  showGrouping(form, query);

  // A tab leads back to its last query, about the word that is showing now. One that has had none
  // takes the present grouping too, whose slow work is done.
  for (const tab of tabs) {
    const last = tab.dataset.view === view ? query : lastQueries[tab.dataset.view];
    const values = { ...query, words: query.word, ...last };
    const there = addressOfQuery(tab.dataset.view, { ...values, word: query.word ?? values.word });
    tab.ariaCurrent = tab.dataset.view === view;
    tab.setAttribute("href", there);
  }
  const words = query.word ?? query.words ?? Object.values(query).join(" : ");
  document.title = [isAnswerable(state) && words, "wordspectra"].filter(Boolean).join(" · ");
  if (!isAnswerable(state)) focusForm();
}

export function focusForm() {
  const input = document.querySelector("form:not([hidden]) input");
  input?.focus();
  input?.select();
}
