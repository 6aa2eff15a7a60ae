// The list of sites and their pages, and the dialog that adds one.
import { $, api, badge, element } from "./common.js";

const MOST_SITES_SHOWN = 300;
let sites = [];
let pages = [];
let effects = new Map();
let current = null;

export async function firstPageOf(site) {
  site ??= (await api("sites"))[0]?.site;
  return site === undefined ? null : (await api(`pages?site=${encodeURIComponent(site)}`))[0].id;
}

export async function listSamples(page) {
  [sites, pages] = await Promise.all([api("sites"), api(`pages?site=${encodeURIComponent(page.site)}`)]);
  if (current?.site !== page.site) effects = new Map();
  current = page;
  draw();
  $("sites").querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

export function showEffects(rows) {
  effects = new Map(rows.map((row) => [row.id, row]));
  for (const node of $("sites").querySelectorAll(".effect")) node.replaceWith(effectOf(Number(node.dataset.id)));
}

function draw() {
  const wanted = $("filter").value.trim().toLowerCase();
  const shown = sites.filter(({ site }, index) => site === current.site || (wanted ? site.includes(wanted) : index < MOST_SITES_SHOWN));
  $("sites").replaceChildren(...shown.map(siteEntry));
}

function siteEntry({ site, pages: count, labelled, confidence }) {
  const counts = element("small", { title: "Labelled pages, of all" }, labelled ? `${labelled}/${count}` : count);
  const onclick = async () => { location.hash = await firstPageOf(site); };
  const title = element("button", { className: "site", onclick }, badge(confidence), element("span", {}, site), counts);
  return element("div", {}, title, ...(site === current.site ? pages.map(pageEntry) : []));
}

function pageEntry({ id, url, title, confidence, labelled }) {
  const name = element("span", { dir: "auto" }, (labelled ? "✓ " : "") + (title ?? url));
  const className = id === current.id ? "sample current" : "sample";
  return element("a", { href: `#${id}`, className, title: url }, badge(confidence), name, effectOf(id));
}

function effectOf(id) {
  const node = element("small", { className: "effect" });
  node.dataset.id = id;
  if (!effects.has(id)) return node;
  const { characters: [before, after], f1 } = effects.get(id);
  node.append(`${after.toLocaleString()} chars `);
  if (after !== before) node.append(element("b", {}, `${after > before ? "+" : "−"}${Math.abs(after - before).toLocaleString()} `));
  if (f1) {
    const className = f1[1] > f1[0] + 0.001 ? "better" : f1[1] < f1[0] - 0.001 ? "worse" : "";
    node.append(element("span", { className }, `F1 ${className ? `${f1[0].toFixed(2)} → ` : ""}${f1[1].toFixed(2)}`));
  }
  return node;
}

$("filter").oninput = () => current && draw();
$("add").onclick = () => $("adding").showModal();
$("cancel").onclick = () => $("adding").close();
$("save").onclick = async () => {
  const file = $("new-file").files[0];
  const query = `url=${encodeURIComponent($("new-url").value)}${file ? "" : "&pasted"}`;
  try {
    const { id } = await api(`pages?${query}`, "POST", file ?? new Blob([$("new-html").value]));
    $("adding").close();
    $("new-html").value = $("new-file").value = $("adding-error").textContent = "";
    history.pushState(null, "", `#${id}`);
    dispatchEvent(new Event("hashchange"));
  } catch (error) {
    $("adding-error").textContent = error.message;
  }
};
