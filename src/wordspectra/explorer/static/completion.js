// Turns an input into a combobox that offers the vocabulary's words.

import { ask, turns } from "./api.js";
import { html, number, word } from "./dom.js";

export function addCompletion(input, onChoice) {
  const id = `options-${input.form.name}-${input.name}`;
  const list = html("ul", { id, role: "listbox", class: "options", "aria-label": "Completions" });
  let entries = [];
  let active = -1;

  function activate(index) {
    active = index;
    [...list.children].forEach((item, i) => item.setAttribute("aria-selected", i === index));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function show(found) {
    entries = found;
    list.replaceChildren(...entries.map(option));
    list.hidden = !entries.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
    list.classList.remove("leftward");
    list.classList.toggle(
      "leftward",
      list.getBoundingClientRect().right > document.body.clientWidth,
    );
  }

  function option(entry, index) {
    const onmousedown = (event) => {
      event.preventDefault(); // or the input would lose the focus, and the list close
      choose(index);
    };
    const count = entry.count !== null && html("small", {}, number(entry.count));
    return html(
      "li",
      { id: `${id}-${index}`, role: "option", onmousedown },
      word(entry.word),
      count,
    );
  }

  const nextTurn = turns();
  async function offer(prefix) {
    const turn = nextTurn();
    // If the server has stopped, the search itself will say so.
    const found = prefix ? await ask("complete", { prefix }, turn).catch(() => []) : [];
    if (!turn.aborted) show(found);
  }
  const close = () => offer("");

  function choose(index) {
    if (index >= 0) input.value = entries[index].word;
    close();
    onChoice();
  }

  input.addEventListener("input", () => offer(input.value));
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Tab" && active >= 0) input.value = entries[active].word;
    if (step && list.hidden) offer(input.value);
    else if (step) activate(((active + step + entries.length + 2) % (entries.length + 1)) - 1);
    else if (event.key === "Enter") choose(active);
    else if (event.key === "Escape" && !list.hidden) close();
    else return;
    event.preventDefault();
  });
  input.role = "combobox";
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", id);
  input.after(list);
  show([]);
}
