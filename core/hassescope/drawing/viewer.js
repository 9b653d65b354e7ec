// Pan, zoom, drag and selection for a Hasse diagram that Python has drawn.

const GLYPHS = { least: 12 / 13, most: 1.4 }; // How far discs and text shrink or grow on screen.
const MOST_STRETCH = 1.7; // How much further apart the nodes may stand across than down.
const PADDING = 6;
const LEAST_FALL = 6; // A dragged node stays this far from its parents and children.
const icon = (path) => `<svg viewBox="0 0 12 12" aria-hidden="true"><path d="${path}"/></svg>`;
const FRAME = `
  <header>
    <span class="caption" role="status"></span>
    <button data-key="e" title="Add the selected concept's neighbours (double-click, or E)">Expand</button>
    <button data-key="r" title="Remove the concepts that have been added (R)">Fold</button>
    <button data-key="-" title="Zoom out (−)">${icon("M1 6h10")}</button>
    <button data-key="+" title="Zoom in (+, or Ctrl and the wheel)">${icon("M1 6h10M6 1v10")}</button>
    <button data-key="0" title="Show the whole diagram (0)">Fit</button>
    <button data-key="f" title="Full screen (F)">${icon("M1 4V1h3M8 1h3v3M11 8v3H8M4 11H1V8")}</button>
  </header>
  <div class="stage" tabindex="0" role="application" aria-label="Hasse diagram. Arrow keys go from
    concept to concept, Enter selects, Shift and Enter selects a second, Escape clears, and Shift
    with an arrow key moves a concept."></div>
  <span class="hint"></span>
  <footer></footer>`;
const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const least = (items, cost) => items.reduce((a, b) => (cost(b) < cost(a) ? b : a), items[0]);

/** The nodes and edges of one SVG, with their order. */
class Drawing {
  constructor(svg, { nodes, edges, order, ovals, leastZoom }) {
    Object.assign(this, { svg, ovals, leastZoom, box: svg.viewBox.baseVal });
    svg.setAttribute("preserveAspectRatio", "none");
    this.nodes = [...svg.querySelectorAll(".node")].map((element, number) => {
      const marked = element.classList.contains("lit");
      return { ...nodes[number], element, number, marked, parents: [], children: [] };
    });
    this.concepts = this.nodes.filter((node) => node.element.dataset.node);
    for (const [upper, lower] of order) {
      this.nodes[upper].children.push(this.nodes[lower]);
      this.nodes[lower].parents.push(this.nodes[upper]);
    }
    this.edges = [...svg.querySelectorAll(".edge")].map((element, number) => {
      const [upper, lower] = edges[number].map((end) => this.nodes[end]);
      return { element, upper, lower, marked: element.classList.contains("lit") };
    });
    const zooms = nodes.flatMap((node) => node.labels.map((label) => label.at(-1)));
    this.labels = [...svg.querySelectorAll(".label")].map((element, number) => ({ element, zoom: zooms[number] }));
    this.roomy = zooms.reduce((a, b) => Math.max(a, b), 1);
  }

  /** The size of discs and text when the nodes are spread by `scale`. */
  glyphs(scale) {
    return Math.min(scale / this.leastZoom, clamp(scale / this.roomy, GLYPHS.least, GLYPHS.most));
  }

  /** The pixels from and to which all that is shown reaches, on the axis 0 (x) or 1 (y). */
  span(axis, spread, scale) {
    const size = this.glyphs(scale);
    let [low, high] = [Infinity, -Infinity];
    const hold = (centre, half) => ([low, high] = [Math.min(low, centre - half), Math.max(high, centre + half)]);
    for (const oval of this.ovals) hold(oval[axis] * spread, oval[axis + 2] * spread);
    for (const { x, y, radius, labels } of this.nodes) {
      const place = (axis ? y : x) * spread;
      hold(place, (radius + 4) * size);
      for (const label of labels) {
        if (hasRoom(label.at(-1), scale / size)) hold(place + label[axis] * size, label[axis + 2] * size);
      }
    }
    return [low, high];
  }

  /** The camera that shows everything, as large as a stage of this size allows. */
  fitted(...room) {
    const fits = (axis, spread, scale) => {
      const [low, high] = this.span(axis, spread, scale);
      return high - low <= room[axis] - 2 * PADDING;
    };
    const scale = largest(0.02, GLYPHS.most * this.roomy, (s) => fits(0, s, s) && fits(1, s, s));
    const stretch = largest(1, MOST_STRETCH, (factor) => fits(0, factor * scale, scale));
    const [x, y] = [stretch * scale, scale].map((spread, axis) => {
      const [low, high] = this.span(axis, spread, scale);
      return (low + high) / 2 / spread;
    });
    return { x, y, scale, stretch };
  }

  /** `lights` has, by a concept's number, those of the nodes and the edges that it lights. */
  light(selected, lights) {
    [this.nodes, this.edges].forEach((parts, side) => {
      const lit = new Set(selected.flatMap(({ number }) => lights[number]?.[side] ?? []));
      parts.forEach(({ element, marked }, number) => element.classList.toggle("lit", marked || lit.has(number)));
    });
    for (const node of this.nodes) node.element.classList.toggle("selected", selected.includes(node));
    this.svg.classList.toggle("choosing", selected.length > 0);
  }

  /** Move a node as near to (x, y) as keeps every edge pointing down. */
  move(node, x, y) {
    const ceiling = Math.max(...node.parents.map((parent) => parent.y + LEAST_FALL));
    const floor = Math.min(...node.children.map((child) => child.y - LEAST_FALL));
    Object.assign(node, { x, y: ceiling <= floor ? clamp(y, ceiling, floor) : node.y });
    node.element.setAttribute("transform", `translate(${node.x} ${node.y})`);
    for (const { element, upper, lower } of this.edges) {
      if (upper !== node && lower !== node) continue;
      const end = upper === node ? 1 : 2;
      element.setAttribute(`x${end}`, node.x);
      element.setAttribute(`y${end}`, node.y);
    }
  }

  /** Up and down follow edges where there are any; left and right go to the nearest node. */
  beside(node, [dx, dy]) {
    const linked = dy < 0 ? node.parents : dy > 0 ? node.children : [];
    const ahead = this.concepts.filter(({ x, y }) => (x - node.x) * dx + (y - node.y) * dy > 0);
    const distance = ({ x, y }) => Math.hypot(x - node.x, (y - node.y) * (dx ? 4 : 1));
    return least(linked.length ? linked : ahead, distance) ?? node;
  }

  /** Spread the nodes, and return how many labels then have no room. */
  magnify(scale, stretch) {
    const size = this.glyphs(scale);
    this.svg.style.width = `${this.box.width * scale * stretch}px`;
    this.svg.style.height = `${this.box.height * scale}px`;
    this.svg.style.setProperty("--glyph", `${size / scale / stretch}, ${size / scale}`);
    const isCrowded = ({ element, zoom }) => element.classList.toggle("crowded", !hasRoom(zoom, scale / size));
    return this.labels.filter(isCrowded).length;
  }
}

const hasRoom = (needed, zoom) => needed <= zoom + 0.005;

/** By bisection, the largest number in the range that passes the test, or else the least. */
function largest(low, high, passes) {
  if (passes(high)) return high;
  while (high / low > 1.003) {
    const middle = Math.sqrt(low * high);
    [low, high] = passes(middle) ? [middle, high] : [low, middle];
  }
  return low;
}

/** Where the user has panned and zoomed to, for each diagram of this page. */
const cameras = (globalThis.hassescopeCameras ??= new Map());

class Viewer {
  constructor(parent) {
    this.root = parent.appendChild(document.createElement("div"));
    this.root.className = "viewer";
    this.root.innerHTML = FRAME;
    this.stage = this.part(".stage");
    this.root.onkeydown = (event) => this.onKey(event);
    this.part("header").onclick = ({ target }) => this.act(target.closest("button")?.dataset.key);
    this.stage.onpointerdown = (event) => this.onPress(event);
    this.stage.ondblclick = () => this.act("e");
    this.stage.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.resizing = new ResizeObserver(() => this.fit());
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  /** `send(event, value)` tells the host of a "select", "move", "expand" or "fold". */
  update(data, send) {
    this.resizing.observe(this.stage);
    const before = this.data ?? {};
    Object.assign(this, { data, send });
    this.root.style.height = data.height;
    this.part(".caption").textContent = data.caption;
    if (data.svg !== before.svg) this.redraw(data.name === before.name);
    const selected = data.selected.map((number) => this.drawing.nodes[number]);
    const isNew = selected.at(-1) !== this.selected?.at(-1) && data.svg === before.svg;
    this.light(selected);
    if (isNew && selected.length) this.reveal(selected.at(-1));
  }

  redraw(sameNodes) {
    const focused = this.nodeOf(this.root.getRootNode().activeElement);
    this.stage.innerHTML = this.data.svg;
    this.part("footer").innerHTML = this.data.legend;
    this.drawing = new Drawing(this.stage.firstElementChild, this.data);
    // The camera is a centre, a scale and a stretch. Without one, the whole diagram is fitted in.
    this.camera = cameras.get(this.data.name);
    this.spread = null;
    this.fit();
    if (focused) sameNodes ? this.focus(this.drawing.nodes[focused.number]) : this.stage.focus();
  }

  get view() {
    return this.camera ?? this.fitted;
  }

  fit() {
    this.fitted = this.drawing.fitted(this.stage.clientWidth, this.stage.clientHeight);
    this.show();
  }

  look(camera) {
    cameras.set(this.data.name, (this.camera = camera));
    this.show();
  }

  show() {
    const { x, y, scale, stretch } = this.view;
    if (`${scale} ${stretch}` !== this.spread) {
      this.spread = `${scale} ${stretch}`;
      const crowded = this.drawing.magnify(scale, stretch);
      const labels = crowded === 1 ? "label" : "labels";
      this.part(".hint").textContent = crowded ? `Zoom in for ${crowded} more ${labels}` : "";
    }
    const left = this.stage.clientWidth / 2 + (this.drawing.box.x - x) * scale * stretch;
    const top = this.stage.clientHeight / 2 + (this.drawing.box.y - y) * scale;
    this.drawing.svg.style.transform = `translate(${Math.round(left)}px, ${Math.round(top)}px)`;
  }

  /** Zoom about a point, given in pixels from the centre of the stage. */
  zoom(factor, dx = 0, dy = 0) {
    const { x, y, scale, stretch } = this.view;
    const next = clamp(scale * factor, 0.2, 60);
    const shift = 1 / scale - 1 / next;
    this.look({ x: x + (dx * shift) / stretch, y: y + dy * shift, scale: next, stretch });
  }

  reveal(node) {
    const { x, y, scale, stretch } = this.view;
    const outside =
      Math.abs(node.x - x) * scale * stretch > this.stage.clientWidth / 2 ||
      Math.abs(node.y - y) * scale > this.stage.clientHeight / 2;
    if (outside && this.camera) this.look({ x: node.x, y: node.y, scale, stretch });
  }

  nodeOf(element) {
    return this.drawing?.nodes[element?.closest(".node")?.dataset.node];
  }

  focus(node) {
    node.element.setAttribute("tabindex", "-1");
    node.element.focus({ preventScroll: true });
    this.reveal(node);
  }

  light(selected) {
    this.selected = selected;
    this.drawing.light(selected, this.data.lights);
    this.part("[data-key=e]").hidden = !(this.data.events.includes("expand") && selected.length);
    this.part("[data-key=r]").hidden = !this.data.events.includes("fold");
  }

  select(node, asSecond) {
    const first = asSecond ? this.selected.filter((each) => each !== node).slice(0, 1) : [];
    this.light(node ? [...first, node] : []);
    this.send("select", this.selected.map((each) => each.number));
  }

  get isMovable() {
    return this.data.events.includes("move");
  }

  keepPositions() {
    this.fit();
    this.send("move", this.drawing.nodes.map(({ x, y }) => [x, y]));
  }

  act(key) {
    const actions = {
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
      0: () => this.look(null),
      f: () => (document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen()),
      e: () => this.selected.length && this.send("expand", this.selected[0].number),
      r: () => this.send("fold", null),
      Escape: () => this.select(null),
    };
    actions[key]?.();
    return key in actions;
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const node = this.nodeOf(event.target);
    const arrow = ARROWS[event.key];
    if (arrow && node && event.shiftKey && this.isMovable) {
      this.drawing.move(node, node.x + 10 * arrow[0], node.y + 10 * arrow[1]);
      this.root.onkeyup = () => ((this.root.onkeyup = null), this.keepPositions());
    } else if (arrow) {
      this.focus(node ? this.drawing.beside(node, arrow) : (this.selected[0] ?? this.drawing.nodes[0]));
    } else if (node && (event.key === "Enter" || event.key === " ")) {
      this.select(node, event.shiftKey);
    } else if (!this.act(event.key)) {
      return;
    }
    event.preventDefault();
    event.stopPropagation(); // A notebook would take the same keys as its shortcuts.
  }

  /** The plain wheel is left to the page, which would otherwise be hard to scroll. */
  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) return;
    event.preventDefault();
    const { left, top, width, height } = this.stage.getBoundingClientRect();
    const factor = Math.exp(-clamp(event.deltaY, -30, 30) / 120);
    this.zoom(factor, event.clientX - left - width / 2, event.clientY - top - height / 2);
  }

  /** A press that stays in place selects. One that moves drags its node, or else the view. */
  onPress(press) {
    if (press.button !== 0) return;
    const node = this.nodeOf(press.target);
    const dragged = this.isMovable && node;
    const view = this.view;
    const { x, y } = dragged || view;
    let moved = false;
    this.stage.setPointerCapture(press.pointerId);
    this.stage.onpointermove = (event) => {
      const [across, down] = [event.clientX - press.clientX, event.clientY - press.clientY];
      const [dx, dy] = [across / view.scale / view.stretch, down / view.scale];
      moved ||= Math.hypot(across, down) > 4;
      if (moved && dragged) this.drawing.move(this.drawing.nodes[node.number], x + dx, y + dy);
      else if (moved) this.look({ ...view, x: x - dx, y: y - dy });
    };
    this.stage.onlostpointercapture = () => {
      this.stage.onpointermove = null;
      const asSecond = press.shiftKey || press.ctrlKey || press.metaKey;
      if (!moved) this.select(this.drawing.nodes[node?.number], asSecond);
      else if (dragged) this.keepPositions();
    };
  }
}
