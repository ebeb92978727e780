// The form that picks a game, an agent and a position.
"use strict";

const form = document.getElementById("setup-form");
const fields = form.elements;
const isEdited = (name) => fields[name].value !== fields[name].defaultValue;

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

// An agent belongs to one game, a position to its game, moves to their start, and a ply to its moves.
// What the person has typed is always kept.
fields.game.onchange = () => {
  if (isEdited("game") && !isEdited("agent")) fields.agent.value = "";
};
form.addEventListener("formdata", ({ formData }) => {
  const forget = (...names) => names.filter((name) => !isEdited(name)).forEach((name) => formData.delete(name));
  if (isEdited("game") || formData.has("new")) forget("start", "position", "ply");
  if (isEdited("start")) forget("position", "ply");
  if (isEdited("position")) forget("ply");
});

/** Keeps a game in the form, so that it goes on with another agent. `ply` is "" at its last move. */
function showInForm({ start, moves }, ply) {
  const texts = { position: moves.join(" ") || start, start: moves.length ? start : "", ply };
  for (const [name, text] of Object.entries(texts)) fields[name].value = fields[name].defaultValue = text;
  fields.start.parentElement.hidden = !fields.start.value;
}
