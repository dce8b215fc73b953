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

export function bar(share) {
  const fill = html("span");
  fill.style.width = `${100 * Math.max(share, 0)}%`;
  return html("span", { class: "bar", "aria-hidden": true }, fill);
}

export const letter = (side) => html("span", { class: `letter side-${side}` }, "AB"[side]);
