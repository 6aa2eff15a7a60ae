// The page's title, authors, date and kind. To correct one, the user presses it and clicks where it stands, or types it.
import { $, element } from "./common.js";

const NAMES = { title: "Title", authors: "Authors", published: "Date" };
const HINTS = { title: "the title", authors: "names, with commas", published: "2026-03-31" };
export const KINDS = ["article", "documentation", "forum", "listing", "product", "other"];

let shown = null;
let pressed = null;
let offered = [];
let save = null;

export const pressedField = () => pressed;
export const asText = (value) => [value ?? []].flat().join(", ") || "none";

/** `saveField(name, value)` labels a field, and resolves to whether it did. null is none, and undefined is no label. */
export function onField(saveField) {
  save = saveField;
}

export function showFields(view) {
  const isOther = view.id !== shown?.id;
  const isSame = !isOther && JSON.stringify(view.fields) === JSON.stringify(shown.fields);
  shown = view;
  if (isOther) press(null);
  else if (!isSame) draw();
}

/** What the clicked row can mean. With more than one value, the user chooses. */
export function offer(values) {
  if (values.length === 1) return label(pressed, values[0]);
  offered = values;
  draw(values.length ? "Which is it?" : `That has no ${pressed === "published" ? "date" : "name"}. Click another line, or type it.`);
}

function press(name) {
  pressed = name;
  offered = [];
  draw();
  $("field-value")?.focus({ preventScroll: true });
}

async function label(name, value) {
  if (await save(name, value)) press(null);
}

/** The lines keep their height, so that pressing one moves nothing. */
function draw(hint) {
  $("source").classList.toggle("is-picking", pressed !== null);
  const [title, authors, published] = Object.keys(NAMES).map(button);
  const second = pressed ? editor(hint) : element("div", {}, authors, published, kind());
  $("fields").replaceChildren(element("div", {}, pressed ? button(pressed) : title), second);
}

function button(name) {
  const field = shown.fields[name];
  const isWrong = "label" in field && !field.isRight;
  const right = isWrong ? [element("ins", { dir: "auto" }, asText(field.label))] : [];
  const value = element(isWrong ? "del" : "span", { dir: "auto" }, asText(field.value));
  const title = `${asText(field.value)}${field.source ? `\nFrom: ${field.source}` : ""}\nPress to correct it`;
  const parts = [element("b", {}, NAMES[name] + (field.isRight ? " ✓" : "")), value, ...right, element("small", {}, field.source ?? "")];
  return element("button", { id: `field-${name}`, className: "field", title, ariaPressed: name === pressed, onclick: () => press(name === pressed ? null : name) }, ...parts);
}

function editor(hint) {
  const [name, field] = [pressed, shown.fields[pressed]];
  const action = (id, text, onclick) => element("button", { id, onclick }, text);
  if (offered.length) return element("div", {}, element("i", {}, hint), ...offered.map((value) => action("", name === "published" ? inWords(value) : asText(value), () => label(name, value))));
  const placeholder = hint ?? `Click where it stands, or type ${HINTS[name]}`;
  const input = element("input", { id: "field-value", placeholder, ariaLabel: NAMES[name], dir: "auto", value: field.label ? asText(field.label) : "" });
  input.onkeydown = ({ key, isComposing }) => {
    const text = input.value.trim();
    if (key === "Escape") press(null);
    if (key === "Enter" && text && !isComposing) label(name, name === "authors" ? text.split(",").map((each) => each.trim()).filter(Boolean) : text);
  };
  const confirm = "label" in field ? action("field-clear", "No label", () => label(name, undefined)) : action("field-right", "It is right", () => label(name, field.value));
  return element("div", {}, input, confirm, action("field-none", "It has none", () => label(name, null)));
}

function kind() {
  const field = shown.fields.kind;
  const options = KINDS.map((name) => element("option", { value: name }, name === field.value ? name : `${field.value} → ${name}`));
  const select = element("select", { id: "field-kind", ariaLabel: "Kind", title: `Its kind${field.source ? `, from ${field.source}` : ""}` }, ...options);
  select.value = field.label ?? field.value;
  select.onchange = () => label("kind", select.value);
  return select;
}

const inWords = (day) => new Date(day).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
