// Keeps the standings up to date while a run goes on.
"use strict";

const sections = document.getElementById("sections");

async function refresh() {
  const { version, html, trouble } = await app.ask(app.address("/api/overview", { version: sections.dataset.version }));
  app.complain(trouble);
  if (html === null) return;
  const focusable = () => [...sections.querySelectorAll("a, button, input, summary")];
  const scrolling = () => [...sections.querySelectorAll(".scroll")];
  const focused = focusable().indexOf(document.activeElement);
  const scrolled = scrolling().map((each) => [each.scrollLeft, each.scrollTop]);
  sections.innerHTML = html; // The server has escaped every name in it.
  sections.dataset.version = version;
  restoreTables();
  scrolling().forEach((each, at) => each.scrollTo(...(scrolled[at] ?? [0, 0])));
  focusable()[focused]?.focus({ preventScroll: true });
}

async function keepRefreshing() {
  if (!document.hidden) await refresh().catch((error) => app.complain(error.message));
  setTimeout(keepRefreshing, 1000);
}

setTimeout(keepRefreshing, 1000);
