// The panel that shows what an agent thought of one position. Needs board.js and app.js.
//
// A `thought` is an answer from /api/think, with the `question` that was asked, the `ply` at which
// it was asked, and any `advice` on how to get a quicker answer.
"use strict";

class ThoughtPanel {
  #shown = null;
  #scoring = new AbortController();

  constructor(heading, body) {
    Object.assign(this, { heading, body });
  }

  /** Shows a `note` in place of a thought. */
  clear(note) {
    this.#scoring.abort();
    this.#shown = null;
    this.heading.textContent = "What the agent thinks";
    this.body.replaceChildren(element("p", "note", note));
  }

  /** Shows a thought at once. The scores of the other moves take far longer, and follow. */
  async show(thought, heading) {
    if (this.#shown === thought) return;
    this.#scoring.abort();
    const { signal } = (this.#scoring = new AbortController());
    const { question, move, seed, advice } = thought;
    const doing = "Scoring its other moves…";
    this.#shown = thought;
    this.heading.textContent = heading;
    this.#draw(doing);
    let note = "It gives no score for its other moves.";
    try {
      thought.scores ??= await app.work("/api/scores", { ...question, move, seed }, signal, { doing, advice });
    } catch (error) {
      note = `Its other moves were not scored. ${error.message}`;
    }
    if (!signal.aborted) this.#draw(note);
  }

  /** The `note` stands in for scores that the thought lacks. */
  #draw(note) {
    const { ply, score, depth, nodes, seconds, printed, scores } = this.#shown;
    const { rows = [], line = [] } = scores ?? {};
    const figures = [
      depth !== null && `depth ${depth}`,
      nodes !== null && `${nodes.toLocaleString("en")} nodes`,
      timeText(seconds),
      score !== null && !rows.length && `score ${scoreText(score, { maximumSignificantDigits: 7 })}`,
    ];
    const parts = [element("p", "note", `Ply ${ply + 1}: ${figures.filter(Boolean).join(", ")}.`)];
    if (line.length > 1) parts.push(element("p", "note", `It expects ${line.join(" ")}.`));
    parts.push(rows.length ? drawScores(scores) : element("p", "note", note));
    if (printed) parts.push(element("pre", "", printed));
    this.body.replaceChildren(...parts);
  }
}

function drawScores({ headings, rows, best }) {
  const box = element("div", "scores-box");
  const table = box.appendChild(element("table", "scores"));
  table.createTHead().insertRow().append(...headings.map((text) => element("th", "", text)));
  for (const row of rows) {
    const shown = table.appendChild(element("tr", best.includes(row[0]) ? "best" : ""));
    shown.append(...row.map((text) => element("td", "", text)));
  }
  return box;
}
