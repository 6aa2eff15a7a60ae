// Each line that the open site's options add to its samples or remove from them, against the project's settings.
import { $, element } from "./common.js";

export function showChanges(effects, unseen) {
  const lines = new Map();
  for (const effect of effects) {
    for (const sign of ["removed", "added"]) {
      for (const text of new Set(effect[sign])) {
        const key = `${sign} ${text}`;
        lines.set(key, lines.get(key) ?? { sign, text, ids: [] }).get(key).ids.push(effect.id);
      }
    }
  }
  // What changes on few pages is the likeliest to be a page's own text.
  const sorted = [...lines.values()].sort((one, other) => one.ids.length - other.ids.length);
  const note = `${lines.size ? "What changes" : "Nothing changes"} on ${count(effects.length, "sample")}, against the project's settings.`;
  const rest = unseen ? ` ${count(unseen, "more sample")} could not be compared.` : "";
  $("changed-lines").replaceChildren(element("p", { className: "hint" }, note + rest), ...sorted.map(row));
  $("show-changes").textContent = lines.size ? `Changes (${lines.size})` : "Changes";
}

export function showAdvice(advice) {
  $("advice").replaceChildren(...advice.map((each) => element("p", {}, each)));
}

export function openChanges(isOpen) {
  $("changes").hidden = !isOpen;
  $("result").hidden = isOpen;
  $("views").classList.toggle("shows-changes", isOpen);
  $("show-changes").ariaPressed = isOpen;
}

const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

function row({ sign, text, ids }) {
  const where = element("a", { href: `#${ids[0]}`, title: "Open the first" }, count(ids.length, "page"));
  return element("p", { className: sign }, element("b", {}, sign === "added" ? "+" : "−"), element("span", { dir: "auto" }, text), where);
}
