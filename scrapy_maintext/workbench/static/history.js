// Undo and Redo. A step has what it takes to go either way, if nothing else has changed since.
import { $ } from "./common.js";

const ONE_MOVE_MS = 1000;

const done = [];
const undone = [];

/** Steps with the same `move` that follow each other closely are one, as a slider's are. */
export function record(step) {
  if (JSON.stringify(step.before) === JSON.stringify(step.after)) return null;
  const last = done.at(-1);
  const isSameMove = step.move && step.move === last?.move && Date.now() - last.at < ONE_MOVE_MS && !undone.length;
  if (isSameMove) Object.assign(last, { after: step.after, at: Date.now() });
  else done.push({ ...step, at: Date.now() });
  undone.length = 0;
  showButtons();
  return done.at(-1);
}

export const isLast = (step) => step === done.at(-1);

/** `go(step, from, to)` makes the change. A step that fails is dropped, so that those before it can be reached. */
export const undo = (go, mayRedo = true) => move(done, mayRedo ? undone : [], (step) => go(step, step.after, step.before));
export const redo = (go) => move(undone, done, (step) => go(step, step.before, step.after));

async function move(from, to, go) {
  const step = from.pop();
  try {
    if (!step) return;
    await go(step);
    to.push({ ...step, move: null });
  } finally {
    showButtons();
  }
}

function showButtons() {
  $("undo").disabled = $("undo-empty").hidden = !done.length;
  $("redo").disabled = !undone.length;
}

showButtons();
