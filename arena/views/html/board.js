// Drawing a board, with the helpers that every screen shares.
// A cell is [row, column], counted from 0 at the top left.
"use strict";

function element(tag, className = "", text = "") {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.textContent = text;
  return made;
}

function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function timeText(seconds) {
  if (seconds === null) return "";
  const [size, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${Number((seconds * size).toPrecision(3))} ${unit}`;
}

const PROVEN_SCORE = 9e8; // A score beyond this is a proven result.

function scoreText(score, digits = { maximumFractionDigits: 2 }) {
  if (score === null) return "";
  if (Math.abs(score) > PROVEN_SCORE) return score > 0 ? "win" : "loss";
  return score.toLocaleString("en", { signDisplay: "exceptZero", ...digits });
}

const MOST_COLUMNS_THAT_FIT = 32; // A longer board scrolls sideways.
const MOST_TARGETS = 81;
const MOST_SEEDS = 16; // A pit is drawn with at most this many seeds round its number.

/** Reads what `board_for_scripts` in board.py wrote: the rows of cells, the map of any sub-boards,
 *  and the cell of a king in check, or null. */
function readBoard(text) {
  const [rows, subBoards, check] = text.split("\n\n");
  const cellsOf = (part) => part.split("\n").map((line) => (line.endsWith("\t") ? line.split("\t").slice(0, -1) : [...line]));
  return { rows: cellsOf(rows), subBoards: subBoards ? cellsOf(subBoards) : [], check: check ? check.split(",").map(Number) : null };
}

/** Returns whose piece `mark` is: 0 for the first player, 1 for the second, and null for nobody. */
function ownerOf(look, mark) {
  return Object.hasOwn(look.owners, mark) ? look.owners[mark] : null;
}

/** Returns how many pieces a player has on a board. */
function countPieces(look, board, player) {
  return readBoard(board).rows.flat().filter((mark) => ownerOf(look, mark) === player).length;
}

/** Returns the player who moved between two boards, or null if no player's piece arrived anywhere. */
function moverBetween(look, before, board) {
  const [was, marks] = [before, board].map((each) => readBoard(each).rows.flat());
  return ownerOf(look, marks.find((mark, at) => mark !== was[at] && ownerOf(look, mark) !== null));
}

/** Returns what is drawn for the text of a cell. Text that stands for no piece is drawn as it is. */
function pieceOf(look, mark) {
  if (mark === ".") return null;
  return Object.hasOwn(look.pieces, mark) ? look.pieces[mark] : { classes: "mark neutral", text: mark, spoken: mark };
}

function drawPiece({ classes, text }) {
  const piece = element("span", classes, text);
  if (text.length > 2) piece.style.setProperty("--length", [...text].length);
  return piece;
}

/**
 * Fill `container` with a board. `look` comes from `look_of` in boards.py, and is null for text.
 *
 *   board, before              as `readBoard` takes them; what differs from `before` is marked
 *   mover, last                who made the last move and the cell where it ended, if they are known
 *   better, targets, selected  lists of cells
 *   arrows                     a list of paths, each a list of cells
 *   isTurned                   shows the board from its other side; cells keep their rows and columns
 *   onCell(row, column)        makes the cells answer to a click, the arrow keys and Enter
 */
function drawBoard(container, look, frame) {
  if (!look) return container.replaceChildren(element("pre", "board-text", frame.board));
  const { rows, subBoards, check } = readBoard(frame.board);
  const width = rows[0].length;
  const grid = drawCells(look, frame, rows, check);
  if (subBoards.length) grid.append(drawSubBoards(look, subBoards));
  // On a board of pits, the lower row stands one place to the right of the upper.
  const shift = look.style === "pits" ? 1 : 0;
  const paths = (frame.arrows ?? []).map((path) => path.map(([row, column]) => [row, column + shift * row]));
  if (paths.length) grid.append(drawArrows(paths, rows.length, width + shift));

  const board = element("div", `board look-${look.style}`);
  board.classList.toggle("on-lines", look.has_lines);
  board.classList.toggle("own-pieces", Boolean(look.marks));
  // Where nearly every cell is a legal move, as in gomoku, a dot on each would only hide the board.
  board.classList.toggle("mostly-open", Boolean(look.marks) && new Set(frame.targets?.map(String)).size > MOST_TARGETS);
  board.classList.toggle("turned", Boolean(frame.isTurned));
  board.classList.toggle("long", width > MOST_COLUMNS_THAT_FIT);
  board.style.setProperty("--rows", rows.length);
  board.style.setProperty("--columns", width + shift);
  for (const [name, labels] of [["files", look.column_labels], ["ranks", look.row_labels]]) {
    const edge = board.appendChild(element("div", name));
    edge.ariaHidden = "true";
    edge.append(...(frame.isTurned ? labels.toReversed() : labels).map((label) => element("span", "", label)));
  }
  board.append(grid);

  const cells = [...grid.querySelectorAll(".cell")];
  const cursor = cells[container.dataset.cursor ?? 0] ?? cells[0];
  const hadFocus = container.contains(document.activeElement);
  if (frame.onCell) listenToCells(container, grid, cells, width, frame);
  if (frame.onCell || hadFocus) cursor.tabIndex = 0;
  container.replaceChildren(board);
  if (hadFocus) cursor.focus({ preventScroll: true });
}

function drawCells(look, frame, rows, check) {
  const before = readBoard(frame.before ?? frame.board).rows;
  const mover = frame.mover ?? moverBetween(look, frame.before ?? frame.board, frame.board);
  const grid = element("div", "cells");
  grid.role = frame.onCell ? "grid" : "table";
  grid.ariaLabel = "Board";
  rows.forEach((marks, row) => {
    const rank = grid.appendChild(element("div", "rank"));
    rank.role = "row";
    marks.forEach((mark, column) => {
      const isDark = (row + column) % 2;
      const isIn = (cells) => cells?.some(([r, c]) => r === row && c === column);
      const states = [
        ...changesOf(look, before[row]?.[column] ?? ".", mark, mover),
        look.style === "pits" && frame.last && isIn([frame.last]) && "sown",
        check && isIn([check]) && "check",
        isIn(frame.better) && "better",
        isIn(frame.targets) && "target",
        isIn(frame.selected) && "selected",
      ].filter(Boolean);
      const cell = rank.appendChild(element("div", ["cell", isDark ? "dark" : "light", ...states].join(" ")));
      const label = look.cell_labels[`${row},${column}`];
      const isStore = look.style === "pits" && column === (row ? marks.length - 1 : 0);
      const name = label ?? (isStore ? "store" : nameOf(look, row, column));
      const piece = pieceOf(look, mark);
      cell.classList.toggle("store", isStore);
      if (look.style === "pits") cell.append(...drawSeeds(Number(mark)));
      if (label) cell.append(element("small", "", label));
      if (piece) cell.append(drawPiece(piece));
      cell.dataset.mark = mark;
      cell.role = frame.onCell ? "gridcell" : "cell";
      cell.ariaLabel = [name, piece?.spoken ?? "empty", ...states].filter(Boolean).join(", ");
    });
  });
  return grid;
}

/** Returns a cell's name, such as "c3", or "2 0" where rows and columns are both numbered. */
function nameOf(look, row, column) {
  const [file, rank] = [look.column_labels[column] ?? "", look.row_labels[row] ?? ""];
  return /^\d/.test(file) ? `${rank} ${file}`.trim() : file + rank;
}

function changesOf(look, was, mark, mover) {
  if (mark === was) return [];
  const [loser, owner] = [ownerOf(look, was), ownerOf(look, mark)];
  if (loser === null) return [mark === "." ? "left" : "changed"];
  if (owner === null) return [loser === mover ? "left" : "captured"];
  return look.flips ? ["flipped"] : ["changed", "captured"];
}

/** Returns the seeds of a pit, which lie in a ring round its number. */
function drawSeeds(count) {
  const shown = Math.min(count, MOST_SEEDS);
  return Array.from({ length: shown }, (_, at) => {
    const seed = element("i", "seed");
    seed.style.setProperty("--turn", `${at / shown}turn`);
    return seed;
  });
}

/** Returns a layer that frames each sub-board, and shows who has won it or that it may be played in. */
function drawSubBoards(look, map) {
  const layer = element("div", "sub-boards");
  layer.style.setProperty("--across", map[0].length);
  layer.style.setProperty("--down", map.length);
  const won = [];
  map.flat().forEach((mark, at) => {
    const winner = "12".includes(mark) && pieceOf(look, look.marks[mark - 1] || mark);
    const frame = layer.appendChild(element("div", winner ? "won" : mark === "*" ? "open" : ""));
    if (!winner) return;
    frame.append(drawPiece(winner));
    won.push(`${winner.spoken} has won board ${at + 1}`);
  });
  layer.role = "img";
  layer.ariaLabel = won.join(", ") || "No board is won";
  return layer;
}

/** Returns a small picture of a player's piece, to stand beside a name. */
function drawToken(look, seat) {
  const token = element("i", `token seat-${seat} of-${look?.style ?? "text"}`);
  if (look?.marks?.[seat]) token.style.background = pieceOf(look, look.marks[seat]).colour;
  return token;
}

function drawArrows(paths, rows, columns) {
  const svg = svgElement("svg", { class: "arrows", viewBox: `-.5 -.5 ${columns} ${rows}`, "aria-hidden": true });
  for (const path of paths) {
    const points = path.map(([row, column]) => [column, row]);
    const [[fromX, fromY], [x, y]] = points.slice(-2);
    const angle = Math.atan2(y - fromY, x - fromX);
    const barb = (turn) => [x - 0.3 * Math.cos(angle + turn), y - 0.3 * Math.sin(angle + turn)];
    svg.append(svgElement("polyline", { points: [...points, barb(0.6), [x, y], barb(-0.6)].join(" ") }));
  }
  return svg;
}

/** Lets clicks and keys choose cells. Tab stops at one cell, which the container remembers. */
function listenToCells(container, grid, cells, width, { onCell, isTurned }) {
  const visit = (at) => {
    cells.forEach((cell, index) => (cell.tabIndex = index === at ? 0 : -1));
    container.dataset.cursor = at;
    cells[at].focus();
  };
  cells.forEach((cell, at) => {
    const [row, column] = [Math.floor(at / width), at % width];
    cell.onclick = () => {
      visit(at);
      onCell(row, column);
    };
    cell.onkeydown = (event) => {
      const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
      if (event.altKey || event.metaKey || !(step || event.key === "Enter" || event.key === " ")) return;
      event.preventDefault();
      if (!step) return cell.click();
      const [down, across] = step.map((each) => (isTurned ? -each : each));
      const next = grid.children[row + down]?.querySelectorAll(".cell")[column + across];
      if (next) visit(cells.indexOf(next));
    };
  });
}
