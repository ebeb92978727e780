// The replay of one game of a run. Solving its positions may take a while, so their values come later.
"use strict";

const game = app.data("game");
const { look, to_move: toMoveAtEnd, ...setup } = app.data("setup");
const replay = new Replay(document.getElementById("replay"), look, (ply) => {
  rewriteAddress(`?ply=${ply}`);
  const player = game.movers[ply] ?? toMoveAtEnd;
  app.linkTo({ ...setup, position: game.moves.slice(0, ply).join(" ") }, player);
});
replay.open(game, Number.parseInt(new URLSearchParams(location.search).get("ply")));

const judging = document.getElementById("judging");
judging.textContent = "Solving each position…";
app.ask(`/api/games/${game.id}/truth`, {}).then(
  ({ remark, ...truth }) => {
    replay.update(Object.assign(game, truth));
    judging.textContent = remark;
  },
  (error) => {
    judging.textContent = "";
    app.complain(`The true values could not be found. ${error.message}`);
  },
);
