// The fields that stand for --by, --bins and --unit.

import { html, number } from "./dom.js";

// Each of `columns` has a name, its number of values, and for numbers the bins that suit it.
export function groupingFields(columns, isNeeded) {
  const distinct = new Map(columns.map((column) => [column.name, column]));
  if (!distinct.size) return [];
  const options = () =>
    [...distinct.values()].map(({ name, values }) =>
      html("option", { value: name }, `${name} (${number(values)})`),
    );
  const none = (text) => html("option", { value: "" }, text);
  const by = html("select", { name: "by" }, !isNeeded && none("no groups"), options());
  const bins = html("input", { name: "bins", class: "several", placeholder: "none" });
  const unit = html("select", { name: "unit" }, none("documents"), options());
  by.addEventListener("change", () => (bins.value = distinct.get(by.value)?.bins ?? ""));
  const field = (name, control) => html("label", { class: "field short" }, name, " ", control);
  return [field("Group by", by), field("Bins", bins), field("Independent units", unit)];
}

export function showGrouping(form, query) {
  const { by, unit } = form.elements;
  if (!by) return;
  unit.value = query.unit ?? "";
  by.value = query.by ?? by.options[0].value;
  if (!query.by) by.dispatchEvent(new Event("change"));
}
