// Sorting, searching and arrow keys for the tables of document.html.
//
// Every listener is on the document, so the sections may be brought up to date at any time. Call
// restoreTables() afterwards, to sort and search them as before.
"use strict";

const tableOrders = new Map();

function restoreTables() {
  for (const id of tableOrders.keys()) sortTable(id);
  searchTables();
}

/** Sorts a table by the number that each cell starts with, or else by text. Blank cells go last. */
function sortTable(id) {
  const table = document.getElementById(id);
  if (!table) return;
  const { column, direction } = tableOrders.get(id);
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

// Unicode does not split these into a plain letter and an accent, as it does "á".
const PLAIN_SPELLINGS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ" };

/** Writes text in lower case and without accents, so that "tomas" finds "Tomás". */
function plainLetters(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return [...letters].map((letter) => PLAIN_SPELLINGS[letter] ?? letter).join("");
}

const wordsOf = (text) => plainLetters(text).split(/[\s,]+/).filter(Boolean);

/**
 * Works out whom a query means. The answer is one list of agents, those whose names hold every
 * word, or else two lists, if the query is one name followed by another.
 */
function agentsMeant(query, agents) {
  const plainNames = new Map(agents.map((agent) => [agent, wordsOf(agent).join(" ")]));
  const holding = (words) => agents.filter((agent) => words.every((word) => plainNames.get(agent).includes(word)));
  const named = (words) => agents.filter((agent) => plainNames.get(agent) === words.join(" "));
  const namedOrHolding = (words) => (named(words).length ? named(words) : holding(words));

  const words = wordsOf(query);
  const halves = words.slice(1).flatMap((word, at) => {
    const [before, after] = [words.slice(0, at + 1), words.slice(at + 1)];
    const isJoiningWord = ["v", "vs", "vs.", "and", "against"].includes(word) && after.length > 1;
    return isJoiningWord ? [[before, after.slice(1)], [before, after]] : [[before, after]];
  });
  const readings = [
    [named(words).length ? holding(words) : []],
    ...halves.map((each) => each.map(named)), // "depth-1 depth-12" is two agents, though one name holds both words.
    [holding(words)],
    ...halves.map((each) => each.map(namedOrHolding)),
  ];
  return readings.find((lists) => lists.every((list) => list.length)) ?? [[]];
}

/** Keeps the rows and matches of the agents in the search box, and leads to the pairing of two. */
function searchTables() {
  const search = document.getElementById("search");
  if (search) {
    const marked = [...document.querySelectorAll("[data-agent]")];
    const agents = [...new Set(marked.map((each) => each.dataset.agent))];
    const lists = agentsMeant(search.value, agents);
    const found = new Set(lists.flat());
    for (const each of marked) each.classList.toggle("unmatched", !found.has(each.dataset.agent));
    for (const match of document.querySelectorAll(".match")) match.classList.toggle("unmatched", !isMatchOf(lists, match));

    const output = document.getElementById("found");
    if (lists.length === 2 && found.size === 2) showPairing(output, ...found);
    else output.textContent = search.value.trim() ? `${found.size} of ${agents.length} agents` : "";
  }
  setCrosstableStop(document.querySelector(".cross tr:not(.unmatched) a"));
}

/** Tells whether a match in a round has an agent of `firsts`, and if there are `seconds`, against one of those. */
function isMatchOf([firsts, seconds], match) {
  const [one, other] = [...match.querySelectorAll(".side")].map((side) => side.title);
  const fits = (agent, opponent) => firsts.includes(agent) && (!seconds || seconds.includes(opponent));
  return fits(one, other) || fits(other, one);
}

/** Puts a link to two agents' games in `output`, unless the crosstable shows that they have none. */
function showPairing(output, agent, opponent) {
  const headings = (part) => [...document.querySelectorAll(`.cross ${part} th`)];
  const find = (part, name) => headings(part).find((heading) => heading.title === name);
  const hasGames = (row, column) => find("tbody", row)?.parentNode.cells[find("thead", column)?.cellIndex]?.querySelector("a");
  const areBothShown = [agent, opponent].every((name) => find("tbody", name) ?? find("thead", name));
  if (areBothShown && !hasGames(agent, opponent) && !hasGames(opponent, agent)) {
    output.textContent = `${agent} and ${opponent} have not met`;
    return;
  }
  const names = { AGENT: agent, OPPONENT: opponent };
  const link = document.createElement("a");
  link.textContent = `The games of ${agent} against ${opponent}`;
  link.href = output.dataset.pairingLink.replace(/AGENT|OPPONENT/g, (word) => encodeURIComponent(names[word]));
  output.replaceChildren(link);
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
  tableOrders.set(id, { column: heading.cellIndex, direction });
  sortTable(id);
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "search") searchTables();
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
  if (target.matches(".cross a")) setCrosstableStop(target);
});

document.addEventListener("DOMContentLoaded", restoreTables);
