// Bringing part of a page up to date in place.
//
// An element that is still wanted stays on the page, and so keeps what the reader has done with it:
// its text, selection, focus and scrolling, and whether it is open.
"use strict";

/** Says which node this is among its siblings. Those with the same key are paired in order. */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const name = node.id || node.dataset.agent || node.getAttribute("href");
  const title = node.querySelector(":scope > :is(h2, summary)")?.textContent;
  return `${node.nodeName} ${name ?? title ?? ""}`;
}

/** Makes the children of `shown` like those of `fresh`, from which it may take some. */
function morphChildren(shown, fresh) {
  const spare = Map.groupBy(shown.childNodes, keyOf);
  const wanted = [...fresh.childNodes].map((node) => {
    const old = spare.get(keyOf(node))?.shift();
    return old ? morph(old, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();

  // Moving an element resets it, so only the nodes round it move, unless elements change their order.
  let next = shown.firstChild;
  for (const node of wanted) {
    const staysPut = node instanceof Element && node.parentNode === shown;
    while (staysPut && !(next instanceof Element)) next = next.nextSibling;
    if (node === next) next = next.nextSibling;
    else shown.insertBefore(node, next);
  }
}

function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return shown;
  if (!(shown instanceof Element)) return Object.assign(shown, { data: fresh.data });
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  morphChildren(shown, fresh);
  return shown;
}
