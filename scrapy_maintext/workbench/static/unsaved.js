// Clicks that the server has not confirmed yet. They outlast a reload, and are then made again.
const KEY = "unsaved clicks";

const clicks = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
const store = () => sessionStorage.setItem(KEY, JSON.stringify(clicks));

export const unsavedClicks = () => [...clicks];

export function keep(click) {
  clicks.push(click);
  store();
}

export function release(click) {
  if (clicks.includes(click)) clicks.splice(clicks.indexOf(click), 1);
  store();
}
