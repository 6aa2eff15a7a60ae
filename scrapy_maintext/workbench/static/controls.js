// The fields of a site's options.
import { $, element } from "./common.js";

const SELECTOR_FIELDS = ["select", "include", "remove"];

let unsavedMoves = 0;

export const selectorsIn = (name) => $(name).value.split("\n").map((each) => each.trim()).filter(Boolean);

/** Whether the field holds something that the server has not accepted. */
export const isUnsaved = (view, name) => selectorsIn(name).join("\n") !== view.options[name].join("\n");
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
    if (isFresh || !$(name).dataset.isEdited) $(name).value = view.options[name].join("\n");
    if (!isUnsaved(view, name)) {
      delete $(name).dataset.isEdited;
      $(name).ariaInvalid = false;
    }
    fit($(name));
  }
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
