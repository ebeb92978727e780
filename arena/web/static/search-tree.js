// Drawing the tree of a recorded search, as it stands after a given step. Nothing is searched here.
"use strict";

class SearchTree {
  static LEVEL = 96;
  static TOP = 46;
  static GUTTER = 22;
  static MOST_LEAVES = 64;

  constructor(record, canvas, onPick) {
    Object.assign(this, { record, canvas, onPick });
    [this.levels, this.svg] = canvas.children;
    this.nodes = record.nodes.map((node, number) => ({ ...node, number, children: [], steps: [], size: 1 }));
    record.steps.forEach((step, at) => step.kind !== "done" && this.nodes[step.node].steps.push(at));
    for (const node of this.nodes) {
      node.parent = this.nodes[node.parent];
      node.parent?.children.push(node);
    }
    for (const node of this.nodes.toReversed()) {
      if (node.parent) node.parent.size += node.size;
      node.children.push(...node.cut.map((skipped) => this.neverVisited(skipped, node, node.steps.at(-1))));
    }
    const leaves = (node) => node.children.reduce((sum, child) => sum + leaves(child), 0) || 1;
    this.leaves = leaves(this.nodes[0]);
    this.showsAll = record.is_whole && this.leaves <= SearchTree.MOST_LEAVES;
    const widest = (node) => node.children.reduce(
      (most, child) => Math.max(most, widest(child)),
      Math.max(this.widthOf(node.value ?? ""), 7 * (node.move ?? "").length),
    );
    this.narrowest = widest(this.nodes[0]) + 4;
  }

  /** Makes a node for a branch that was cut. In a large tree, `skipped` is just the move's name. */
  neverVisited(skipped, parent, cutAt) {
    const { move = skipped, is_max = !parent.is_max, below = [], result = null } = skipped;
    const node = { move, is_max, parent, cutAt, value: result, is_over: result !== null, steps: [] };
    node.children = below.map((skipped) => this.neverVisited(skipped, node, cutAt));
    return node;
  }

  widthOf(text) {
    return Math.max(28, 8 * text.length + 10);
  }

  /** Returns the last step that has been taken at `node`, if any. */
  latest(node) {
    return this.record.steps[node.steps.findLast((at) => at <= this.at)];
  }

  stateOf(node) {
    if (node.cutAt <= this.at) return "cut";
    if (!this.latest(node)) return "ahead";
    return node === this.path.at(-1) ? "current" : this.path.includes(node) ? "open" : "finished";
  }

  /** Writes a node's value. While the node is being searched, at most a bound is known. */
  valueOf(node) {
    const step = this.latest(node);
    if (!step) return this.record.shows_results && node.is_over ? node.value : "";
    if (node.steps.at(-1) <= this.at) return node.value;
    return step.bound ?? "?";
  }

  draw(at) {
    this.at = at;
    this.path = [];
    for (let node = this.nodes[this.record.steps[at].node]; node; node = node.parent) this.path.unshift(node);
    const room = this.canvas.clientWidth - SearchTree.GUTTER - 4;
    const places = this.showsAll ? this.placeAll(room) : this.placeAlongPath(room);
    this.width = Math.max(room, ...places.map((place) => place.x + this.narrowest / 2));
    const rows = Math.max(...places.map((place) => place.level)) + 1;
    this.rows = Math.max(rows, this.rows ?? 0); // It never shrinks, so that the page holds still.
    this.svg.setAttribute("width", this.width);
    this.svg.setAttribute("height", this.rows * SearchTree.LEVEL + 8);
    this.svg.replaceChildren(
      ...places.filter((place) => place.above).map((place) => this.edge(place)),
      ...places.map((place) => (place.folded ? this.fold(place) : this.box(place))),
      ...places.flatMap((place) => (place.folded ? [] : this.tag(place))),
    );
    this.labelLevels(places);
    this.follow(places.find((place) => place.node === this.path.at(-1)));
  }

  /** Lays out a small tree whole, so that it holds still from step to step. */
  placeAll(room) {
    const slot = Math.max(this.narrowest, Math.min(110, room / this.leaves));
    const places = [];
    let left = Math.max(0, (room - slot * this.leaves) / 2);
    const place = (node, above, level) => {
      const [here, start] = [{ node, above, level }, left];
      places.push(here);
      const below = node.children.map((child) => place(child, here, level + 1));
      if (!below.length) left += slot;
      here.x = below.length ? (below[0].x + below.at(-1).x) / 2 : left - slot / 2;
      here.room = left - start;
      return here;
    };
    place(this.nodes[0], null, 0);
    return places;
  }

  /** Lays out a large tree. Only the nodes on the current path are open, each to a page of children. */
  placeAlongPath(room) {
    const slot = Math.max(this.narrowest, this.canvas.clientWidth < 500 ? 44 : 62);
    const fits = Math.max(3, Math.floor(room / slot));
    const places = [{ node: this.path[0], level: 0, x: room / 2 }];
    this.path.forEach((node, level) => {
      const { children } = node;
      const above = places.find((place) => place.node === node);
      const reached = children.findLastIndex((child) => this.latest(child));
      const page = children.length <= fits ? fits : fits - 2;
      const from = Math.floor(Math.max(0, reached) / page) * page;
      const row = [
        { folded: children.slice(0, from) },
        ...children.slice(from, from + page).map((child) => ({ node: child })),
        { folded: children.slice(from + page) },
      ].filter((place) => place.node || place.folded.length);
      const gap = Math.max(slot, Math.min(100, room / row.length));
      const left = Math.max(0, (room - gap * row.length) / 2);
      places.push(...row.map((place, index) => ({ ...place, above, level: level + 1, x: left + gap * (index + 0.5) })));
    });
    return places;
  }

  y(place) {
    return SearchTree.TOP + place.level * SearchTree.LEVEL;
  }

  text(words, className, x, y) {
    return Object.assign(svgElement("text", { class: className, x, y }), { textContent: words });
  }

  edge(place) {
    const { above, node = place.folded[0], x } = place;
    const [top, bottom] = [this.y(above) + 14, this.y(place) - 30];
    const isBest = !place.folded && node.number !== undefined && this.latest(above.node)?.source === node.number;
    const d = `M${above.x} ${top}V${top + 12}C${above.x} ${top + 40} ${x} ${bottom - 26} ${x} ${bottom}`;
    return svgElement("path", { class: `edge ${this.stateOf(node)}${isBest ? " best" : ""}`, d });
  }

  box(place) {
    const { node } = place;
    const [state, value] = [this.stateOf(node), this.valueOf(node)];
    const role = node.is_over && (this.showsAll || this.latest(node)) ? "is-over" : node.is_max ? "is-max" : "is-min";
    const [width, radius] = [this.widthOf(value), role === "is-min" ? 14 : 4];
    const group = this.group(place, `node ${role} ${state}`, node.cutAt ?? node.steps[0]);
    if (state === "current") group.append(svgElement("rect", { class: "halo", x: -width / 2 - 5, y: -19, width: width + 10, height: 38, rx: radius + 5 }));
    group.append(
      svgElement("rect", { x: -width / 2, y: -14, width, height: 28, rx: radius }),
      this.text(value, "value", 0, 5),
      this.text(node.move ?? "", "move", 0, state === "current" ? -22 : -19),
    );
    if (!this.showsAll && state === "finished" && node.size > 1) group.append(this.text(`▾ ${node.size - 1}`, "move", 0, 27));
    if (state === "cut") {
      const reason = this.record.steps[node.cutAt].words;
      group.append(Object.assign(svgElement("title", {}), { textContent: reason }));
    }
    return group;
  }

  fold(place) {
    const [first] = place.folded;
    const group = this.group(place, `node fold ${this.stateOf(first)}`, first.cutAt ?? first.steps[0]);
    const word = this.stateOf(first) === "cut" ? "cut" : this.latest(first) ? "done" : "more";
    group.append(
      svgElement("rect", { x: -20, y: -26, width: 40, height: 40, rx: 4 }),
      this.text(place.folded.length, "value", 0, -7),
      this.text(word, "move", 0, 8),
    );
    return group;
  }

  group(place, className, step) {
    const group = svgElement("g", { class: className, transform: `translate(${place.x} ${this.y(place)})` });
    group.onclick = () => this.onPick(step);
    return group;
  }

  /** Writes α and β under each node on the path, and under finished nodes too if there is room. */
  tag(place) {
    const [step, state] = [this.latest(place.node), this.stateOf(place.node)];
    if (!step) return [];
    const isCut = step.kind === "cut";
    const words = `α ${step.alpha} ${isCut ? "≥" : "\u00a0"} β ${step.beta}`;
    const width = 6.4 * words.length + 10;
    if (state === "finished" && !(place.node.size > 1 && width <= place.room)) return [];
    const x = Math.max(width / 2 + 1, Math.min(place.x, this.width - width / 2 - 1));
    const tag = svgElement("g", { class: `tag ${state}${isCut ? " reason" : ""}`, transform: `translate(${x} ${this.y(place) + 31})` });
    tag.append(svgElement("rect", { x: -width / 2, y: -10, width, height: 19, rx: 5 }), this.text(words, "", 0, 4));
    return [tag];
  }

  /** Labels each level MAX or MIN. A player may move twice running, so a level can hold both. */
  labelLevels(places) {
    const roles = Array.from({ length: this.rows }, () => new Set());
    for (const { node, level } of places) {
      const isKnown = node && (this.showsAll || this.latest(node) || !roles[level].size);
      if (isKnown && !(node.is_over && this.showsAll)) roles[level].add(node.is_max ? "MAX" : "MIN");
    }
    this.levels.replaceChildren(...roles.map((names) => {
      const label = [...names].sort().join("/");
      return element("span", `is-${label.toLowerCase()}`, label);
    }));
  }

  /** Scroll the drawing, but not the page, to keep the current node in sight. */
  follow(place) {
    const { canvas } = this;
    const within = (now, point, size, margin) => Math.max(point + margin - size, Math.min(now, point - margin));
    canvas.scrollLeft = within(canvas.scrollLeft, place.x, canvas.clientWidth - SearchTree.GUTTER, 70);
    canvas.scrollTop = within(canvas.scrollTop, this.y(place) + 40, canvas.clientHeight, 120);
  }
}
