export const TOKEN = new URLSearchParams(location.search).get("token");
const LARGEST_LAST_REQUEST = 16_000; // Characters. Browsers allow 64 kB.
export const $ = (id) => document.getElementById(id);

/** Children are nodes or plain strings, so a page's text never becomes markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export async function api(path, method = "GET", body = undefined) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const content = isJson ? JSON.stringify(body) : body;
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { "X-Workbench": TOKEN, "Content-Type": isJson ? "application/json" : "application/octet-stream" },
    body: content,
    keepalive: isJson && content.length < LARGEST_LAST_REQUEST, // So a change outlasts its tab.
  }).catch(() => {
    throw Object.assign(new Error("The workbench's server does not answer."), { isGone: true });
  });
  const answer = await response.json().catch(() => null);
  if (response.status === 403) throw Object.assign(new Error("The server was restarted. Open the new address that it printed."), { isGone: true });
  if (!response.ok) throw new Error(answer?.error ?? response.statusText);
  if (answer === null) throw new Error("The server's answer was cut off.");
  return answer;
}

/** Run `task` on each call, but one at a time: calls made meanwhile share the next run. */
export function latestOnly(task) {
  let isRunning = false;
  let isDue = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isDue) {
        isDue = false;
        await task().catch((error) => { if (!isDue) throw error; });
      }
    } finally {
      isRunning = false;
    }
  };
}

export function badge(confidence) {
  if (confidence === null) return element("span", { className: "badge", title: "It has no page of a kind that people read" }, "none");
  const level = confidence >= 0.9 ? "good" : confidence >= 0.6 ? "fair" : "poor";
  return element("span", { className: `badge ${level}`, title: "Confidence" }, confidence.toFixed(2));
}

let release = () => {};
let released = Promise.resolve();
addEventListener("pointerdown", ({ target }) => {
  release();
  if (target.closest("#source, #outcome")) released = new Promise((resolve) => { release = resolve; });
}, true);
for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, () => setTimeout(release));

/** A click is lost if the screen is redrawn between the press and the release. */
export const afterClick = () => released;
