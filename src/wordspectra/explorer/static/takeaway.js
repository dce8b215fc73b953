// Buttons that copy and download what the page shows.

import { html, svg } from "./dom.js";

const DONE_MS = 1500;
const LONGEST_NAME = 80;
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray"];
const TYPE = ["fill", "font-family", "font-size", "font-weight", "text-anchor"];
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

export const button = (text, name, onclick) =>
  html("button", { "aria-label": name, title: name, onclick }, text);

// The server writes both texts, by the same rules as the commands' files.
export function tableButtons({ csv, tsv }, name) {
  const copy = button("Copy", "Copy the table", async () => {
    copy.textContent = await navigator.clipboard.writeText(tsv).then(
      () => "Copied",
      () => "Refused",
    );
    setTimeout(() => (copy.textContent = "Copy"), DONE_MS);
  });
  return [
    copy,
    button("CSV", "Download the table as CSV", () => download(csv, name, "csv", "text/csv")),
  ];
}

export const figureButton = (figure, name) =>
  button("SVG", "Download the figure as SVG", () =>
    download(standalone(figure), name, "svg", "image/svg+xml"),
  );

function download(text, name, extension, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  const stem = name
    .replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-")
    .slice(0, LONGEST_NAME)
    .replace(/^-|-$/g, "");
  html("a", { href, download: `${stem || "wordspectra"}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DONE_MS);
}

// The figure as it shows, dark on white, with its styles as attributes that any editor reads.
function standalone(figure) {
  const { width, height } = figure.viewBox.baseVal;
  figure.classList.add("on-paper");
  const paper = svg("rect", { width, height, fill: "#fff" });
  const shapes = [...figure.children].map(frozen);
  figure.classList.remove("on-paper");
  const copy = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, paper, shapes);
  return new XMLSerializer().serializeToString(copy).replace(NOT_XML, "\ufffd");
}

function frozen(node) {
  const style = getComputedStyle(node);
  if (style.visibility === "hidden") return null;
  if (node.matches("a, g")) {
    return svg("g", { transform: node.getAttribute("transform") }, [...node.children].map(frozen));
  }
  const copy = node.cloneNode(true);
  copy.removeAttribute("class");
  for (const name of node.matches("text") ? TYPE : PAINT)
    copy.setAttribute(name, style.getPropertyValue(name));
  return copy;
}
