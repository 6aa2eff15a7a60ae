// The page, redrawn from its blocks and containers.
import { $, element } from "./common.js";

let rows = [];

/** `correct(start, end)` is called with the range of blocks that the user clicked, and `takeBack()` if that was a double click. */
export function drawPage(page, correct, takeBack) {
  const { scrollTop } = $("page");
  const root = element("div");
  const open = [{ node: root, end: Infinity }];
  let next = 0;
  rows = page.blocks.map((block, index) => {
    while (open.at(-1).end <= index) open.pop();
    for (; page.containers[next]?.start === index; next++) {
      const { start, end, selector } = page.containers[next];
      const rail = element("button", { className: "rail", title: `${selector} (${end - start} blocks)`, onclick: ({ detail }) => (detail === 2 ? takeBack() : correct(start, end)) });
      const node = element("div", { className: "container" }, rail);
      open.at(-1).node.append(node);
      open.push({ node, end });
    }
    const text = element("span", { className: block.linked ? "words link" : "words", dir: "auto" }, block.text);
    const row = element("div", { className: "block", title: block.selector, tabIndex: 0, role: "button" }, text, element("small"));
    row.dataset.tag = block.tag;
    row.onclick = ({ detail }) => (detail === 2 ? takeBack() : getSelection().isCollapsed && correct(index, index + 1));
    row.onkeydown = (event) => {
      if (event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      correct(index, index + 1);
    };
    open.at(-1).node.append(row);
    return row;
  });
  $("page").replaceChildren(root);
  $("page").scrollTop = scrollTop;
}

/** Some rows may have lost words to a selector. */
export function showWords(blocks, shortened) {
  blocks.forEach(({ text }, index) => {
    const [words, shown] = [rows[index].firstChild, shortened[index] ?? text];
    if (words.textContent !== shown) words.textContent = shown;
  });
}

/** A row's size follows its verdict and not its label, so that a click moves nothing. */
export function markPage(results, label, captions) {
  results.forEach(([verdict, score], index) => {
    const isKept = verdict === "kept";
    const isWanted = label ? label.has(index) : isKept;
    const mark = isKept ? (isWanted ? "kept" : "extra") : isWanted ? "missed" : "dropped";
    const note = verdict === "kept" || verdict === "dropped" ? score.toFixed(2) : captions.has(index) ? "caption, in Markdown" : verdict;
    const row = rows[index];
    row.className = `block ${mark} ${verdict === "headline" ? "headline" : captions.has(index) ? "caption" : isKept ? "" : "quiet"}`;
    row.ariaPressed = isWanted;
    if (row.lastChild.textContent !== note) row.lastChild.textContent = note;
  });
}

/** The rows that show the title, the authors and the date say so. */
export function markFields(fields) {
  for (const row of $("page").querySelectorAll("[data-fields]")) delete row.dataset.fields;
  for (const [name, word] of [["title", "title"], ["authors", "authors"], ["published", "date"]]) {
    const row = rows[fields[name].row ?? -1];
    if (row) row.dataset.fields = row.dataset.fields ? `${row.dataset.fields}, ${word}` : word;
  }
}

export function showBlock(index) {
  if (rows[index]) $("page").scrollTop += rows[index].getBoundingClientRect().top - $("page").getBoundingClientRect().top - 90;
}
