// The fields of a site's options.
import { $, element } from "./common.js";
import { KINDS } from "./fields.js";

const VALUE_FIELDS = ["title_from", "authors_from", "published_from", "tags_from"];
const SELECTOR_FIELDS = ["select", "include", "remove", ...VALUE_FIELDS];
const CHOICES = ["date_order", "treat_as"];

let unsavedMoves = 0;

export const selectorsIn = (name) => $(name).value.split("\n").map((each) => each.trim()).filter(Boolean);

const written = (selectors) => (selectors === false ? "False" : selectors.join("\n"));

/** Whether the field holds something that the server has not accepted. */
export const isUnsaved = (view, name) => selectorsIn(name).join("\n").replace(/^false$/i, "False") !== written(view.options[name]);
export const hasUnsaved = (view) => SELECTOR_FIELDS.some((name) => isUnsaved(view, name));

/** What the user is typing stays, unless `isFresh`. */
export function showOptions(view, isFresh) {
  $("algorithm").replaceChildren(...view.algorithms.map((name) => element("option", {}, name)));
  $("algorithm").value = view.options.algorithm;
  $("algorithm").disabled = $("threshold").disabled = view.isSelected;
  // An answer to an earlier move must not take the slider back.
  if (isFresh || !unsavedMoves) $("threshold").value = view.options.threshold ?? view.threshold;
  showThreshold();
  for (const name of SELECTOR_FIELDS) {
    if (isFresh || !$(name).dataset.isEdited) $(name).value = written(view.options[name]);
    if (!isUnsaved(view, name)) {
      delete $(name).dataset.isEdited;
      $(name).ariaInvalid = false;
    }
    fit($(name));
  }
  for (const name of CHOICES) $(name).value = view.options[name] ?? "";
  const stated = [...VALUE_FIELDS, ...CHOICES].filter((name) => view.options[name] === false || view.options[name]?.length);
  $("more-options").textContent = `Fields' options${stated.length ? ` (${stated.length})` : ""}`;
  $("notices").textContent = view.notices.join(" ");
}

function showThreshold() {
  $("threshold-value").textContent = $("threshold").valueAsNumber.toFixed(2);
}

function fit(field) {
  field.style.height = "auto";
  field.style.height = `${field.scrollHeight + 2}px`;
}

/** `change(changes)` saves options, and resolves to whether they were accepted. */
export function onOptions(change) {
  $("algorithm").onchange = () => change({ algorithm: $("algorithm").value, threshold: null });
  $("treat_as").append(...KINDS.map((name) => element("option", {}, name)));
  for (const name of CHOICES) $(name).onchange = () => change({ [name]: $(name).value || null });
  $("more-options").onclick = () => {
    $("stated").hidden = !$("stated").hidden;
    $("more-options").ariaExpanded = !$("stated").hidden;
    for (const name of VALUE_FIELDS) fit($(name));
  };
  $("threshold").oninput = async () => {
    showThreshold();
    unsavedMoves++;
    await change({ threshold: $("threshold").valueAsNumber });
    unsavedMoves--;
  };
  for (const name of SELECTOR_FIELDS) {
    const apply = async () => { $(name).ariaInvalid = !(await change({ [name]: selectorsIn(name) })); };
    $(name).onblur = () => $(name).dataset.isEdited && apply();
    $(name).oninput = () => {
      $(name).dataset.isEdited = "true";
      fit($(name));
    };
    $(name).onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      apply();
    };
  }
}
