// What every screen shares: asking the server, showing its work and its errors, and linking a position.
"use strict";

// The token is in a cookie by now. Left in the address, it would go into bookmarks and slides.
const opened = new URL(location);
if (opened.searchParams.has("token")) {
  opened.searchParams.delete("token");
  history.replaceState(null, "", opened);
}

const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];
const SHOW_WORK_SECONDS = 1; // Quicker work would only make the page flicker.
const ADVISE_SECONDS = 4;

/** A promise that settles just after the latest press of the pointer has become a click. */
let release;
addEventListener("pointerdown", () => {
  const over = new AbortController();
  release = new Promise((settle) => (over.signal.onabort = () => setTimeout(settle, 50)));
  // A menu or a scroll bar may swallow the release, so a key or a free pointer counts as one too.
  const isHeld = ({ type, buttons, key }) => (type === "pointermove" ? buttons : MODIFIERS.includes(key));
  for (const kind of ["pointerup", "pointercancel", "contextmenu", "keydown", "pointermove"]) {
    addEventListener(kind, (event) => isHeld(event) || over.abort(), { signal: over.signal });
  }
});

const app = {
  data: (id) => JSON.parse(document.getElementById(id).textContent),

  /** Returns the server's answer, or throws its error message. With `fields`, the request is a POST. */
  async ask(path, fields, signal) {
    const options = fields ? { method: "POST", body: new URLSearchParams(fields) } : {};
    const response = await fetch(path, { ...options, signal }).catch((error) => {
      throw signal?.aborted ? error : new Error("Arena does not answer. Is `arena serve` still running?");
    });
    const answer = await response.json();
    // Drawing the answer under a pressed button would lose the click, and it may be pressed again.
    for (let awaited; awaited !== release; ) await (awaited = release);
    signal?.throwIfAborted();
    if (!response.ok) throw new Error(answer.error);
    return answer;
  },

  /** Like `ask`, for an answer that may take long. Meanwhile a bar says what the server is `doing`,
   *  with a timer, a Stop button and in time the `advice`. Stop throws an error that says so.
   *  It also drops the request, at which the server ends the process that was working on it. */
  async work(path, fields, signal, { doing, advice = "" }) {
    const [began, stop] = [performance.now(), new AbortController()];
    const seconds = () => Math.floor((performance.now() - began) / 1000);
    const bar = document.getElementById("work").content.firstElementChild.cloneNode(true);
    const [words, timer, button, note] = bar.children;
    words.textContent = doing;
    note.textContent = advice;
    button.onclick = () => stop.abort(new Error(`Stopped after ${seconds()} s. ${advice}`.trim()));
    const ticking = setInterval(() => {
      timer.textContent = `${seconds()} s`;
      note.hidden = !advice || seconds() < ADVISE_SECONDS;
      bar.hidden = seconds() < SHOW_WORK_SECONDS;
    }, 200);
    document.getElementById("working").append(bar);
    try {
      return await app.ask(path, fields, AbortSignal.any(signal ? [signal, stop.signal] : [stop.signal]));
    } catch (error) {
      throw stop.signal.reason ?? error;
    } finally {
      clearInterval(ticking);
      bar.remove();
    }
  },

  complain(message = "") {
    Object.assign(document.getElementById("error"), { textContent: message, hidden: !message });
  },

  address(path, fields) {
    return `${path}?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
  },

  /** Point the links "play", "analyze" and "search" at a position, where `player` is to move.
   *  With no `player` the game is over, and only analysis, which can step back, is of any use. */
  linkTo(place, player, agent) {
    const extras = { play: { agent, seat: player ? "second" : "" }, analyze: { agent }, search: {} };
    for (const [screen, extra] of Object.entries(extras)) {
      const link = document.getElementById(screen);
      link.href = app.address(`/${screen}`, { ...place, ...extra });
      link.hidden = player === null && screen !== "analyze";
    }
  },
};
