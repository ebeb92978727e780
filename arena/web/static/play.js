// A board to click on. The rules stay on the server, which lists the legal moves and their cells.
// With no `seat`, the person moves for both sides and the agent only gives its opinion.
"use strict";

/** One kind of request to the server. Starting it again gives up the one that is still waiting. */
class Task {
  #waiting = null;
  /** Why the last request failed, or "". It stays until the task is started or cancelled. */
  failure = "";

  get isWaiting() {
    return this.#waiting !== null;
  }

  cancel() {
    this.#waiting?.abort();
    [this.#waiting, this.failure] = [null, ""];
  }

  /** Calls `ask(signal)`, and hands its answer to `use`. The page is drawn before and after. */
  async start(ask, use) {
    this.cancel();
    const { signal } = (this.#waiting = new AbortController());
    draw();
    const answer = await ask(signal).catch((error) => {
      if (!signal.aborted) this.failure = error.message;
    });
    if (signal.aborted) return;
    this.#waiting = null;
    if (answer) use(answer);
    draw();
  }
}

const setup = app.data("setup");
const { game, agent, advice, seat, look } = setup;
const isAnalysing = seat === null;
const part = (id) => document.getElementById(id);
const panel = new ThoughtPanel(part("thinker"), part("thought"));
const thoughts = new Map(); // The agent's thoughts, by the moves that led to each position.
const moving = new Task(); // Fetches the position that the person has asked for.
const replying = new Task(); // Gets the agent's move in `latest`.
const advising = new Task(); // Gets a hint for `now`, or the agent's opinion of it.
let latest = setup.latest; // The position after the game's last move.
let now = setup.shown; // The position on the board: `latest`, or one on the way to it.
let wantedPly = 0; // The ply that `moving` is fetching, from which a quick second step counts.
let clicked = []; // The cells clicked so far, in a move that takes several clicks.
let advised = null; // The entry of `now.legal` that is marked as the one to play.
let isTurned = !isAnalysing && look?.bottom_player === 1 - seat;
let hasClickMoved = false;

const place = (moves) => ({ game, start: latest.start, position: moves.join(" ") });
const isLookingBack = () => now.moves.length < latest.moves.length;
const isMine = (position) => !position.end && (isAnalysing || position.player === seat);
const lastMoveOfMine = () => latest.movers.findLastIndex((mover) => isAnalysing || mover === seat);
const sameCell = (one, other) => String(one) === String(other);
const continuing = (cells) => now.legal.filter((each) => cells.every((cell, at) => sameCell(cell, each.cells[at])));
const finishing = () => continuing(clicked).filter((each) => each.cells.length === clicked.length);

// Asking the server.

function fetchPosition(moves, move, signal) {
  return app.ask("/api/position", move === null ? place(moves) : { ...place(moves), move }, signal);
}

/** Returns the agent's thought after `moves`, as thought.js takes it, or for a hint a strong agent's. */
async function think(moves, signal, { isHint = false } = {}) {
  const question = isHint ? place(moves) : { ...place(moves), agent };
  const work = isHint ? { doing: "Looking for a hint…" } : { doing: `${agent} is thinking…`, advice };
  const thought = { ...(await app.work("/api/think", question, signal, work)), question, ply: moves.length, advice: work.advice };
  if (!isHint) thoughts.set(moves.join(" "), thought);
  return thought;
}

/** Has the agent move, if it is its turn. The person may look at earlier moves meanwhile. */
function reply() {
  if (latest.end || isMine(latest)) return replying.cancel();
  const { moves } = latest;
  replying.start(
    async (signal) => fetchPosition(moves, (await think(moves, signal)).move, signal),
    (next) => {
      const isFollowing = !isLookingBack();
      latest = next;
      show(isFollowing ? next : now);
      reply();
    },
  );
}

/** Marks a good move on the board: a hint, or on the analysis board the agent's own choice. */
function advise() {
  const { moves } = now;
  const known = isAnalysing && thoughts.get(moves.join(" "));
  advising.start(
    async (signal) => known || think(moves, signal, { isHint: !isAnalysing }),
    (thought) => {
      advised = now.legal.find((each) => each.move === thought.move);
      panel.show(thought, `${isAnalysing ? `${thought.agent} would play` : "The hint is"} ${thought.move}`);
    },
  );
}

/** Fetches the position after the game's first `ply` moves, and then `move` unless that is null. */
function goTo(ply, move, use) {
  wantedPly = move === null ? ply : ply + 1;
  app.complain();
  moving.start((signal) => fetchPosition(latest.moves.slice(0, ply), move, signal), use);
}

// What the person does.

/** Puts a position of the game on the board. */
function show(position) {
  if (position !== now) {
    [now, clicked, advised] = [position, [], null];
    advising.cancel();
  }
  const ply = isLookingBack() ? String(now.moves.length) : "";
  rewriteAddress(app.address(location.pathname, { ...place(latest.moves), ply, agent, seat: seat ? "second" : "" }));
  showInForm(latest, ply);
  app.complain();
  recallThought();
  if (isAnalysing && !now.end) advise();
}

/** Shows what the agent thought of its last move before the position on the board. */
function recallThought() {
  const ply = isAnalysing ? -1 : now.movers.findLastIndex((mover) => mover !== seat);
  const thought = ply >= 0 && thoughts.get(now.moves.slice(0, ply).join(" "));
  if (thought) panel.show(thought, `${thought.agent} played ${thought.move}`);
  else panel.clear(now.end ? "The game is over." : "Nothing yet.");
}

/** Makes a position the game's last, and goes on from there. */
function playOnFrom(position) {
  latest = position;
  thoughts.delete(position.moves.join(" ")); // The agent's file may have been edited since.
  show(position);
  reply();
}

/** Shows the position after `ply` moves, and keeps the later ones. */
function visit(ply) {
  if (ply >= 0 && ply <= latest.moves.length) goTo(ply, null, show);
}

function step(plies) {
  visit((moving.isWaiting ? wantedPly : now.moves.length) + plies);
}

/** Plays a move in the position on the board, and calls `onAccepted` if it was legal. */
function play(move, onAccepted = () => {}) {
  if (moving.isWaiting) return; // The board is out of date.
  hasClickMoved = true;
  goTo(now.moves.length, move, (next) => {
    const isNextInGame = next.moves.every((each, ply) => each === latest.moves[ply]);
    onAccepted();
    if (isAnalysing && isNextInGame) show(next);
    else playOnFrom(next);
  });
}

function click(row, column) {
  if (!isMine(now) || moving.isWaiting) return; // The status line says whose turn it is.
  const cell = [row, column];
  // A cell at which no legal move starts may still stand for one, or for an illegal one that the server explains.
  if (cell in now.move_at && !clicked.length && !continuing([cell]).length) return play(now.move_at[cell]);
  // A click that does not continue the move may start another, or jump to the move's last cell.
  const ending = continuing(clicked).filter((each) => clicked.length && sameCell(each.cells.at(-1), cell));
  const carriesOn = continuing([...clicked, cell]).length > 0;
  if (!carriesOn && ending.length === 1) return play(ending[0].move);
  const wasChosen = sameCell(clicked.at(-1), cell);
  clicked = carriesOn ? [...clicked, cell] : !wasChosen && continuing([cell]).length ? [cell] : [];
  const moves = continuing(clicked);
  if (clicked.length && moves.length === 1 && moves[0].cells.length === clicked.length) return play(moves[0].move);
  moving.cancel();
  app.complain(clicked.length || wasChosen ? "" : "No legal move goes that way. Choose one of the marked cells.");
  draw();
  if (clicked.length) part("choices").scrollIntoView({ block: "nearest" });
}

/** Plays the move that was typed. The text stays until it is accepted. */
function playTyped(field) {
  const move = field.value;
  if (!isMine(now)) return app.complain(now.end ? "The game is over." : "It is not your turn yet.");
  play(move, () => {
    if (field.value === move) field.value = "";
  });
}

// Drawing.

function status() {
  const choices = clicked.length ? finishing() : [];
  if (choices.some((each) => each.piece)) return "Choose a piece below.";
  if (choices.length) {
    return continuing(clicked).length > choices.length ? "Choose a move below, or a marked cell to go on." : "Choose a move below.";
  }
  if (now.end) {
    const { winner, cause } = now.end;
    const won = isAnalysing ? `${now.sides[winner]} wins` : winner === seat ? "You win" : "You lose";
    return `${winner === null ? "A draw" : won}: ${cause}. ${now.score}`.trim();
  }
  return [
    isLookingBack() && `Ply ${now.moves.length} of ${latest.moves.length}.`,
    look && readBoard(now.board).check && "Check.",
    now.player === seat ? `Your move, as ${now.sides[seat]}.` : `${now.sides[now.player]} to move.`,
    (replying.isWaiting || advising.isWaiting) && "Thinking…",
  ].filter(Boolean).join(" ");
}

function button(text, onclick) {
  return Object.assign(element("button", "", text), { onclick });
}

function draw() {
  const open = isMine(now) ? continuing(clicked) : [];
  const better = advised?.cells ?? [];
  drawBoard(part("board"), look, {
    ...now,
    mover: now.movers.at(-1),
    targets: open.map((each) => each.cells[clicked.length]).filter(Boolean),
    selected: clicked,
    better,
    arrows: better.length > 1 ? [better] : [],
    isTurned,
    onCell: click,
  });
  drawChoices();
  drawMoves();
  part("status").textContent = status();
  // The sides of a game with its own pieces have no names that tell whose piece is whose.
  if (!now.end && look?.marks?.[now.player]) part("status").prepend(drawToken(look, now.player));
  if (moving.failure) app.complain(moving.failure);
  const failure = replying.failure || advising.failure;
  if (part("failure").textContent !== failure) part("failure").textContent = failure; // It may be selected, to copy.
  part("retry").hidden = !failure;
  part("back").ariaDisabled = !now.moves.length;
  part("forward").ariaDisabled = !isLookingBack();
  part("undo").disabled = lastMoveOfMine() < 0;
  part("hint").disabled = !isMine(now);
  part("replaces").hidden = !isLookingBack() || !isMine(now);
  app.linkTo(place(now.moves), now.end ? null : now.player, agent);
}

/** Gives a button to each move that clicks cannot pick out: a pass, a promotion, or any move with no board. */
function drawChoices() {
  const order = ({ piece }) => (piece ? look.piece_order.indexOf(piece) : -1);
  const choices = isMine(now) ? finishing().sort((one, other) => order(one) - order(other)) : [];
  // While there are no such buttons, the focus waits on the status line.
  const hadFocus = document.activeElement.matches("#choices button, #status");
  part("choices").replaceChildren(...choices.map(drawChoice));
  if (hadFocus) (part("choices").firstChild ?? part("status")).focus({ preventScroll: true });
}

function drawChoice(choice) {
  const piece = choice.piece && pieceOf(look, choice.piece);
  const made = button(piece ? piece.spoken : choice.move, () => play(choice.move));
  made.classList.toggle("primary", choice === advised);
  if (piece) {
    const picture = Object.assign(element("span", "lone-piece"), { ariaHidden: "true" });
    picture.append(drawPiece(piece));
    made.prepend(picture);
  }
  return made;
}

/** Lists the game's moves, and scrolls the list to the one on the board. */
function drawMoves() {
  const list = part("moves");
  const hadFocus = list.contains(document.activeElement);
  const buttons = latest.moves.map((move, at) => button(move, () => visit(at + 1)));
  list.replaceChildren();
  for (const each of buttons) list.appendChild(element("li")).append(each);
  const current = buttons[now.moves.length - 1];
  if (current) current.ariaCurrent = "step";
  list.scrollTop = (current?.offsetTop ?? 0) - list.clientHeight / 2;
  if (hadFocus) (current ?? buttons[0])?.focus({ preventScroll: true });
}

part("back").onclick = () => step(-1);
part("forward").onclick = () => step(1);
part("undo").onclick = () => goTo(lastMoveOfMine(), null, playOnFrom);
part("hint").onclick = advise;
part("retry").onclick = () => (replying.failure ? reply() : advise());
part("turn").onclick = () => {
  isTurned = !isTurned;
  draw();
};
part("typed").onsubmit = (event) => {
  event.preventDefault();
  playTyped(event.target.elements.move);
};
// When the first half of a double click has made a move, the second would land on another position.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail === 2 && hasClickMoved) event.stopPropagation();
    hasClickMoved = false;
  },
  { capture: true },
);
document.addEventListener("keydown", ({ key, target, defaultPrevented, ctrlKey, metaKey, altKey }) => {
  const shortcut = part({ u: "undo", h: "hint", arrowleft: "back", arrowright: "forward" }[key.toLowerCase()]);
  const isTaken = defaultPrevented || ctrlKey || metaKey || altKey || target.matches("input, select");
  if (shortcut && !shortcut.hidden && !isTaken) shortcut.click();
});
show(now);
reply();
draw();
