// The screen that steps through a search: its controls, its address and its form.
"use strict";

(() => {
  const byId = (id) => document.getElementById(id);
  const PLAY_MILLISECONDS = 800;

  /** Resets the form when another game is chosen, as that has other positions and heuristics. */
  function watchForm(form, heuristics) {
    const { game, start, position, depth, heuristic } = form.elements;
    game.oninput = () => {
      for (const field of [start, position, depth]) if (field) field.value = "";
      const names = Object.hasOwn(heuristics, game.value) ? heuristics[game.value] : [];
      heuristic.replaceChildren(...(names.length ? names.map((name) => new Option(name)) : [new Option("the default", "")]));
    };
  }

  function stepThrough(record) {
    const { steps } = record;
    const last = steps.length - 1;
    const cuts = steps.flatMap((step, index) => (step.kind === "cut" ? [index] : []));
    const tree = new SearchTree(record, byId("canvas"), go);
    const within = (step) => Math.max(0, Math.min(last, step));
    let at = within(parseInt(new URLSearchParams(location.search).get("step"), 10) || 0);
    let player = null;

    function show() {
      const step = steps[at];
      const node = tree.nodes[step.node];
      const visited = tree.nodes.findLastIndex((each) => each.steps[0] <= at) + 1;
      tree.draw(at);
      drawBoard(byId("board"), record.look, { board: node.board, before: node.parent?.board });
      const texts = {
        words: step.words,
        alpha: step.alpha,
        beta: step.beta,
        line: node.parent ? `After ${tree.path.slice(1).map((each) => each.move).join(" ")}` : "At the root",
        progress: `${at.toLocaleString("en")} / ${last.toLocaleString("en")}`,
        visited: visited.toLocaleString("en"),
        cuts: cuts.filter((cut) => cut <= at).length.toLocaleString("en"),
      };
      for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
      byId("words").dataset.kind = step.kind;
      byId("slider").value = at;
      byId("share")?.setAttribute("value", visited);
      const spent = { first: !at, back: !at, forward: at === last, last: at === last, "next-cut": !(cuts.at(-1) > at) };
      for (const [id, isSpent] of Object.entries(spent)) byId(id).ariaDisabled = isSpent;
    }

    function moveTo(step) {
      at = within(step);
      show();
      const address = new URL(location);
      address.searchParams.set("step", at);
      rewriteAddress(address);
    }

    function go(step) {
      pause();
      moveTo(step);
    }

    function pause() {
      clearInterval(player);
      player = null;
      byId("auto").textContent = "Play";
    }

    function play() {
      if (at === last) moveTo(0);
      player = setInterval(() => (at + 1 < last ? moveTo : go)(at + 1), PLAY_MILLISECONDS);
      byId("auto").textContent = "Pause";
    }

    const actions = {
      first: () => go(0),
      back: () => go(at - 1),
      forward: () => go(at + 1),
      last: () => go(last),
      "next-cut": () => go(cuts.find((cut) => cut > at) ?? at),
      auto: () => (player ? pause() : play()),
    };
    const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last", c: "next-cut", p: "auto" };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    byId("canvas").onpointerdown = pause; // The next step would redraw the node under the pointer.
    byId("slider").oninput = (event) => go(Number(event.target.value));
    document.addEventListener("keydown", (event) => {
      const action = actions[keys[event.key] ?? keys[event.key.toLowerCase()]];
      if (!action || event.altKey || event.ctrlKey || event.metaKey || event.target.closest("form")) return;
      event.preventDefault();
      action();
    });
    addEventListener("resize", show);
    show();
  }

  async function search(question) {
    const work = { doing: "Searching…", advice: "A smaller depth, or a later position, is quicker." };
    let isFormEdited = false;
    byId("choose").addEventListener("input", () => (isFormEdited = true));
    const { record, html } = await app.work("/api/search", question, null, work);
    const { depth, heuristic } = byId("choose").elements;
    // The form shows what the server chose, unless the reader has begun another search in it.
    if (!isFormEdited) [depth.value, heuristic.value] = [record.depth, record.heuristic];
    byId("found").innerHTML = html;
    stepThrough(record);
  }

  watchForm(byId("choose"), app.data("heuristics"));
  if (byId("question")) search(app.data("question")).catch((error) => app.complain(error.message));
})();
