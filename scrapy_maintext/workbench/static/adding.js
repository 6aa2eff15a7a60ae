// The dialog that adds a page.
import { $, api } from "./common.js";

$("add").onclick = () => {
  $("new-url").value = $("new-html").value = $("new-file").value = $("adding-error").textContent = "";
  $("adding").showModal();
};
// Only one of the two can be the page.
$("new-html").oninput = () => { $("new-file").value = ""; };
$("new-file").onchange = () => { $("new-html").value = ""; };
$("cancel").onclick = () => $("adding").close();
$("save").onclick = async () => {
  const file = $("new-file").files[0];
  const query = new URLSearchParams({ url: $("new-url").value, ...(file && { file: file.name }) });
  try {
    location.hash = (await api(`pages?${query}`, "POST", file ?? new Blob([$("new-html").value]))).id;
    $("adding").close();
  } catch (error) {
    $("adding-error").textContent = error.message;
  }
};
