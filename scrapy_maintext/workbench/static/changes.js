// Each line, picture and value that the open site's options change on its samples, against the project's settings.
import { $, element } from "./common.js";
import { asText } from "./fields.js";

const SIGNS = { removed: "−", changed: "→", added: "+" };

export function showChanges(effects, unseen) {
  const changes = new Map();
  const note = (sign, text, effect) => {
    const key = `${sign} ${text}`;
    changes.set(key, changes.get(key) ?? { sign, text, effects: [] }).get(key).effects.push(effect);
  };
  for (const effect of effects) {
    for (const sign of ["removed", "added"]) for (const text of new Set(effect[sign])) note(sign, text, effect);
    for (const [name, before, after] of effect.fields) note("changed", `${name}: ${asText(before)} → ${asText(after)}`, effect);
  }
  // What changes on few pages is the likeliest to be a page's own text.
  const sorted = [...changes.values()].sort((one, other) => rank(one) - rank(other) || one.effects.length - other.effects.length);
  const summary = `${changes.size ? "What changes" : "Nothing changes"} on ${count(effects.length, "sample")}, against the project's settings.`;
  const rest = unseen ? ` ${count(unseen, "more sample")} could not be compared.` : "";
  $("changed-lines").replaceChildren(element("p", { className: "hint" }, summary + rest), ...sorted.map(row));
  $("show-changes").textContent = changes.size ? `Changes (${changes.size})` : "Changes";
}

/** First come the losses that no label has asked for. */
function rank({ sign, effects }) {
  const isUnseen = effects.every(({ f1 }) => !f1);
  return sign === "removed" && isUnseen ? 0 : sign === "changed" ? 1 : 2;
}

export function showAdvice(advice) {
  const link = (id) => (id ? [" ", element("a", { href: `#${id}` }, "Open that page")] : []);
  $("advice").replaceChildren(...advice.map(({ text, id }) => element("p", {}, text, ...link(id))));
}

export function openChanges(isOpen) {
  $("changes").hidden = !isOpen;
  $("result").hidden = isOpen;
  $("views").classList.toggle("shows-changes", isOpen);
  $("show-changes").ariaPressed = isOpen;
}

const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

function row({ sign, text, effects }) {
  const where = element("a", { href: `#${effects[0].id}`, title: "Open the first" }, count(effects.length, "page"));
  return element("p", { className: sign }, element("b", {}, SIGNS[sign]), element("span", { dir: "auto" }, text), where);
}
