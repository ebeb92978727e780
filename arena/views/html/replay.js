// Stepping through one game. Needs board.js.
//
// A `ply` counts the moves that have been played, the opening's included: 0 is the start, and
// ply n shows boards[n], just after moves[n - 1]. A blunder's `ply` is that of the move itself.
//
// A game is what `replay_of` returns, and may also have:
//   values       for each board, its true value to the first player: 1, 0, -1 or null
//   blunders     [{ply, better, cells}], all proved; `cells` has `cells_of` for each move of `better`
//   explanation  why it was lost, with the `ply` to open at; or a `note` on why that is not known
//   reports      [{ply, player, numbers, text, is_cut}], what agents reported with their moves; a `ply`
//                after the last is a move that was forfeited
// A game from store format 1 has no `movers`, `figures` or `score`.
"use strict";

const MOST_ARROWS = 4;

/** Gathers all that is known of each move. A move's `score` and `value` are from its mover's side. */
function movesOf(game, look) {
  const count = (ply, player) => countPieces(look, game.boards[ply], player);
  let mover = 1;
  return game.moves.map((text, at) => {
    const ply = at + 1;
    mover = game.movers?.[at] ?? (look && (moverBetween(look, game.boards[at], game.boards[ply]) ?? 1 - mover));
    const [seconds = null, score = null, depth = null, nodes = null] = game.figures?.[at] ?? [];
    const value = game.values?.[ply] ?? null;
    return {
      ply, text, mover, seconds, score, depth, nodes,
      value: value === null ? "" : ["loss", "draw", "win"][1 + (mover ? -value : value)],
      isOpening: at < game.opening,
      isPass: text.toLowerCase() === "pass",
      captures: look && !look.flips ? Math.max(0, count(at, 1 - mover) - count(ply, 1 - mover)) : 0,
      blunder: game.blunders?.find((each) => each.ply === ply),
    };
  });
}

class Replay {
  /** `onPly(ply)` is called whenever a position is shown. */
  constructor(container, look, onPly = () => {}) {
    Object.assign(this, { container, look, onPly, game: null, ply: 0 });
    const part = (parent, tag, name) => parent.appendChild(element(tag, name));
    container.classList.add("replay");
    container.replaceChildren();
    const stage = part(container, "div", "replay-stage");
    const side = part(container, "div", "replay-side");
    this.players = part(stage, "div", "players");
    this.board = part(stage, "div", "replay-board");
    const controls = part(stage, "div", "controls screen-only");
    this.caption = part(stage, "p", "caption");
    this.caption.ariaLive = "polite";
    this.outcome = part(side, "p", "outcome");
    this.explanation = part(side, "p", "explanation error");
    this.list = part(side, "div", "moves");
    this.chart = part(side, "div", "score-chart");
    this.reports = part(side, "div", "reports");

    this.buttons = [["Start", "«", -Infinity], ["Back", "‹", -1], ["Forward", "›", 1], ["End", "»", Infinity]].map(
      ([label, sign, step]) => {
        const button = Object.assign(element("button", "", sign), { type: "button", ariaLabel: label, title: label });
        button.onclick = () => this.show(this.ply + step);
        return button;
      },
    );
    this.counter = element("span", "ply");
    controls.append(...this.buttons.toSpliced(2, 0, this.counter));
    document.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Shows a game. Without a `ply`, a lost game opens at the move that lost it, and any other at its end. */
  open(game, ply) {
    this.game = game;
    this.moves = movesOf(game, this.look);
    this.outcome.replaceChildren(element("b", "", game.outcome), element("span", "score", game.score ?? ""));
    this.explanation.textContent = game.explanation ?? game.note ?? "";
    this.#listMoves();
    this.#drawChart();
    this.show(Number.isInteger(ply) ? ply : (game.ply ?? (game.explanation ? game.opening : game.moves.length)));
  }

  /** Shows what has become known of the game that is open. Without a `ply`, the position stays. */
  update(game, ply = this.ply) {
    const hadFocus = this.list.contains(document.activeElement);
    this.open(game, ply);
    if (hadFocus) this.list.querySelector('[tabindex="0"]').focus({ preventScroll: true });
  }

  show(wanted) {
    const { boards, moves } = this.game;
    const ply = (this.ply = Math.max(0, Math.min(wanted, moves.length)));
    const move = this.moves[ply - 1];
    const paths = move?.blunder?.cells ?? [];
    drawBoard(this.board, this.look, {
      board: boards[ply],
      before: boards[Math.max(ply - 1, 0)],
      mover: move?.mover,
      last: this.game.last_cells?.[ply],
      better: paths.filter((path) => path.length === 1).flat(),
      arrows: paths.filter((path) => path.length > 1).slice(0, MOST_ARROWS),
    });
    this.counter.textContent = `${ply} of ${moves.length}`;
    this.buttons.forEach((button, at) => (button.ariaDisabled = ply === (at < 2 ? 0 : moves.length)));
    this.cursor?.setAttribute("transform", `translate(${ply})`);
    this.#namePlayers();
    this.#describe(move);
    this.#showReports();
    this.#follow();
    this.onPly(ply);
  }

  #onKey(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    const isTaken = event.defaultPrevented || event.altKey || event.metaKey || event.target.matches("input, textarea");
    if (!step || isTaken || !this.game || !this.container.getClientRects().length) return;
    event.preventDefault();
    this.show(this.ply + step);
  }

  #token(seat) {
    const token = drawToken(this.look, seat);
    token.title = this.game.sides[seat];
    return token;
  }

  #namePlayers() {
    const { names, sides, boards } = this.game;
    this.players.replaceChildren(
      ...names.map((name, seat) => {
        const taken = this.moves.slice(0, this.ply).reduce((sum, m) => sum + (m.mover === seat ? m.captures : 0), 0);
        const discs = this.look?.flips && countPieces(this.look, boards[this.ply], seat);
        const facts = [sides[seat], this.look?.flips && `discs: ${discs}`, taken && `captured: ${taken}`];
        const player = element("div", "player");
        player.append(this.#token(seat), element("b", "", name), element("small", "", facts.filter(Boolean).join(" · ")));
        return player;
      }),
    );
  }

  #describe(move) {
    if (!move) return this.caption.replaceChildren("The start.");
    const who = this.game.sides[move.mover] ?? `Ply ${move.ply}:`;
    const did = move.isPass ? "passed" : `played ${move.text}${move.captures ? `, capturing ${move.captures}` : ""}`;
    const facts = [
      move.isOpening && "part of the opening",
      move.score !== null && `score ${scoreText(move.score)}`,
      move.depth !== null && `depth ${move.depth}`,
      move.nodes !== null && `nodes ${move.nodes.toLocaleString("en")}`,
      timeText(move.seconds),
      move.value && `truly a ${move.value}`,
    ];
    const better = move.blunder?.better ?? [];
    this.caption.replaceChildren(
      `${who} ${did}. `,
      element("b", "better-moves", better.length ? `Better: ${better.slice(0, 8).join(", ")}${better.length > 8 ? "…" : ""}` : ""),
      element("small", "", facts.filter(Boolean).join(" · ")),
    );
  }

  /** Shows what was reported with the current move, and at the end, with a move that was forfeited. */
  #showReports() {
    const { reports = [], moves, names } = this.game;
    const isShown = ({ ply }) => ply === this.ply || (this.ply === moves.length && ply > moves.length);
    this.reports.replaceChildren(
      ...reports.filter(isShown).map(({ ply, player, numbers, text, is_cut: isCut }) => {
        const about = ply > moves.length ? "on the move that it forfeited" : `on playing ${moves[ply - 1]}`;
        const heading = element("p");
        heading.append(element("b", "", names[player]), `, ${about}`, element("small", "", numbers.join(" · ")));
        const report = element("div", "report");
        report.append(heading);
        // An agent may say anything, so its words are only ever put on the page as text.
        if (text) report.append(Object.assign(element("pre", "reply", text), { tabIndex: 0 }));
        if (isCut) report.append(element("p", "note", "Shortened to fit this report. arena serve shows all of it."));
        return report;
      }),
    );
  }

  #listMoves() {
    const columns = [
      ["score", (move) => scoreText(move.score)],
      ["true value", (move) => move.value],
      ["time", (move) => timeText(move.seconds)],
    ].filter(([, text]) => this.moves.some(text));
    const table = element("table");
    table.createTHead().insertRow().append(
      element("th", "number", "ply"),
      element("th", "", "move"),
      ...columns.map(([title]) => element("th", "number", title)),
    );
    const body = table.createTBody();
    this.rows = this.moves.map((move) => {
      const row = body.insertRow();
      row.classList.toggle("blunder", !!move.blunder);
      row.onclick = () => this.show(move.ply);
      const cell = element("td");
      if (move.mover !== null) cell.append(this.#token(move.mover));
      cell.append(Object.assign(element("button", move.isPass ? "pass" : "", move.text), { type: "button" }));
      if (move.captures) cell.append(element("span", "tag captures", `takes ${move.captures}`));
      if (move.blunder) cell.append(element("span", "tag bad", "blunder"));
      if (move.isOpening) cell.append(element("span", "tag", "opening"));
      row.append(element("td", "number", move.ply), cell, ...columns.map(([, text]) => element("td", "number", text(move))));
      return row;
    });
    this.list.replaceChildren(table);
  }

  /** Scrolls the list to the current move. Only the list moves, since the board must stay where it is on a phone. */
  #follow() {
    const hadFocus = this.list.contains(document.activeElement);
    const stop = this.rows[Math.max(this.ply - 1, 0)];
    this.rows.forEach((row, at) => {
      row.ariaCurrent = at + 1 === this.ply ? "step" : null;
      row.querySelector("button").tabIndex = row === stop ? 0 : -1;
    });
    if (!stop) return;
    this.list.scrollTop = stop.offsetTop - (this.list.clientHeight - stop.offsetHeight) / 2;
    if (hadFocus) stop.querySelector("button").focus({ preventScroll: true });
  }

  /** Charts the scores. One unit across is a ply, up is good for the first player, and ±1 is a proven result. */
  #drawChart() {
    const { sides, moves, values } = this.game;
    const svg = svgElement("svg", {
      viewBox: `-.5 -1.1 ${moves.length + 1} 2.2`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": "Scores along the game",
    });
    const legend = element("p", "note");
    const addKey = (kind, text) => legend.append(element("span", `chart-key ${kind}`, text));
    (values ?? []).forEach((value, ply) => {
      if (value === null) return;
      const [y, height] = value ? [value > 0 ? -1 : 0, 1] : [-0.08, 0.16];
      svg.append(svgElement("rect", { class: "truth", x: ply - 0.5, width: 1, y, height }));
    });
    svg.append(svgElement("path", { class: "level", d: `M-.5 0H${moves.length + 0.5}` }));
    for (const seat of [0, 1]) {
      const scored = this.moves.filter((move) => move.mover === seat && move.score !== null);
      if (!scored.length) continue;
      // Two agents' scores share no unit, so each is drawn against its own largest guess.
      const largest = Math.max(1e-9, ...scored.map(({ score }) => Math.abs(score)).filter((size) => size <= PROVEN_SCORE));
      const height = (score) => (Math.abs(score) > PROVEN_SCORE ? Math.sign(score) : (0.75 * score) / largest);
      const points = scored.map(({ ply, score }) => [ply, seat ? height(score) : -height(score)]);
      svg.append(svgElement("polyline", { class: `seat-${seat}`, points: [points[0], ...points].join(" ") }));
      addKey(`seat-${seat}`, `${sides[seat]}'s score`);
    }
    if (svg.querySelector(".truth")) addKey("truth", "true value");
    this.chart.hidden = !legend.children.length;
    legend.append(`Up is good for ${sides[0]}. Each score has its own scale.`);
    this.cursor = svg.appendChild(svgElement("path", { class: "cursor", d: "M0 -1.1V1.1" }));
    svg.onclick = ({ clientX }) => {
      const { left, width } = svg.getBoundingClientRect();
      this.show(Math.floor(((clientX - left) / width) * (moves.length + 1)));
    };
    this.chart.replaceChildren(svg, legend);
  }
}
