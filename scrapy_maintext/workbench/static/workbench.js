// The open page: its options, its result and its label.
import { $, api, badge, element, latestOnly } from "./common.js";
import { drawPage, markPage, showBlock } from "./page.js";
import { firstPageOf, listSamples, showEffects } from "./samples.js";

const optionsBySite = new Map(); // Changes last while the user moves among a site's pages.
let page = null;
let results = [];
let label = null;
let view = "text";
let saving = Promise.resolve();
let effectTimer;

const options = () => optionsBySite.get(page.site) ?? page.options;

async function open() {
  const id = Number(location.hash.slice(1)) || (await firstPageOf());
  $("empty").hidden = id !== null;
  if (id === null) return;
  await saving;
  const opened = await api(`pages/${id}`).catch((error) => {
    if (!page && location.hash) location.hash = "";
    throw error;
  });
  if (id !== (Number(location.hash.slice(1)) || id)) return;
  if (opened.site !== page?.site) $("tune-summary").textContent = "";
  [page, results, label] = [opened, [], opened.label && new Set(opened.label)];
  $("url").textContent = $("url").title = page.url;
  $("algorithm").replaceChildren(...page.algorithms.map((name) => element("option", {}, name)));
  $("bench").hidden = false;
  drawPage(page, correct);
  showOptions();
  await Promise.all([refresh(), listSamples(page)]);
}

const refresh = latestOnly(async () => {
  const asked = page;
  const result = await api(`pages/${page.id}/result`, "POST", { options: options(), view });
  if (asked !== page) return;
  const isFirst = !results.length;
  results = result.blocks;
  showResult(result);
  showLabel();
  if (isFirst) showBlock(page.headline ?? Math.max(0, results.findIndex(([verdict]) => verdict === "kept")));
  // The other samples wait for a pause, so that they do not slow the slider.
  clearTimeout(effectTimer);
  effectTimer = setTimeout(refreshEffects, 150);
});

const refreshEffects = latestOnly(async () => showEffects(await api(`pages/${page.id}/effect`, "POST", { options: options() })));

function showResult(result) {
  $("error").hidden = true;
  if (options().threshold === null) showThreshold(result.threshold);
  $("plot").replaceChildren(new DOMParser().parseFromString(result.plot, "image/svg+xml").documentElement);
  $("confidence").replaceChildren("confidence ", badge(result.confidence));
  $("settings").textContent = result.settings;
  const facts = Object.entries(result.metadata).filter(([, value]) => value?.length);
  $("metadata").replaceChildren(...facts.flatMap(([name, value]) => {
    const text = [value].flat().join(", ");
    return [element("dt", {}, name), element("dd", { title: text, dir: "auto" }, text)];
  }));
  for (const button of $("views").children) button.ariaPressed = button.dataset.view === view;
  $("output").className = view;
  $("output").hidden = view === "html";
  $("preview").hidden = view !== "html";
  if (view === "html") $("preview").srcdoc = `<link rel="stylesheet" href="/static/preview.css"><body dir="auto">${result.output}`;
  else $("output").textContent = result.output || "Nothing was kept.";
}

function showOptions() {
  const { algorithm, threshold, select, remove } = options();
  $("algorithm").value = algorithm;
  $("select").value = select.join("; ");
  $("remove").value = remove.join("; ");
  if (threshold !== null) showThreshold(threshold);
}

function showThreshold(value) {
  $("threshold").value = value;
  $("threshold-value").textContent = value.toFixed(2);
}

function change(changes) {
  optionsBySite.set(page.site, { ...options(), ...changes });
  showOptions();
  return refresh();
}

function showLabel() {
  markPage(results, label);
  const wrong = label ? results.filter(([verdict], index) => (verdict === "kept") !== label.has(index)).length : 0;
  $("label-state").textContent = label ? (wrong ? `labelled; ${wrong} wrong` : "labelled; all right") : "";
  $("accept").hidden = label !== null;
  $("clear").hidden = label === null;
}

const keptBlocks = () => new Set(results.flatMap(([verdict], index) => (verdict === "kept" ? [index] : [])));

/** Turn a range of blocks off if most of it is on, and otherwise on. */
function correct(start, end) {
  if (!results.length) return;
  const blocks = new Set(label ?? keptBlocks());
  const range = Array.from({ length: end - start }, (_, offset) => start + offset);
  const isOn = range.filter((index) => blocks.has(index)).length * 2 >= range.length;
  for (const index of range) {
    const hasOwnRole = range.length > 1 && ["headline", "caption"].includes(results[index][0]);
    if (isOn || hasOwnRole) blocks.delete(index);
    else blocks.add(index);
  }
  return setLabel(blocks);
}

async function setLabel(blocks) {
  label = blocks;
  showLabel();
  const path = `pages/${page.id}/label`;
  // In order, so that the last click is the one that stays.
  const saved = saving.then(() => (blocks ? api(path, "PUT", { blocks: [...blocks] }) : api(path, "DELETE")));
  saving = saved.catch(() => {});
  await saved;
  await Promise.all([listSamples(page), refreshEffects()]);
}

async function tune() {
  const { site } = page;
  $("tune").disabled = true;
  $("tune-summary").textContent = "Searching…";
  try {
    await saving;
    const found = await api("tune", "POST", { site });
    if (site !== page.site) return;
    if (found.options) await change(found.options);
    $("tune-summary").textContent = found.summary;
  } catch (error) {
    $("tune-summary").textContent = error.message;
  } finally {
    $("tune").disabled = false;
  }
}

const selectorsIn = (input) => input.value.split(";").map((each) => each.trim()).filter(Boolean);
$("algorithm").onchange = () => change({ algorithm: $("algorithm").value, threshold: null });
$("threshold").oninput = () => change({ threshold: $("threshold").valueAsNumber });
$("select").onchange = () => change({ select: selectorsIn($("select")) });
$("remove").onchange = () => change({ remove: selectorsIn($("remove")) });
$("reset").onclick = () => change(page.options);
$("accept").onclick = () => setLabel(keptBlocks());
$("clear").onclick = () => setLabel(null);
$("tune").onclick = tune;
$("views").onclick = ({ target }) => {
  view = target.dataset.view ?? view;
  return refresh();
};
$("plot").onclick = ({ target }) => target.dataset.block && showBlock(Number(target.dataset.block));
$("copy").onclick = async () => {
  await navigator.clipboard.writeText(`${$("settings").textContent}\n`);
  $("copy").textContent = "Copied";
  setTimeout(() => { $("copy").textContent = "Copy settings"; }, 1500);
};
addEventListener("hashchange", open);
addEventListener("unhandledrejection", ({ reason }) => {
  $("error").textContent = reason.message;
  $("error").hidden = false;
});
open();
