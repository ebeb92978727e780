// Sorting, searching and arrow keys for the tables of document.html.
//
// Every listener is on the document and all state is here, so the sections may be replaced at
// any time. Call restoreTables() afterwards.
"use strict";

const tableState = { query: "", orders: new Map(), scrolls: new Map(), focused: null };

function restoreTables() {
  const search = document.getElementById("search");
  if (search) search.value = tableState.query;
  for (const id of tableState.orders.keys()) sortTable(id);
  searchTables();
  for (const [id, place] of tableState.scrolls) document.getElementById(id)?.scrollTo(...place);
  const { focused } = tableState;
  if (focused && !focused.isConnected) successorOf(focused)?.focus({ preventScroll: true });
}

/** Finds the control that has taken the place of `old`, after the tables were replaced. */
function successorOf(old) {
  if (old.matches(".cross a")) return [...document.querySelectorAll(".cross a")].find((link) => link.href === old.href);
  if (!old.matches("button[data-sort]")) return document.getElementById(old.id);
  const table = document.getElementById(old.closest("table").id);
  return table?.tHead.rows[0].cells[old.closest("th").cellIndex].querySelector("button");
}

/** Sorts a table by the number that each cell starts with, or else by text. Blank cells go last. */
function sortTable(id) {
  const table = document.getElementById(id);
  if (!table) return;
  const { column, direction } = tableState.orders.get(id);
  const sign = direction === "ascending" ? 1 : -1;
  const rows = [...table.tBodies[0].rows];
  const textOf = (row) => row.cells[column].textContent.trim();
  const numberOf = (row) => Number.parseFloat(textOf(row).replaceAll(",", ""));
  const byText = (a, b) => sign * textOf(a).localeCompare(textOf(b), "en", { numeric: true });
  const byNumber = (a, b) => isNaN(numberOf(a)) - isNaN(numberOf(b)) || sign * (numberOf(a) - numberOf(b)) || 0;
  const isNumeric = rows.some((row) => row.cells[column].matches(".right") && !isNaN(numberOf(row)));
  table.tBodies[0].append(...rows.sort(isNumeric ? byNumber : byText));
  for (const heading of table.tHead.rows[0].cells) heading.ariaSort = heading.cellIndex === column ? direction : null;
}

/** Keeps the agents whose names hold every word of the query. */
function searchTables() {
  const words = tableState.query.toLowerCase().split(/\s+/).filter(Boolean);
  const [all, found] = [new Set(), new Set()];
  for (const each of document.querySelectorAll("[data-agent]")) {
    const { agent } = each.dataset;
    const isMatch = words.every((word) => agent.toLowerCase().includes(word));
    each.classList.toggle("unmatched", !isMatch);
    all.add(agent);
    if (isMatch) found.add(agent);
  }
  const count = document.getElementById("found");
  if (count) count.textContent = words.length ? `${found.size} of ${all.size} agents` : "";
  setCrosstableStop(document.querySelector(".cross tr:not(.unmatched) a"));
}

/** Makes `link` the crosstable's one stop for the Tab key. The arrow keys move on from there. */
function setCrosstableStop(link) {
  for (const old of document.querySelectorAll('.cross a[tabindex="0"]')) old.tabIndex = -1;
  if (link) link.tabIndex = 0;
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-sort]");
  if (!button) return;
  const heading = button.closest("th");
  const { id } = heading.closest("table");
  const direction = { ascending: "descending", descending: "ascending" }[heading.ariaSort] ?? button.dataset.sort;
  tableState.orders.set(id, { column: heading.cellIndex, direction });
  sortTable(id);
});

document.addEventListener("input", ({ target }) => {
  if (target.id !== "search") return;
  tableState.query = target.value;
  searchTables();
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step || event.altKey || event.metaKey || !event.target.matches(".cross a")) return;
  event.preventDefault();
  const rows = [...event.target.closest("tbody").querySelectorAll("tr:not(.unmatched)")];
  let [row, column] = [rows.indexOf(event.target.closest("tr")), event.target.closest("td").cellIndex];
  let cell;
  do cell = rows[(row += step[0])]?.cells[(column += step[1])];
  while (cell && !cell.querySelector("a"));
  cell?.querySelector("a").focus();
});

document.addEventListener("focusin", ({ target }) => {
  tableState.focused = target;
  if (target.matches(".cross a")) setCrosstableStop(target);
});

// Forget a control that the user has left. One that lost the focus by being replaced gets it back.
document.addEventListener("focusout", ({ target }) =>
  setTimeout(() => {
    if (target.isConnected && tableState.focused === target && document.activeElement !== target) tableState.focused = null;
  }),
);

document.addEventListener(
  "scroll",
  ({ target }) => {
    if (target.matches?.(".scroll[id]")) tableState.scrolls.set(target.id, [target.scrollLeft, target.scrollTop]);
  },
  true,
);

document.addEventListener("DOMContentLoaded", restoreTables);
