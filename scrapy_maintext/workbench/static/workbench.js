// The open page. Actions run one after another, and the screen is drawn only from the server's answers.
import "./adding.js";
import { openChanges, showAdvice, showChanges } from "./changes.js";
import { $, TOKEN, afterClick, api, element, latestOnly } from "./common.js";
import { hasUnsaved, onOptions, showOptions } from "./controls.js";
import { drawPage, markPage, showBlock, showWords } from "./page.js";
import { showResult } from "./result.js";
import { firstPageOf, listSamples, showCurrent, showEffects } from "./samples.js";

const POLL_MS = 3000;
const PAUSE_MS = 150;
const COPIED_MS = 1500;
const DOUBLE_CLICK_MS = 250;

let view = null;
let form = "text";
let undoable = []; // Each is the request that takes a change back, if nothing else has changed since.
let queue = Promise.resolve();
let waiting = null; // Changes of options that are not sent yet, so that a slider's many moves become one.
let effectTimer;
let lastClick = null;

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

async function ask(path, method, body, id = view.id) {
  const answer = await api(`pages/${id}${path}?form=${form}`, method, body);
  await afterClick();
  return answer;
}

async function save(path, method, body, id = view.id) {
  const answer = await ask(path, method, body, id).catch((error) => {
    throw new Error(`Not saved: ${error.message}`);
  });
  showError("");
  return answer;
}

/** A tuning or a reset can still be undone after this tab's own changes. */
function followed(next) {
  const step = undoable.findLast(({ site }) => site === next.site);
  if (step) step.body.shown = next.options;
  return next;
}

function rememberOptions({ id, options }, next) {
  const isChanged = JSON.stringify(next.options) !== JSON.stringify(options);
  if (isChanged) undoable.push({ id, site: next.site, path: "/options", body: { shown: next.options, options } });
}

function show(next, isFresh = false) {
  const last = view;
  view = next;
  const isOther = view.id !== last?.id;
  $("bench").hidden = "failure" in view;
  $("failed").hidden = !$("bench").hidden;
  $("failure").textContent = `${view.address}: ${view.failure}`;
  if ("failure" in view) return;
  $("url").textContent = $("url").title = view.address;
  if (JSON.stringify(view.structure) !== JSON.stringify(last?.structure)) drawPage(view.structure, correct, takeBack);
  showWords(view.structure.blocks, view.shortened);
  // A tuning's figures are of the options and labels that it had.
  const isSame = view.settings === last?.settings && view.site === last.site && (isOther || view.label === last.label);
  if (view.tuning || !isSame) {
    $("tune-summary").textContent = view.tuning ?? "";
    showAdvice(view.advice ?? []);
  }
  if (view.settings !== last?.settings || view.domain !== last.domain) showSettings();
  showOptions(view, isFresh || isOther);
  showResult(view, form);
  showLabel();
  if (isOther) showBlock(view.marks.findIndex(([verdict]) => verdict === "headline" || verdict === "kept"));
  // The other samples wait for a pause, so that they do not slow the slider.
  clearTimeout(effectTimer);
  effectTimer = setTimeout(refreshEffects, PAUSE_MS);
}

/** The open site's entry is brought into sight. */
function showSettings() {
  const at = Math.max(view.settings.indexOf(`\n    ${JSON.stringify(view.domain)}: `), 0);
  const own = element("span", {}, view.settings.slice(at && at + 1));
  $("settings").replaceChildren(view.settings.slice(0, at && at + 1), own);
  $("settings").scrollTop += own.getClientRects()[0].top - $("settings").getBoundingClientRect().top;
}

const refreshEffects = latestOnly(async () => {
  const answer = view && (await ask("/effects", "POST").catch(() => null));
  if (answer) showChanges(answer.effects, answer.unseen);
  await showEffects(answer?.effects ?? []).catch(() => {});
});

async function open() {
  const id = Number(location.hash.slice(1)) || (await firstPageOf());
  $("empty").hidden = id !== null;
  let next = null;
  try {
    if (id === null) return;
    next = await ask("", "GET", undefined, id);
    show(next);
    if (Number(location.hash.slice(1)) === 0) history.replaceState(null, "", `#${id}`);
    showError("");
  } finally {
    view = next;
    if (view === null) $("bench").hidden = $("failed").hidden = true;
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
      showIfOpen(followed(await save("/options", "PUT", { options: batch.options }, id)));
    });
  }
  Object.assign(waiting.options, changes);
  return waiting.saved;
}

function showLabel() {
  const wanted = view.wanted && new Set(view.wanted);
  markPage(view.marks, wanted, new Set(view.captions));
  const wrong = wanted ? view.marks.filter(([verdict], row) => (verdict === "kept") !== wanted.has(row)).length : 0;
  const state = wrong ? `${wrong} wrong` : wanted && view.f1 < 1 && !Object.keys(view.shortened).length ? `the text differs, F1 ${view.f1.toFixed(3)}` : "all right";
  $("label-state").textContent = wanted ? `labelled; ${state}` : "";
  $("clear").disabled = !wanted;
  $("undo").disabled = !undoable.length;
}

const showIfOpen = (next) => next.id === view?.id && show(next);
const keptRows = (page) => page.marks.flatMap(([verdict], row) => (verdict === "kept" ? [row] : []));

/** Each row's text with how often it came before, which names it under other selectors too. */
function keysOf(page) {
  const seen = new Map();
  return page.structure.blocks.map(({ text }) => `${seen.set(text, (seen.get(text) ?? 0) + 1).get(text)} ${text}`);
}

/** Turn a range of rows off if most of it is on, and otherwise on. */
function correct(start, end) {
  const clicked = view;
  const click = (lastClick = { pause: new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS)) });
  return relabel((page) => {
    const keys = new Set(keysOf(clicked).slice(start, end));
    const range = keysOf(page).flatMap((key, row) => (keys.has(key) ? [row] : []));
    if (!range.length) throw new Error("Not saved: the new selectors have changed that block. Click it again.");
    const rows = new Set(page.wanted ?? keptRows(page));
    const isOn = range.filter((row) => rows.has(row)).length * 2 >= range.length;
    for (const row of range) {
      const hasOwnRole = range.length > 1 && ["headline", "caption", "removed"].includes(page.marks[row][0]);
      if (isOn || hasOwnRole) rows.delete(row);
      else rows.add(row);
    }
    return { rows: [...rows] };
  }, click);
}

/** A double click marks a word. Its first click is dropped or, if the second came late, undone. */
function takeBack() {
  const click = lastClick;
  lastClick = null;
  if (!click) return;
  click.isDropped = true;
  act(() => click.step && undoable.at(-1) === click.step && undo());
}

/** The label is for the page that was on screen at the click, even if another has opened since. */
function relabel(newLabel, click = {}) {
  const { id } = view;
  return act(async () => {
    await click.pause;
    if (click.isDropped) return;
    const page = view?.id === id ? view : await ask("", "GET", undefined, id);
    const next = await save("/label", "PUT", { version: page.version, shown: page.label, ...newLabel(page) }, id);
    if (next.label !== page.label) undoable.push((click.step = { id, path: "/label", body: { shown: next.label, label: page.label } }));
    showIfOpen(next);
    if (id !== view?.id) await listSamples();
  });
}

async function undo() {
  if (!undoable.length) return;
  const { id, path, body } = undoable.pop();
  const next = await save(path, "PUT", body, id);
  if (path === "/options") followed(next);
  if (id === view?.id) show(next, true);
  else location.hash = id;
}

async function tune() {
  $("tune").disabled = true;
  $("tune-summary").textContent = "Tuning…";
  try {
    const next = await ask("/tune", "POST");
    rememberOptions(view, next);
    $("changed-lines").textContent = "Comparing the samples…";
    openChanges(true);
    show(next);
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

async function exportLabels() {
  const href = `/labels.jsonl?token=${encodeURIComponent(TOKEN)}`;
  if ((await fetch(href, { method: "HEAD" })).status === 404) throw new Error("There is nothing to export: no page has a label yet.");
  element("a", { href, download: "" }).click();
}

async function discard({ id, url, address, site, label }) {
  const shown = view?.id === id ? view.label : label;
  if (!confirm(`Remove ${address}${shown ? " and its label" : ""} from the samples?`)) return;
  await save("", "DELETE", { url, shown }, id);
  undoable = undoable.filter((step) => step.id !== id);
  history.replaceState(null, "", `#${(await firstPageOf(site)) ?? ""}`);
  await open();
}

async function poll() {
  if (!view) await act(() => view || open());
  const error = await api("pages?site=").then(listSamples).then(() => null, (failure) => failure);
  $("offline").hidden = !error?.isGone;
  $("offline").textContent = error?.message ?? "";
  setTimeout(poll, POLL_MS);
}

onOptions(change);
$("reset").onclick = $("reset-failed").onclick = () => {
  const { id, projectOptions } = view;
  return act(async () => {
    const before = view?.id === id ? view : await ask("", "GET", undefined, id);
    const next = await save("/options", "PUT", { options: projectOptions }, id);
    rememberOptions(before, next);
    if (id === view?.id) show(next, true);
  });
};
$("accept").onclick = () => relabel((page) => ({ rows: keptRows(page), isWhole: true }));
$("clear").onclick = () => relabel(() => ({ label: null }));
$("undo").onclick = () => act(undo);
$("discard").onclick = $("discard-failed").onclick = () => act(discard.bind(null, view));
$("tune").onclick = () => act(tune);
$("copy").onclick = () => act(copy);
$("views").onclick = ({ target }) => act(async () => {
  form = target.dataset.view ?? form;
  openChanges(target.id === "show-changes");
  show(await ask(""));
});
$("plot").onclick = ({ target }) => target.dataset.block && showBlock(Number(target.dataset.block));
$("export").onclick = () => act(exportLabels);
addEventListener("hashchange", () => act(open));
addEventListener("unhandledrejection", ({ reason }) => showError(reason.message));
act(open).then(poll);
