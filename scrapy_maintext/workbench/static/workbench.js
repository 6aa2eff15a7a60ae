// The open page. Actions run one after another, and the screen is drawn only from the server's answers.
import "./adding.js";
import { openChanges, showAdvice, showChanges } from "./changes.js";
import { $, TOKEN, afterClick, api, element, latestOnly } from "./common.js";
import { hasUnsaved, onOptions, showOptions } from "./controls.js";
import { offer, onField, pressedField, showFields } from "./fields.js";
import { isLast, record, redo, undo } from "./history.js";
import { drawPage, markFields, markPage, showBlock, showWords } from "./page.js";
import { showResult } from "./result.js";
import { firstPageOf, listSamples, showCurrent, showEffects } from "./samples.js";
import { keep, release, unsavedClicks } from "./unsaved.js";

const POLL_MS = 3000;
const PAUSE_MS = 150;
const COPIED_MS = 1500;

let view = null;
let form = "text";
let queue = Promise.resolve();
let waiting = null; // Changes of options that are not sent yet, so that a slider's many moves become one.
let effectTimer;
let lastClick = null;
let isLeaving = false; // Then a request fails because the tab is reloaded.
const steps = new WeakMap(); // Of clicks.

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

/** Change the site's options by a request, as one step that can be undone. */
async function changeOptions(id, request, move = null) {
  const before = (await pageWith(id)).drafts;
  const next = await request();
  record({ id, kind: "drafts", before, after: next.drafts, move });
  return next;
}

const pageWith = (id) => (view?.id === id ? view : ask("", "GET", undefined, id));

function show(next, isFresh = false) {
  const last = view;
  view = next;
  const isOther = view.id !== last?.id;
  $("bench").hidden = "failure" in view;
  $("failed").hidden = !$("bench").hidden;
  $("failure").textContent = `${view.address}: ${view.failure}`;
  if ("failure" in view) return;
  $("url").textContent = $("url").title = view.address;
  if (JSON.stringify(view.structure) !== JSON.stringify(last?.structure)) drawPage(view.structure, clickOn, takeBack);
  showWords(view.structure.blocks, view.shortened);
  // A tuning's figures are of the options and labels that it had.
  const isSame = view.settings === last?.settings && view.site === last.site && (isOther || view.label === last.label);
  if (view.tuning || !isSame) {
    $("tune-summary").textContent = view.tuning ?? "";
    showAdvice(view.advice ?? []);
  }
  if (view.settings !== last?.settings || view.key !== last.key) showSettings();
  showOptions(view, isFresh || isOther);
  showResult(view, form);
  showLabel();
  showFields(view);
  markFields(view.fields);
  if (isOther) showBlock(view.marks.findIndex(([verdict]) => verdict === "headline" || verdict === "kept"));
  // The other samples wait for a pause, so that they do not slow the slider.
  clearTimeout(effectTimer);
  effectTimer = setTimeout(refreshEffects, PAUSE_MS);
}

/** The open site's entry is brought into sight. */
function showSettings() {
  const at = Math.max(view.settings.indexOf(`\n    ${JSON.stringify(view.key)}: `), 0);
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
      const move = Object.keys(batch.options).join() === "threshold" ? `threshold of ${id}` : null;
      showIfOpen(await changeOptions(id, () => save("/options", "PUT", { options: batch.options }, id), move));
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
  $("clear").disabled = !view.label;
}

const showIfOpen = (next) => next.id === view?.id && show(next);
const keptRows = (page) => page.marks.flatMap(([verdict], row) => (verdict === "kept" ? [row] : []));

/** Each row's text with how often it came before, which names it under other selectors too. */
function keysOf(page) {
  const seen = new Map();
  return page.structure.blocks.map(({ text }) => `${seen.set(text, (seen.get(text) ?? 0) + 1).get(text)} ${text}`);
}

function clickOn(start, end) {
  const [{ id }, field] = [view, pressedField()];
  if (field) return api(`pages/${id}/values?field=${field}&row=${start}`).then(offer);
  // A range is turned off if most of it is on, and otherwise on. The clicks that are not saved yet count.
  const [all, wanted] = [keysOf(view), new Set(view.wanted ?? keptRows(view))];
  const isOn = new Map(all.map((key, row) => [key, wanted.has(row)]));
  for (const click of unsavedClicks()) if (click.id === id) for (const key of click.keys) isOn.set(key, click.turnsOn);
  const keys = all.slice(start, end);
  lastClick = { id, keys, turnsOn: keys.filter((key) => isOn.get(key)).length * 2 < keys.length };
  keep(lastClick);
  return saveClick(lastClick);
}

async function saveClick(click) {
  const keys = new Set(click.keys);
  const newLabel = (page) => {
    const range = keysOf(page).flatMap((key, row) => (keys.has(key) ? [row] : []));
    if (!range.length) throw new Error("Not saved: the new selectors have changed that block. Click it again.");
    const rows = new Set(page.wanted ?? keptRows(page));
    for (const row of range) {
      const hasOwnRole = range.length > 1 && ["headline", "caption", "removed"].includes(page.marks[row][0]);
      if (click.turnsOn && !hasOwnRole) rows.add(row);
      else rows.delete(row);
    }
    return { rows: [...rows] };
  };
  await relabel(newLabel, click.id, (step) => steps.set(click, step));
  if (!isLeaving) release(click);
}

/** A double click marks a word, so its first click is taken back. */
function takeBack() {
  const click = lastClick;
  lastClick = null;
  if (click) act(() => steps.get(click) && isLast(steps.get(click)) && undo(go, false));
}

/** The label is for the page that was on screen at the click, even if another has opened since. */
function relabel(newLabel, id = view.id, onStep = () => {}) {
  return act(async () => {
    const page = await pageWith(id);
    const next = await save("/label", "PUT", { version: page.version, shown: page.label, ...newLabel(page) }, id);
    onStep(record({ id, kind: "label", before: page.label, after: next.label }));
    showIfOpen(next);
    if (id !== view?.id) await listSamples();
  });
}

function labelField(name, value) {
  return relabel((page) => {
    const labelled = Object.entries(page.fields).filter(([, field]) => "label" in field).map(([each, field]) => [each, field.label]);
    return { fields: { ...Object.fromEntries(labelled), [name]: value } };
  });
}

/** Take a step of the history, in either direction. */
async function go({ id, kind }, from, to) {
  if (kind === "page" && !to) return remove(await pageWith(id));
  const [path, method, body] = {
    page: ["/restore", "POST", {}],
    label: ["/label", "PUT", { shown: from, label: to }],
    drafts: ["/drafts", "PUT", { shown: from, drafts: to }],
  }[kind];
  const next = await save(path, method, body, id);
  if (id === view?.id) return show(next, true);
  history.replaceState(null, "", `#${id}`);
  await open();
}

async function tune() {
  $("tune").disabled = true;
  $("tune-summary").textContent = "Tuning…";
  try {
    const next = await changeOptions(view.id, () => ask("/tune", "POST"));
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

async function discard(clicked) {
  const page = view?.id === clicked.id ? view : clicked;
  if (!confirm(`Remove ${page.address}${page.label ? " and its label" : ""} from the samples?`)) return;
  await remove(page);
  record({ id: page.id, kind: "page", before: page.url, after: null });
}

async function remove({ id, url, site, label }) {
  await save("", "DELETE", { url, shown: label }, id);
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
onField(labelField);
$("reset").onclick = $("reset-failed").onclick = () => {
  const { id } = view;
  return act(async () => {
    const next = await changeOptions(id, () => save("/options", "DELETE", undefined, id));
    if (id === view?.id) show(next, true);
  });
};
$("accept").onclick = () => relabel((page) => ({ rows: keptRows(page), isWhole: true }));
$("clear").onclick = () => relabel(() => ({ label: null }));
$("undo").onclick = $("undo-empty").onclick = () => act(() => undo(go));
$("redo").onclick = () => act(() => redo(go));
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
addEventListener("beforeunload", () => { isLeaving = true; });
act(open).then(poll);
unsavedClicks().forEach(saveClick);
