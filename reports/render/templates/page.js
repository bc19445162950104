function sortBy(table, heading) {
  const column = heading.cellIndex, body = table.tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const isNumber = heading.classList.contains("number"), words = new Intl.Collator(undefined, { numeric: true });
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[column];
    return [isNumber ? parseFloat(cell.dataset.value) : cell.textContent, row];
  });
  // Missing values go last in either direction.
  keyed.sort(([a], [b]) => (isNumber ? isNaN(a) - isNaN(b) || sign * (a - b) || 0 : sign * words.compare(a, b)));
  for (const [, row] of keyed) body.append(row);
}

for (const block of document.querySelectorAll(".table")) {
  const table = block.querySelector("table"), filter = block.querySelector("input");
  for (const heading of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  if (!filter) continue;
  filter.hidden = false;
  filter.addEventListener("input", () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const row of table.tBodies[0].rows) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
  });
}

// On paper nothing can be unfolded, so the evidence is opened for printing. The optional folds say that they are closed.
let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = [...document.querySelectorAll("details:not([open], .optional)")];
  for (const details of openedToPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedToPrint) details.open = false;
});
