// The fields that stand for --by, --bins and --unit.

import { html } from "./dom.js";

// Each of `columns` is a name and the bins to start with.
export function groupingFields(columns, isNeeded) {
  const binsOf = new Map(columns);
  if (!binsOf.size) return [];
  const option = (value, text = value) => html("option", { value }, text);
  const options = () => [...binsOf.keys()].map((name) => option(name));
  const by = html("select", { name: "by" }, !isNeeded && option("", "no groups"), options());
  const bins = html("input", { name: "bins", class: "several", placeholder: "none" });
  const unit = html("select", { name: "unit" }, option("", "documents"), options());
  by.addEventListener("change", () => (bins.value = binsOf.get(by.value) ?? ""));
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
