// Keeps the page in step with the current entry of the browser's history. That entry is the one
// state: its address says what to show, and its `state` where the reader was.

import { addressWith, current, isAnswerable, queryOf, stateOf, viewOf } from "./address.js";
import { ask, turns } from "./api.js";
import { Camera } from "./camera.js";
import { evidenceColumns, evidenceHeading, markOpener } from "./evidence.js";
import { focusForm, setUpForms, showForm } from "./forms.js";
import { welcomePanels } from "./panels.js";
import { currentPlace, returnTo, reveal } from "./place.js";
import { Region } from "./region.js";
import { VIEWS } from "./views.js";

const REMEMBER_MS = 150; // browsers limit how often the history may change

const byId = (id) => document.getElementById(id);
const evidence = byId("evidence");
const results = new Region(byId("panels"), () => render());
const passages = new Region(byId("corpora"), () => render());
const camera = new Camera();
const nextTurn = turns();
let files = null;
let remembering = null;

// Writes the zoom and the place into the current entry, if it is that entry which is showing.
function remember() {
  clearTimeout(remembering);
  if (results.isReady) history.replaceState(currentPlace(), "", addressWith({ zoom: camera.text }));
}

function rememberSoon() {
  clearTimeout(remembering);
  remembering = setTimeout(remember, REMEMBER_MS);
}

const questionOf = (state) => JSON.stringify([viewOf(state), queryOf(state)]);

function go(address) {
  remember();
  const { search } = new URL(address, location);
  const isSameQuestion = questionOf(stateOf(search)) === questionOf(current());
  const place = isSameQuestion ? history.state : null;
  if (search !== location.search) history.pushState(place, "", address);
  return render();
}

async function render() {
  clearTimeout(remembering);
  const [turn, state, place] = [nextTurn(), current(), history.state];
  const key = JSON.stringify([questionOf(state), state.top]);
  const opener = document.querySelector(".why [aria-current=true]");

  await results.show(key, VIEWS[viewOf(state)].waiting, (signal) => loadResults(state, signal));
  if (turn.aborted) return;
  evidence.hidden = !(results.isReady && hasEvidence(state));
  if (!results.isReady) return;
  camera.restore(state.zoom);
  returnTo(place);
  markOpener(state);
  if (evidence.hidden) opener?.focus();
  else await showEvidence(state, place, turn);
}

async function loadResults(state, signal) {
  if (!files) {
    files = await ask("about", {}, signal);
    setUpForms(files, go);
  }
  showForm(state);
  const [view, query] = [viewOf(state), queryOf(state)];
  if (!isAnswerable(state)) return welcomePanels(files, view, VIEWS[view].prompt);
  const answers = await ask(VIEWS[view].route, { ...query, top: state.top ?? "" }, signal);
  byId("status").textContent = `Results for ${Object.values(query).join(", ")}`;
  return VIEWS[view].panels(files, answers, query, camera);
}

const hasEvidence = (state) =>
  viewOf(state) === "neighbors" && state.word && state.why && files.some((file) => file.corpus);

async function showEvidence({ word: a, why: b }, place, turn) {
  byId("evidence-title").replaceChildren(...evidenceHeading(a, b));
  const loading = passages.show(JSON.stringify([a, b]), "Reading the corpus…", async (signal) =>
    evidenceColumns(await ask("why", { a, b }, signal), files),
  );
  reveal(evidence);
  if (!document.activeElement.closest(".lengths")) evidence.focus({ preventScroll: true });
  const before = scrollY;
  await loading;
  // Only now is the page long enough for a place among the passages.
  if (!turn.aborted && scrollY === before && place?.page > before) scrollTo(0, place.page);
}

addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([download])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (event.detail > 1) return; // the first click has put another word under the pointer
  await go(link.getAttribute("href"));
  if (document.activeElement === document.body) results.node.focus({ preventScroll: true });
});

addEventListener("keydown", (event) => {
  if (event.defaultPrevented) return;
  if (event.key === "Escape" && !evidence.hidden) go(addressWith({ why: null, list: null }));
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    focusForm();
  }
});

history.scrollRestoration = "manual";
camera.addEventListener("move", rememberSoon);
addEventListener("scroll", rememberSoon, { capture: true });
addEventListener("beforeunload", remember);
addEventListener("popstate", render);
render();
