// The list of sites and their pages. It follows the store, to which a crawl may be writing.
import { $, api, badge, element, latestOnly } from "./common.js";

let effects = new Map();
let current = null;
let drawn = "";
let lastPlace = "";

const sitesWith = (filter) => api(`sites?${new URLSearchParams({ filter, open: current?.site ?? "" })}`);
const pagesOf = (site) => api(`pages?site=${encodeURIComponent(site)}`);

export async function firstPageOf(site) {
  site ??= (await api("sites")).sites[0]?.site;
  return site === undefined ? null : ((await pagesOf(site))[0]?.id ?? null);
}

export function showCurrent(page) {
  current = page;
  return listSamples();
}

export function showEffects(rows) {
  // To lose only lines whose going mends a labelled page is no loss.
  const unwanted = new Set(rows.flatMap(({ f1, removed }) => (f1 && f1[1] > f1[0] ? removed : [])));
  effects = new Map(rows.map((row) => [row.id, { ...row, isLoss: row.isLoss && row.removed.some((each) => !unwanted.has(each)) }]));
  return listSamples();
}

export const listSamples = latestOnly(async () => {
  const [filter, open] = [$("filter").value.trim(), current];
  const [{ sites, more }, pages] = await Promise.all([sitesWith(filter), open ? pagesOf(open.site) : []]);
  const state = JSON.stringify([filter, sites, more, pages, open?.id, [...effects]]);
  if (state === drawn) return;
  drawn = state;
  const note = more ? `${more.toLocaleString()} more sites. Use the filter to find one.` : filter && !sites.length ? "No site or page matches." : "";
  const opened = sites.find(({ site }) => site === open?.site);
  const own = opened && !filter ? [element("h2", {}, opened.name), ...pages.map(pageEntry)] : [];
  const entries = sites.map((site) => siteEntry(site, filter && site === opened && !site.found.length ? pages : site.found, site === opened));
  const { key } = document.activeElement.dataset;
  $("sites").replaceChildren(...entries, element("p", {}, note));
  $("pages").replaceChildren(...own);
  [...$("samples").querySelectorAll("[data-key]")].find((node) => node.dataset.key === key)?.focus({ preventScroll: true });
  // The open page is brought into sight when it has moved, and otherwise the user's scrolling stands.
  const place = JSON.stringify([filter, open?.id, sites.findIndex(({ site }) => site === open?.site), pages.findIndex(({ id }) => id === open?.id)]);
  if (place !== lastPlace) for (const node of $("samples").querySelectorAll(".current")) node.scrollIntoView({ block: "nearest" });
  lastPlace = place;
});

function keyed(key, node) {
  node.dataset.key = key;
  return node;
}

function siteEntry({ site, name, pages: count, labelled, confidence, items, figures, findings, more }, pages, isOpen) {
  const counts = element("small", { title: "Labelled pages, of all" }, labelled ? `${labelled}/${count}` : count);
  const onclick = async () => { location.hash = await firstPageOf(site); };
  const title = [items ? `${name}: the mean confidence of ${items.toLocaleString()} articles` : name, figures].filter(Boolean).join("\n");
  const reasons = findings.map(([problem, advice]) => element("p", { className: "reason", title: `In the last crawl: ${problem}. Try ${advice}.` }, problem));
  const button = element("button", { className: isOpen ? "site current" : "site", onclick, title }, badge(confidence), element("span", {}, name), counts);
  const rest = more ? [element("p", { className: "more" }, `and ${more.toLocaleString()} more. Open the site to see all.`)] : [];
  return element("div", {}, keyed(site, button), ...reasons, ...pages.map(pageEntry), ...rest);
}

function pageEntry({ id, url, title, confidence, labelled, dropped, is_aside: isAside }) {
  const name = element("span", { dir: "auto" }, (labelled ? "✓ " : "") + (title ?? url));
  const className = `sample${id === current?.id ? " current" : ""}${isAside ? " is-aside" : ""}`;
  const note = effectOf(id);
  if (dropped || isAside) note.append(element("div", {}, dropped ? `dropped: ${dropped}` : "no article, manual or thread"));
  return keyed(`#${id}`, element("a", { href: `#${id}`, className, title: title ? `${title}\n${url}` : url }, badge(confidence), name, note));
}

function effectOf(id) {
  const node = element("small", { className: "effect" });
  if (!effects.has(id)) return node;
  const { characters: [before, after], f1, isLoss } = effects.get(id);
  node.append(`${after.toLocaleString()} chars `);
  if (after !== before) node.append(element("b", { className: isLoss ? "worse" : "" }, `${after > before ? "+" : "−"}${Math.abs(after - before).toLocaleString()} `));
  if (isLoss) node.append(element("span", { className: "worse" }, "loses body"));
  if (f1) {
    const className = f1[1] > f1[0] + 0.001 ? "better" : f1[1] < f1[0] - 0.001 ? "worse" : "";
    node.append(element("span", { className }, `F1 ${className ? `${f1[0].toFixed(2)} → ` : ""}${f1[1].toFixed(2)}`));
  }
  return node;
}

$("filter").oninput = listSamples;
$("filter").onkeydown = async ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing) return;
  const { first } = await sitesWith($("filter").value.trim());
  if (first) location.hash = first.found[0]?.id ?? (await firstPageOf(first.site));
};
