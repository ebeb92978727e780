// The form that picks a game, an agent and a position.
"use strict";

const form = document.getElementById("setup-form");
const isEdited = (field) => field.value !== field.defaultValue;

// A field takes any text, and the menu beside it fills it in. A browser's own list of suggestions
// would not do, as that shows only what matches the text that is already there.
for (const menu of form.querySelectorAll(".with-menu select")) {
  const field = menu.parentElement.querySelector("input");
  menu.value = field.value;
  field.oninput = () => (menu.value = field.value);
  menu.onchange = () => {
    field.value = menu.value;
    field.dispatchEvent(new Event("change"));
  };
}

/** Empties each of these fields, unless the person has typed in it. */
function forget(...names) {
  for (const field of names.map((name) => form.elements[name])) {
    if (!isEdited(field)) field.value = "";
  }
}

// An agent belongs to one game, a position to its game, moves to their start, and a ply to its moves.
form.elements.game.onchange = ({ target }) => {
  if (isEdited(target)) forget("agent");
};
form.onsubmit = ({ submitter }) => {
  const { game, start, position } = form.elements;
  if (isEdited(game) || submitter?.id === "new-game") forget("start", "position");
  if (isEdited(start)) forget("position");
  if (isEdited(start) || isEdited(position)) forget("ply");
};

/** Keeps a game in the form, so that it goes on with another agent. `ply` is "" at its last move. */
function showInForm({ start, moves }, ply) {
  const fields = form.elements;
  const texts = { position: moves.join(" ") || start, start: moves.length ? start : "", ply };
  for (const [name, text] of Object.entries(texts)) fields[name].value = fields[name].defaultValue = text;
  fields.start.parentElement.hidden = !fields.start.value;
}
