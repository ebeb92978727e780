// A board to click on. The rules stay on the server, which lists the legal moves and their cells.
// With no `seat`, the person moves for both sides and the agent only gives its opinion.
"use strict";

const { game, agent, seat, look, position: first } = app.data("setup");
const part = (id) => document.getElementById(id);
const thoughts = new Map(); // The agent's opinions, by the moves that led to each position.
let now = first;
let clicked = []; // The cells clicked so far, in a move that takes several clicks.
let advised = [];
let waiting = new AbortController();
let shown = null; // The opinion that the panel shows, with its ply and its verb.
let scoring = new AbortController();
let isSending = false; // Until the server confirms a move, the board is out of date.

const place = (moves = now.moves) => ({ game, start: now.start, position: moves.join(" ") });
const isMine = () => !now.end && (seat === null || now.player === seat);
const sameCell = (one, other) => String(one) === String(other);
const continuing = (cells) => now.legal.filter((each) => cells.every((cell, at) => sameCell(cell, each.cells[at])));
const finishing = () => continuing(clicked).filter((each) => each.cells.length === clicked.length);

/** Starts a new task, and gives up any request to the server that is still waiting. */
async function attempt(action) {
  waiting.abort();
  const { signal } = (waiting = new AbortController());
  app.complain();
  try {
    await action(signal);
  } catch (error) {
    if (signal.aborted) return;
    app.complain(error.message);
    part("status").textContent = status();
    part("retry").hidden = Boolean(now.end) || now.player === seat;
  }
}

/** Returns an agent's opinion. It keeps the question, so that the scores can be asked for later. */
async function think(question, signal) {
  return { ...(await app.ask("/api/think", question, signal)), question };
}

async function arrive(position, signal) {
  [now, clicked, advised] = [position, [], []];
  rewriteAddress(app.address(location.pathname, { ...place(), agent, seat: seat ? "second" : "" }));
  draw();
  recallThought();
  if (seat === null) showInForm();
  if (now.end || now.player === seat) return;
  part("status").textContent = `${status()} ${agent} is thinking…`;
  const thought = await think({ ...place(), agent }, signal);
  thoughts.set(now.moves.join(" "), thought);
  showThought(thought, now.moves.length, seat === null ? "would play" : "played");
  if (seat === null) return advise(thought);
  await arrive(await app.ask("/api/position", { ...place(), move: thought.move }, signal), signal);
}

/** Shows the agent's opinion of the game as it now stands, and not of moves that were taken back. */
function recallThought() {
  const ply = seat === null ? -1 : now.movers.findLastIndex((mover) => mover !== seat);
  const thought = ply >= 0 && thoughts.get(now.moves.slice(0, ply).join(" "));
  if (thought) return showThought(thought, ply, "played");
  scoring.abort();
  shown = null;
  part("thinker").textContent = "What the agent thinks";
  part("thought").replaceChildren(element("p", "note", now.end ? "The game is over." : "Nothing yet."));
}

/** Keeps the position in the form, so that another agent can be asked about it. */
function showInForm() {
  const { start, position } = part("setup-form").elements;
  position.value = position.defaultValue = now.moves.join(" ") || now.start;
  start.value = start.defaultValue = now.moves.length ? now.start : "";
  start.parentElement.hidden = !start.value;
}

function play(move) {
  if (isSending) return;
  if (!isMine()) return app.complain(now.end ? "The game is over." : "It is not your turn.");
  isSending = true;
  attempt(async (signal) => {
    const next = await app.ask("/api/position", { ...place(), move }, signal).finally(() => (isSending = false));
    await arrive(next, signal);
  });
}

function goBack(plies) {
  attempt(async (signal) => arrive(await app.ask("/api/position", place(now.moves.slice(0, plies)), signal), signal));
}

const lastMoveOfMine = () => now.movers.findLastIndex((mover) => seat === null || mover === seat);

function advise(thought) {
  advised = now.legal.find((each) => each.move === thought.move).cells;
  draw();
}

function click(row, column) {
  const cell = [row, column];
  // A cell at which no legal move starts may still stand for one, or for an illegal one that the server explains.
  const standsForMove = cell in now.move_at && !clicked.length && !continuing([cell]).length;
  if (!isMine() || standsForMove) return play(now.move_at[cell]);
  // A click that does not continue the move may start another, or jump to the move's last cell.
  const ending = continuing(clicked).filter((each) => clicked.length && sameCell(each.cells.at(-1), cell));
  const carriesOn = continuing([...clicked, cell]).length > 0;
  if (!carriesOn && ending.length === 1) return play(ending[0].move);
  const wasChosen = sameCell(clicked.at(-1), cell);
  clicked = carriesOn ? [...clicked, cell] : !wasChosen && continuing([cell]).length ? [cell] : [];
  const moves = continuing(clicked);
  if (clicked.length && moves.length === 1 && moves[0].cells.length === clicked.length) return play(moves[0].move);
  app.complain(clicked.length || wasChosen ? "" : "No legal move goes that way. Choose one of the marked cells.");
  draw();
}

function status() {
  if (clicked.length && finishing().length) {
    const goesOn = continuing(clicked).length > finishing().length;
    return goesOn ? "Choose a move below, or a marked cell to go on." : "Choose a move below.";
  }
  if (!now.end) return now.player === seat ? `Your move, as ${now.sides[seat]}.` : `${now.sides[now.player]} to move.`;
  const { winner, cause } = now.end;
  const won = seat === null ? `${now.sides[winner]} wins` : winner === seat ? "You win" : "You lose";
  return `${winner === null ? "A draw" : won}: ${cause}. ${now.score}`.trim();
}

function button(text, onclick) {
  return Object.assign(element("button", "", text), { onclick });
}

function draw() {
  const open = isMine() ? continuing(clicked) : [];
  const targets = open.map((each) => each.cells[clicked.length]).filter(Boolean);
  drawBoard(part("board"), look, { ...now, mover: now.movers.at(-1), targets, selected: clicked, better: advised, onCell: click });
  // A move that clicks cannot pick out gets a button: a pass, a promotion, or any move with no board.
  const complete = isMine() ? finishing() : [];
  // While there are no such buttons, the focus waits on the status line.
  const hadFocus = document.activeElement.matches("#choices button, #status");
  part("choices").replaceChildren(...complete.map(({ move }) => button(move, () => play(move))));
  if (hadFocus) (part("choices").firstChild ?? part("status")).focus({ preventScroll: true });
  part("status").textContent = status();
  // The sides of a game with its own pieces have no names that tell whose piece is whose.
  if (!now.end && look?.marks?.[now.player]) part("status").prepend(drawToken(look, now.player));
  part("undo").disabled = lastMoveOfMine() < 0;
  part("hint").disabled = !isMine();
  part("retry").hidden = true;
  part("moves").replaceChildren(...now.moves.map(listedMove));
  part("moves").scrollTop = part("moves").scrollHeight;
  app.linkTo(place(), now.end ? null : now.player, agent);
}

function listedMove(move, ply) {
  const item = element("li", "");
  const thought = seat === null ? null : thoughts.get(now.moves.slice(0, ply).join(" "));
  if (seat === null) item.append(button(move, () => goBack(ply + 1)));
  else item.append(thought ? button(move, () => showThought(thought, ply, "played")) : move);
  return item;
}

/** Shows an opinion at once. The scores of the other moves take far longer, and follow. */
async function showThought(thought, ply, verb) {
  if (shown?.thought === thought) return;
  scoring.abort();
  const { signal } = (scoring = new AbortController());
  shown = { thought, ply, verb };
  drawThought("Scoring its other moves…");
  let note = "It gives no score for its other moves.";
  try {
    thought.scores ??= await app.ask("/api/scores", thought.question, signal);
  } catch (error) {
    note = `Its other moves were not scored. ${error.message}`;
  }
  if (!signal.aborted) drawThought(note);
}

/** Fills the panel with the opinion that is shown. The `note` stands in for scores that it lacks. */
function drawThought(note) {
  const { thought, ply, verb } = shown;
  const { move, score, depth, nodes, seconds, printed } = thought;
  const { rows = [], best = [], line = [] } = thought.scores ?? {};
  const figures = [
    depth !== null && `depth ${depth}`,
    nodes !== null && `${nodes.toLocaleString("en")} nodes`,
    timeText(seconds),
    score !== null && !rows.length && `score ${Number(score.toPrecision(7))}`,
  ];
  const parts = [element("p", "note", `Ply ${ply + 1}: ${figures.filter(Boolean).join(", ")}.`)];
  if (line.length > 1) parts.push(element("p", "note", `It expects ${line.join(" ")}.`));
  if (rows.length) {
    const table = element("table", "scores");
    table.createTHead().insertRow().append(...["Move", "Proved", "Score"].map((text) => element("th", "", text)));
    for (const row of rows) {
      const shown = table.appendChild(element("tr", best.includes(row[0]) ? "best" : ""));
      shown.append(...row.map((text) => element("td", "", text)));
    }
    parts.push(element("div", "scores-box"));
    parts.at(-1).append(table);
  } else parts.push(element("p", "note", note));
  if (printed) parts.push(element("pre", "", printed));
  part("thinker").textContent = `${thought.agent} ${verb} ${move}`;
  part("thought").replaceChildren(...parts);
}

part("undo").onclick = () => goBack(lastMoveOfMine());
part("retry").onclick = () => attempt((signal) => arrive(now, signal));
part("hint").onclick = () =>
  attempt(async (signal) => {
    part("status").textContent = "Looking for a hint…";
    const thought = await think(place(), signal);
    showThought({ ...thought, agent: "The hint" }, now.moves.length, "is");
    advise(thought);
  });
part("typed").onsubmit = (event) => {
  event.preventDefault();
  play(event.target.elements.move.value);
  event.target.reset();
};
document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const shortcut = { u: part("undo"), h: part("hint") }[key.toLowerCase()];
  if (shortcut && !shortcut.hidden && !(ctrlKey || metaKey || altKey || target.matches("input, select"))) shortcut.click();
});
attempt((signal) => arrive(first, signal));
