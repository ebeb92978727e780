// The replay of one game of a run. Solving its positions may take a while, so their values come later.
"use strict";

const game = app.data("game");
const { look, to_move: toMoveAtEnd, ...setup } = app.data("setup");
const asked = new URLSearchParams(location.search);
const [permalink, copied, judging] = ["permalink", "copied", "judging"].map((id) => document.getElementById(id));

// Until the address or the reader chooses a move, the server may: the one that lost the game, or a blunder.
let isPlyChosen = asked.has("ply");
let isOpen = false;

const replay = new Replay(document.getElementById("replay"), look, (ply) => {
  const address = app.address(`/games/${game.id}`, { blunder: asked.get("blunder"), ply: String(ply) });
  permalink.href = address;
  copied.textContent = "";
  isPlyChosen ||= isOpen;
  if (isPlyChosen) rewriteAddress(address);
  const player = game.movers[ply] ?? toMoveAtEnd;
  app.linkTo({ ...setup, position: game.moves.slice(0, ply).join(" ") }, player);
});
replay.open(game, Number.parseInt(asked.get("ply")));
isOpen = true;

document.getElementById("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(permalink.href);
    copied.textContent = "Copied.";
  } catch {
    copied.textContent = `The browser does not allow copying. The link is ${permalink.href}`;
  }
};

async function showTruth() {
  const work = { doing: "Solving each position", advice: "You can step through the game without its true values." };
  try {
    const fields = { blunder: asked.get("blunder") ?? "" };
    const { remark, ...truth } = await app.work(`/api/games/${game.id}/truth`, fields, null, work);
    replay.update(Object.assign(game, truth), isPlyChosen ? replay.ply : truth.ply);
    judging.textContent = remark;
  } catch (error) {
    app.complain(`The true values were not found. ${error.message}`);
  }
}

showTruth();
