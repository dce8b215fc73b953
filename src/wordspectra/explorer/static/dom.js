// Building the page. Strings become text nodes, so no word is ever read as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Isolated, so that a right-to-left word does not reorder what stands beside it.
export const word = (text) => html("bdi", {}, text);

export const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Empty and inline, so that it adds nothing to copied text.
export function bar(share) {
  const node = html("span", { class: "bar", "aria-hidden": true });
  node.style.setProperty("--share", `${100 * Math.max(share, 0)}%`);
  return node;
}

export const letter = (side) => html("span", { class: `letter side-${side}` }, "AB"[side]);

export const separated = (nodes, separator) => nodes.map((node, i) => [i > 0 && separator, node]);

export function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most).join("")}…` : text;
}

// Each of `columns` has a CSS class, a heading, and a function from a row to its cell's content.
export function table(columns, rows) {
  const shown = columns.filter(Boolean);
  const head = shown.map(([kind, name]) => html("th", { class: kind, scope: "col" }, name));
  const body = rows.map((row, index) =>
    html(
      "tr",
      {},
      shown.map(([kind, , cell]) => html("td", { class: kind }, cell(row, index))),
    ),
  );
  return html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
}
