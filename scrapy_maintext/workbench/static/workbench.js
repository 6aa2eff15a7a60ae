// The open page. Actions run one after another, and the screen is drawn only from the server's answers.
import "./adding.js";
import { $, TOKEN, api, latestOnly } from "./common.js";
import { hasUnsaved, onOptions, showOptions } from "./controls.js";
import { drawPage, markPage, showBlock } from "./page.js";
import { showResult } from "./result.js";
import { firstPageOf, listSamples, showCurrent, showEffects } from "./samples.js";

const POLL_MS = 3000;
const PAUSE_MS = 150;
const COPIED_MS = 1500;

let view = null;
let form = "text";
let earlierLabels = [];
let queue = Promise.resolve();
let waiting = null; // Changes of options that are not sent yet, so that a slider's many moves become one.
let effectTimer;

/** Resolves to whether `action` succeeded. After a failure, the screen goes back to what the store holds. */
function act(action) {
  queue = queue.then(async () => {
    try {
      await action();
      return true;
    } catch (error) {
      showError(error.message);
      if (view) await ask("").then(show, () => {});
      return false;
    }
  });
  return queue;
}

function showError(message) {
  $("error").textContent = message;
  $("error").hidden = !message;
}

const ask = (path, method, body) => api(`pages/${view.id}${path}?form=${form}`, method, body);

async function save(path, method, body) {
  const answer = await ask(path, method, body).catch((error) => {
    throw new Error(`Not saved: ${error.message}`);
  });
  showError("");
  return answer;
}

function show(next, isFresh = false) {
  const last = view;
  view = next;
  const isOther = view.id !== last?.id;
  $("bench").hidden = false;
  $("url").textContent = $("url").title = view.url;
  if (JSON.stringify(view.structure) !== JSON.stringify(last?.structure)) drawPage(view.structure, correct);
  // A tuning's figures are of the options and labels that it had.
  const isSame = view.settings === last?.settings && view.site === last.site && (isOther || view.label?.[0] === last.label?.[0]);
  if (view.tuning || !isSame) $("tune-summary").textContent = view.tuning ?? "";
  $("settings").textContent = view.settings;
  showOptions(view, isFresh || isOther);
  showResult(view, form);
  showLabel();
  if (isOther) showBlock(view.marks.findIndex(([verdict]) => verdict === "headline" || verdict === "kept"));
  // The other samples wait for a pause, so that they do not slow the slider.
  clearTimeout(effectTimer);
  effectTimer = setTimeout(refreshEffects, PAUSE_MS);
}

const refreshEffects = latestOnly(async () => view && showEffects(await ask("/effects", "POST").catch(() => [])).catch(() => {}));

async function open() {
  const id = Number(location.hash.slice(1)) || (await firstPageOf());
  [view, earlierLabels] = [null, []];
  $("empty").hidden = id !== null;
  try {
    if (id === null) return;
    show(await api(`pages/${id}?form=${form}`));
    history.replaceState(null, "", `#${id}`);
    showError("");
  } finally {
    $("bench").hidden = view === null;
    await showCurrent(view);
  }
}

function change(changes) {
  const { id } = view;
  if (waiting?.id !== id) {
    const batch = { id, options: {} };
    waiting = batch;
    batch.saved = act(async () => {
      if (waiting === batch) waiting = null;
      if (view?.id === id) show(await save("/options", "PUT", { options: batch.options }));
    });
  }
  Object.assign(waiting.options, changes);
  return waiting.saved;
}

function showLabel() {
  const wanted = view.wanted && new Set(view.wanted);
  markPage(view.marks, wanted);
  const wrong = wanted ? view.marks.filter(([verdict], row) => (verdict === "kept") !== wanted.has(row)).length : 0;
  const state = wrong ? `${wrong} wrong` : wanted && view.f1 < 1 ? `the text differs, F1 ${view.f1.toFixed(3)}` : "all right";
  $("label-state").textContent = wanted ? `labelled; ${state}` : "";
  $("clear").disabled = !wanted;
  $("undo").disabled = !earlierLabels.length;
}

const keptRows = () => view.marks.flatMap(([verdict], row) => (verdict === "kept" ? [row] : []));

/** Turn a range of rows off if most of it is on, and otherwise on. */
function correct(start, end) {
  return relabel(() => {
    const rows = new Set(view.wanted ?? keptRows());
    const range = Array.from({ length: end - start }, (_, offset) => start + offset);
    const isOn = range.filter((row) => rows.has(row)).length * 2 >= range.length;
    for (const row of range) {
      const hasOwnRole = range.length > 1 && ["headline", "caption", "removed"].includes(view.marks[row][0]);
      if (isOn || hasOwnRole) rows.delete(row);
      else rows.add(row);
    }
    return { rows: [...rows] };
  });
}

/** The label is for the version that was on screen at the click. */
function relabel(newLabel, isUndo = false) {
  const { version } = view;
  return act(async () => {
    const shown = view.label;
    const next = await save("/label", "PUT", { version, shown, ...newLabel() });
    if (isUndo) earlierLabels.pop();
    else if (next.label?.[0] !== shown?.[0]) earlierLabels.push(shown);
    show(next);
  });
}

async function tune() {
  $("tune").disabled = true;
  $("tune-summary").textContent = "Searching…";
  try {
    show(await ask("/tune", "POST"));
  } catch (error) {
    $("tune-summary").textContent = error.message;
  } finally {
    $("tune").disabled = false;
  }
}

async function copy() {
  show(await ask("")); // Another tab may have changed another site.
  if (hasUnsaved(view)) throw new Error("Not copied: a selector was not accepted. Mend it first.");
  await navigator.clipboard.writeText(`${view.settings}\n`);
  $("copy").textContent = "Copied";
  setTimeout(() => { $("copy").textContent = "Copy settings"; }, COPIED_MS);
}

async function discard() {
  if (!confirm(`Remove ${view.url}${view.label ? " and its label" : ""} from the samples?`)) return;
  await save("", "DELETE");
  history.replaceState(null, "", `#${(await firstPageOf(view.site)) ?? ""}`);
  await open();
}

async function poll() {
  if (!view && !location.hash.slice(1)) await act(() => view || open());
  await listSamples().catch(() => {});
  setTimeout(poll, POLL_MS);
}

onOptions(change);
$("reset").onclick = () => act(async () => show(await save("/options", "PUT", { options: view.projectOptions }), true));
$("accept").onclick = () => relabel(() => ({ rows: keptRows() }));
$("clear").onclick = () => relabel(() => ({ label: null }));
$("undo").onclick = () => relabel(() => ({ label: earlierLabels.length ? earlierLabels.at(-1) : view.label }), true);
$("discard").onclick = () => act(discard);
$("tune").onclick = () => act(tune);
$("copy").onclick = () => act(copy);
$("views").onclick = ({ target }) => act(async () => {
  form = target.dataset.view ?? form;
  show(await ask(""));
});
$("plot").onclick = ({ target }) => target.dataset.block && showBlock(view.structure.rowOfBlock[target.dataset.block]);
$("export").href = `/labels.jsonl?token=${encodeURIComponent(TOKEN)}`;
addEventListener("hashchange", () => act(open));
addEventListener("unhandledrejection", ({ reason }) => showError(reason.message));
act(open).then(poll);
