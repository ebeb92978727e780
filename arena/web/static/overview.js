// Keeps the standings up to date while a run goes on.
"use strict";

const sections = document.getElementById("sections");

async function refresh() {
  const { version, html, trouble } = await app.ask(app.address("/api/overview", { version: sections.dataset.version }));
  app.complain(trouble);
  if (html === null) return;
  const focused = document.activeElement;
  const fresh = document.createElement("div");
  fresh.innerHTML = html; // The server has escaped every name in it.
  morphChildren(sections, fresh);
  sections.dataset.version = version;
  restoreTables();
  focused.focus({ preventScroll: true }); // A row that has changed places has lost the focus.
}

async function keepRefreshing() {
  if (!document.hidden) await refresh().catch((error) => app.complain(error.message));
  setTimeout(keepRefreshing, 1000);
}

setTimeout(keepRefreshing, 1000);
