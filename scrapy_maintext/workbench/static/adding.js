// The dialog that adds a page.
import { $, api } from "./common.js";
import { record } from "./history.js";

const LARGEST_UPLOAD = 10_000_000; // As in uploads.py.

let attempt = null;

$("add").onclick = () => {
  $("new-url").value = $("new-html").value = $("new-file").value = $("adding-error").textContent = "";
  $("adding").showModal();
};
// Only one of the two can be the page.
$("new-html").oninput = () => { $("new-file").value = ""; };
$("new-file").onchange = () => { $("new-html").value = ""; };
$("cancel").onclick = () => $("adding").close();
$("adding").onclose = () => { attempt = null; showBusy(); };
// A file field would open its chooser again.
$("new-file").onkeydown = (event) => {
  if (event.key !== "Enter" || !$("new-file").files.length) return;
  event.preventDefault();
  $("save").click();
};
$("adding-form").onsubmit = async (event) => {
  event.preventDefault();
  const file = $("new-file").files[0];
  const content = file ?? new Blob([$("new-html").value]);
  const query = new URLSearchParams({ url: $("new-url").value.trim(), ...(file && { file: file.name }) });
  const own = (attempt = {});
  showBusy();
  try {
    // The server would hang up on it, with no word of why.
    if (content.size > LARGEST_UPLOAD) throw new Error(`This page is over the limit of ${LARGEST_UPLOAD / 1e6} MB.`);
    const { id, url } = await api(`pages?${query}`, "POST", content);
    // The server cannot be stopped midway, so a page that was cancelled is taken out again.
    if (attempt !== own) return await api(`pages/${id}`, "DELETE", { url, shown: null });
    record({ id, kind: "page", before: null, after: url });
    location.hash = id;
    $("adding").close();
  } catch (error) {
    if (attempt !== own) return;
    $("adding-error").textContent = error.message;
    attempt = null;
    showBusy();
  }
};

function showBusy() {
  $("save").disabled = attempt !== null;
  $("save").textContent = attempt ? "Adding…" : "Add";
}
