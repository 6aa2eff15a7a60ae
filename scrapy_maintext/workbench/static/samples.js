// The list of sites and their pages. It follows the store, to which a crawl may be writing.
import { $, api, badge, element, latestOnly } from "./common.js";

let effects = new Map();
let current = null;
let drawn = "";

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
  effects = new Map(rows.map((row) => [row.id, row]));
  return listSamples();
}

export const listSamples = latestOnly(async () => {
  const [filter, open] = [$("filter").value.trim(), current];
  const [{ sites, more }, pages] = await Promise.all([api(`sites?filter=${encodeURIComponent(filter)}`), open ? pagesOf(open.site) : []]);
  const state = JSON.stringify([filter, sites, more, pages, open?.id, [...effects]]);
  if (state === drawn) return;
  drawn = state;
  const note = more ? `${more.toLocaleString()} more sites. Use the filter to find one.` : filter && !sites.length ? "No site matches." : "";
  const entries = sites.map((site) => siteEntry(site, site.site === open?.site ? pages : []));
  $("sites").replaceChildren(...entries, element("p", {}, note));
});

function siteEntry({ site, pages: count, labelled, confidence }, pages) {
  const counts = element("small", { title: "Labelled pages, of all" }, labelled ? `${labelled}/${count}` : count);
  const onclick = async () => { location.hash = await firstPageOf(site); };
  const title = element("button", { className: "site", onclick }, badge(confidence), element("span", {}, site), counts);
  return element("div", {}, title, ...pages.map(pageEntry));
}

function pageEntry({ id, url, title, confidence, labelled }) {
  const name = element("span", { dir: "auto" }, (labelled ? "✓ " : "") + (title ?? url));
  const className = id === current?.id ? "sample current" : "sample";
  return element("a", { href: `#${id}`, className, title: url }, badge(confidence), name, effectOf(id));
}

function effectOf(id) {
  const node = element("small", { className: "effect" });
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

$("filter").oninput = listSamples;
