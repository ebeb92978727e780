// The report's viewer. The address says what it shows, so that a link and the Back button work:
//   #agent=NAME&against=NAME   a pairing, at its first game in the sample
//   #game=ID&ply=N             a game, after N plies
"use strict";

const byId = (id) => document.getElementById(id);
const replays = JSON.parse(byId("replays").textContent);
const shortNames = new Map(JSON.parse(byId("short").textContent));
const shortName = (name) => shortNames.get(name) ?? name;
const viewer = byId("viewer");
const replay = new Replay(byId("replay"), JSON.parse(byId("look").textContent), rememberPly);

function rememberPly(ply) {
  const address = `#game=${replay.game.id}&ply=${ply}`;
  byId("permalink").href = address;
  rewriteAddress(address);
}

function titleOf({ names, outcome }) {
  const winner = names.find((name) => outcome.startsWith(`${name} won (`)) ?? "";
  return `${shortName(winner)}${outcome.slice(winner.length)}; ${shortName(names[0])} first`;
}

function cellOf([agent, opponent]) {
  return [...document.querySelectorAll(".cross a")].find((link) => {
    const asked = new URLSearchParams(link.hash.slice(1));
    return asked.get("agent") === agent && asked.get("against") === opponent;
  });
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const id = asked.get("game");
  if (!id && !asked.has("agent")) return viewer.close();
  const named = id && replays.find((each) => each.id.startsWith(id));
  const pair = named ? named.names : [asked.get("agent"), asked.get("against")];
  // A gauntlet's crosstable has each pairing only one way round, with the challenger first.
  const names = [pair, pair.toReversed()].find(cellOf) ?? pair;
  const offered = replays.filter((each) => each.names.every((name) => names.includes(name)));
  const game = named || offered[0];
  const cell = cellOf(names);

  byId("pairing").textContent = game || cell ? names.map(shortName).join(" against ") : "Not in this report";
  byId("verdict").textContent = cell?.title ?? "";
  byId("absent").hidden = !!game;
  byId("sample").hidden = !game;
  if (!viewer.open) viewer.showModal();
  if (!game) return;
  byId("games").replaceChildren(
    ...offered.map((each) => new Option(titleOf(each), each.id, false, each === game)),
  );
  byId("game-id").textContent = game.id;
  replay.open(game, Number.parseInt(asked.get("ply")));
}

byId("games").onchange = ({ target }) => (location.hash = `game=${target.value}`);
viewer.onclick = ({ target, clientX: x, clientY: y }) => {
  const box = viewer.getBoundingClientRect();
  const isOutside = x < box.left || x > box.right || y < box.top || y > box.bottom;
  if (target === viewer && isOutside) viewer.close();
};
viewer.onclose = () => {
  finishRewrite();
  if (!viewer.open && location.hash) history.pushState(null, "", location.href.split("#")[0]);
};
window.onpopstate = followAddress; // `hashchange` comes a moment later, and a key could come between.
if (location.hash) followAddress();
