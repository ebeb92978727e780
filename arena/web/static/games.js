// The list of games: its filters, and the button that has the server judge every move.
"use strict";

const filter = document.getElementById("game-filter");

/** Offers "won" and "lost" only when it is clear whose result that is. */
function offerResults() {
  const { agent, opponent, result } = filter.elements;
  const hasSide = !!(agent.value || opponent.value);
  if (!hasSide && ["win", "loss"].includes(result.value)) result.value = "decisive";
  for (const option of result.querySelectorAll("[value=win], [value=loss]")) option.hidden = option.disabled = !hasSide;
}

filter.onchange = offerResults;
window.onpageshow = offerResults; // By then, Back has put the earlier choices into the boxes.

/** Loads the list again with what the boxes say now, and at the same page if that is the same list. */
function reloadList() {
  const boxes = [...filter.querySelectorAll("select")];
  const shown = new URLSearchParams(location.search);
  if (boxes.every((box) => box.value === (shown.get(box.name) ?? ""))) location.reload();
  else location.assign(app.address("/games", Object.fromEntries(boxes.map((box) => [box.name, box.value]))));
}

document.getElementById("judge").onclick = async ({ target }) => {
  const advice = "What is solved is kept. A large run is judged with: arena explain DIR --all-moves";
  target.disabled = true;
  app.complain();
  try {
    await app.work("/api/judge", {}, null, { doing: "Judging every move", advice });
    reloadList();
  } catch (error) {
    app.complain(error.message);
  } finally {
    target.disabled = false;
  }
};
