// Keeps the page in step with the address.

import { addressOfQuery, addressWith, current, queryOf } from "./address.js";
import { ask, latestOnly } from "./api.js";
import { Camera } from "./camera.js";
import { addCompletion } from "./completion.js";
import { html } from "./dom.js";
import { evidenceColumns, evidenceHeading } from "./evidence.js";
import { resultPanels, welcomePanels } from "./panels.js";

const SAVE_ZOOM_MS = 150; // browsers limit how often the address may change

const byId = (id) => document.getElementById(id);
const [panels, evidence, problem] = ["panels", "evidence", "problem"].map(byId);
const forms = { neighbors: byId("neighbors-form"), analogy: byId("analogy-form") };
const firstInput = () => document.querySelector("form:not([hidden]) input");
const about = ask("about");
let shownPanels = null;
let savingZoom = null;

function report(error) {
  problem.textContent = error.message;
  problem.hidden = false;
}

function showForm(state) {
  const mode = "a" in state ? "analogy" : "neighbors";
  for (const [name, form] of Object.entries(forms)) {
    form.hidden = name !== mode;
    byId(`to-${name}`).setAttribute("aria-current", name === mode);
    for (const input of form.querySelectorAll("input")) input.value = state[input.name] ?? "";
  }
  document.title = [Object.values(queryOf(state) ?? {}).join(" : "), "wordspectra"]
    .filter(Boolean)
    .join(" · ");
}

// Opening the evidence leaves the panels alone, and with them the place in a long list.
const panelsAddress = () => addressWith({ why: null });

async function showPanels(signal, state, files) {
  if (shownPanels === panelsAddress()) return;
  const query = queryOf(state);
  const views = query && (await ask("view", { ...query, top: state.top ?? "" }, signal));
  const camera = new Camera(state.zoom);
  camera.addEventListener("move", () => {
    clearTimeout(savingZoom);
    savingZoom = setTimeout(() => {
      history.replaceState(null, "", addressWith({ zoom: camera.text }));
      shownPanels = panelsAddress();
    }, SAVE_ZOOM_MS);
  });
  const nodes = query ? resultPanels(files, views, query, camera) : welcomePanels(files, "a" in state);
  panels.replaceChildren(...nodes);
  byId("status").textContent = query ? `Results for ${Object.values(query).join(", ")}` : "";
  shownPanels = panelsAddress();
}

async function showEvidence(signal, { word: a, why: b }, files, moveFocus) {
  const wasOn = panels.querySelector("[data-why][aria-current=true]");
  for (const link of panels.querySelectorAll("[data-why]")) {
    link.setAttribute("aria-current", link.dataset.why === b);
  }
  evidence.hidden = !(a && b && files.some((file) => file.corpus_words));
  if (evidence.hidden) return moveFocus && wasOn?.focus();
  const waiting = html("p", { class: "summary" }, "Reading the corpus…");
  evidence.replaceChildren(evidenceHeading(a, b), waiting);
  waiting.replaceWith(evidenceColumns(await ask("why", { a, b }, signal), files));
  if (!moveFocus) return;
  evidence.focus({ preventScroll: true });
  scrollBy(0, Math.max(evidence.getBoundingClientRect().top - innerHeight / 3, 0));
}

const render = latestOnly(async (signal, byLink = false) => {
  clearTimeout(savingZoom);
  const state = current();
  const isNewQuery = shownPanels !== panelsAddress();
  problem.hidden = true;
  showForm(state);
  if (!queryOf(state)) firstInput().focus();
  const files = await about;
  await showPanels(signal, state, files);
  if (byLink && isNewQuery && queryOf(state)) {
    panels.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  await showEvidence(signal, state, files, byLink && !isNewQuery);
}, report);

function go(address, byLink) {
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  render(byLink);
}

for (const form of Object.values(forms)) {
  const inputs = [...form.querySelectorAll("input")];
  const goOn = () => {
    const empty = inputs.find((input) => !input.value);
    if (empty) empty.focus();
    else go(addressOfQuery(Object.fromEntries(new FormData(form))), false);
  };
  for (const input of inputs) addCompletion(input, goOn, report);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    goOn();
  });
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const { why } = link.dataset; // these keep the zoom, which may have changed since they were made
  go(why === undefined ? link.getAttribute("href") : addressWith({ why: why || null }), true);
});

addEventListener("keydown", (event) => {
  if (event.defaultPrevented) return;
  if (event.key === "Escape" && !evidence.hidden) go(addressWith({ why: null }), true);
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    firstInput().focus();
    firstInput().select();
  }
});

addEventListener("popstate", () => render());
render();
