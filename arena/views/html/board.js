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

/** Returns whose piece `mark` is: 0 for the first player, 1 for the second, and null for nobody. */
function ownerOf(look, mark) {
  return mark in look.pieces ? Number(!look.first.includes(mark)) : null;
}

/** Returns the player who moved between two boards, or null if no piece arrived anywhere. */
function moverBetween(look, before, board) {
  return ownerOf(look, [...board].find((mark, at) => mark !== before[at] && mark !== "."));
}

/**
 * Fill `container` with a board. `look` comes from `look_of` in boards.py, and is null for text.
 *
 *   board, before              rows joined by newlines; what differs from `before` is marked
 *   better, targets, selected  lists of cells
 *   arrows                     a list of paths, each a list of cells
 *   onCell(row, column)        makes the cells answer to a click, the arrow keys and Enter
 */
function drawBoard(container, look, frame) {
  if (!look) return container.replaceChildren(element("pre", "board-text", frame.board));
  const rows = frame.board.split("\n");
  const width = rows[0].length;
  const grid = drawCells(look, frame);
  if (frame.arrows?.length) grid.append(drawArrows(frame.arrows, rows.length, width));

  const board = element("div", `board look-${look.style}`);
  board.style.setProperty("--rows", rows.length);
  board.style.setProperty("--columns", width);
  for (const [name, labels] of [["files", look.column_labels], ["ranks", look.row_labels]]) {
    const edge = board.appendChild(element("div", name));
    edge.ariaHidden = "true";
    edge.append(...labels.map((label) => element("span", "", label)));
  }
  board.append(grid);

  const cells = [...grid.querySelectorAll(".cell")];
  const cursor = cells[container.dataset.cursor ?? 0] ?? cells[0];
  const hadFocus = container.contains(document.activeElement);
  if (frame.onCell) listenToCells(container, grid, cells, width, frame.onCell);
  if (frame.onCell || hadFocus) cursor.tabIndex = 0;
  container.replaceChildren(board);
  if (hadFocus) cursor.focus({ preventScroll: true });
}

function drawCells(look, frame) {
  const before = (frame.before ?? frame.board).split("\n");
  const mover = moverBetween(look, frame.before ?? frame.board, frame.board);
  const grid = element("div", "cells");
  grid.role = frame.onCell ? "grid" : "table";
  grid.ariaLabel = "Board";
  frame.board.split("\n").forEach((marks, row) => {
    const rank = grid.appendChild(element("div", "rank"));
    rank.role = "row";
    [...marks].forEach((mark, column) => {
      const isDark = (row + column) % 2;
      const isIn = (cells) => cells?.some(([r, c]) => r === row && c === column);
      const states = [
        ...changesOf(look, before[row][column], mark, mover),
        isIn(frame.better) && "better",
        isIn(frame.targets) && "target",
        isIn(frame.selected) && "selected",
      ].filter(Boolean);
      const cell = rank.appendChild(element("div", ["cell", isDark ? "dark" : "light", ...states].join(" ")));
      const label = look.cell_labels[`${row},${column}`];
      const name = label ?? `${look.column_labels[column] ?? ""}${look.row_labels[row] ?? ""}`;
      const piece = look.pieces[mark];
      if (label) cell.append(element("small", "", label));
      if (piece) cell.append(element("span", piece.classes, piece.text));
      cell.dataset.mark = mark;
      cell.role = frame.onCell ? "gridcell" : "cell";
      cell.ariaLabel = [name, piece?.spoken ?? "empty", ...states].filter(Boolean).join(", ");
    });
  });
  return grid;
}

function changesOf(look, was, mark, mover) {
  if (mark === was) return [];
  if (was === ".") return ["changed"];
  if (mark === ".") return [ownerOf(look, was) === mover ? "left" : "captured"];
  return look.flips ? ["flipped"] : ["changed", "captured"];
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
function listenToCells(container, grid, cells, width, onCell) {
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
      const next = grid.children[row + step[0]]?.querySelectorAll(".cell")[column + step[1]];
      if (next) visit(cells.indexOf(next));
    };
  });
}
