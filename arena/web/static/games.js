// The list of games. Its button asks the server to judge every move, so that blunders can be filtered.
"use strict";

document.getElementById("judge").onclick = async ({ target }) => {
  const label = target.textContent;
  Object.assign(target, { disabled: true, textContent: "Judging…" });
  app.complain();
  try {
    await app.ask("/api/judge", {});
    location.reload();
  } catch (error) {
    app.complain(error.message);
    Object.assign(target, { disabled: false, textContent: label });
  }
};
