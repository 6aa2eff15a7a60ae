// The dialog that adds a page.
import { $, api } from "./common.js";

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
$("save").onclick = async () => {
  const file = $("new-file").files[0];
  const url = $("new-url").value.trim();
  const query = new URLSearchParams({ url, ...(file && { file: file.name }) });
  const own = (attempt = {});
  showBusy();
  try {
    const { id } = await api(`pages?${query}`, "POST", file ?? new Blob([$("new-html").value]));
    // The server cannot be stopped midway, so a page that was cancelled is taken out again.
    if (attempt !== own) return await api(`pages/${id}`, "DELETE", { url, shown: null });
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
