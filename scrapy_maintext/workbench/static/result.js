// What comes out of the open page: its metadata, body, posts and comments.
import { $, badge, element } from "./common.js";

let previewed = null;

export function showResult(view, form) {
  $("plot").replaceChildren(new DOMParser().parseFromString(view.plot, "image/svg+xml").documentElement);
  $("confidence").replaceChildren("confidence ", badge(view.confidence));
  const facts = Object.entries(view.metadata).filter(([, value]) => value?.length);
  $("metadata").replaceChildren(...facts.flatMap(([name, value]) => {
    const text = [value].flat().join(", ");
    return [element("dt", {}, name), element("dd", { title: text, dir: "auto" }, text)];
  }));
  $("voices").replaceChildren(...Object.entries(view.voices).filter(([, entries]) => entries.length).map(voices));
  for (const button of $("views").querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === form;
  $("output").className = form;
  $("output").hidden = form === "html";
  $("output").textContent = form === "html" ? "" : view.output || "Nothing was kept.";
  showPreview(form === "html" ? view.output : null);
}

function voices([name, entries]) {
  const signed = ({ author, published, text }) => element("p", { dir: "auto" }, element("b", {}, [author, published].filter(Boolean).join(" · ")), text);
  return element("details", {}, element("summary", {}, `${name}: ${entries.length}`), ...entries.map(signed));
}

/** A new frame each time, since loading into an old one adds to the tab's history. */
function showPreview(html) {
  if (html === previewed) return;
  previewed = html;
  $("preview").hidden = html === null;
  if (html === null) return $("preview").replaceChildren();
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const link of body.querySelectorAll("a[href]")) {
    link.title = link.getAttribute("href");
    link.removeAttribute("href");
  }
  const srcdoc = `<link rel="stylesheet" href="/static/preview.css"><body dir="auto">${body.innerHTML}`;
  $("preview").replaceChildren(element("iframe", { sandbox: "", title: "The body as HTML", srcdoc }));
}
