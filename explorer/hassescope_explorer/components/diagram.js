// Pan, zoom, drag and selection for a Hasse diagram that Python has drawn.

const GLYPHS = { least: 0.88, most: 1.4 }; // How far discs and text shrink or grow on screen.
const LEAST_FALL = 6; // A dragged node stays this far from its parents and children.
const icon = (path) => `<svg viewBox="0 0 12 12" aria-hidden="true"><path d="${path}"/></svg>`;
const FRAME = `
  <header>
    <span class="caption" role="status"></span><span class="hint"></span>
    <button data-key="e" title="Add the selected concept's neighbours (double-click, or E)">Expand</button>
    <button data-key="-" title="Zoom out (−)">${icon("M1 6h10")}</button>
    <button data-key="+" title="Zoom in (+, or Ctrl and the wheel)">${icon("M1 6h10M6 1v10")}</button>
    <button data-key="0" title="Show the whole diagram (0)">Fit</button>
    <button data-key="f" title="Full screen (F)">${icon("M1 4V1h3M8 1h3v3M11 8v3H8M4 11H1V8")}</button>
  </header>
  <div class="stage" tabindex="0" role="application" aria-label="Hasse diagram. Arrow keys go from
    concept to concept, Enter selects, Shift and Enter selects a second, Escape clears, and Shift
    with an arrow key moves a concept."></div>
  <footer></footer>`;
const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const least = (items, cost) => items.reduce((a, b) => (cost(b) < cost(a) ? b : a), items[0]);

/** The nodes and edges of one SVG, with their order. */
class Drawing {
  constructor(svg, { points, edges }) {
    this.svg = svg;
    this.box = svg.viewBox.baseVal;
    this.nodes = [...svg.querySelectorAll(".node")].map((element, number) => {
      const [x, y] = points[number];
      const marked = element.classList.contains("lit");
      return { element, number, x, y, marked, parents: [], children: [] };
    });
    this.edges = [...svg.querySelectorAll(".edge")].map((element, number) => {
      const [upper, lower] = edges[number].map((end) => this.nodes[end]);
      upper.children.push(lower);
      lower.parents.push(upper);
      return { element, upper, lower };
    });
    this.labels = [...svg.querySelectorAll(".label")].map((element) => ({
      element,
      zoom: Number(element.dataset.zoom),
    }));
    this.roomy = this.labels.reduce((zoom, label) => Math.max(zoom, label.zoom), 1);
  }

  /** Light the filter and the ideal of each selected node. */
  light(selected) {
    const cones = selected.flatMap((node) => [cone(node, "parents"), cone(node, "children")]);
    cones.push(new Set(this.nodes.filter((node) => node.marked)));
    for (const node of this.nodes) {
      node.element.classList.toggle("selected", selected.includes(node));
      node.element.classList.toggle("lit", cones.some((nodes) => nodes.has(node)));
    }
    for (const { element, upper, lower } of this.edges) {
      element.classList.toggle("lit", cones.some((nodes) => nodes.has(upper) && nodes.has(lower)));
    }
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
    const ahead = this.nodes.filter(({ x, y }) => (x - node.x) * dx + (y - node.y) * dy > 0);
    const distance = ({ x, y }) => Math.hypot(x - node.x, (y - node.y) * (dx ? 4 : 1));
    return least(linked.length ? linked : ahead, distance) ?? node;
  }

  /** Spread the nodes by `scale`, and return how many labels then have no room. */
  magnify(scale) {
    const size = Math.min(scale, clamp(scale / this.roomy, GLYPHS.least, GLYPHS.most));
    this.svg.style.width = `${this.box.width * scale}px`;
    this.svg.style.height = `${this.box.height * scale}px`;
    this.svg.style.setProperty("--glyph", size / scale);
    const isCrowded = ({ element, zoom }) =>
      element.classList.toggle("crowded", zoom > scale / size + 0.005);
    return this.labels.filter(isCrowded).length;
  }
}

function cone(node, direction) {
  const found = new Set([node]);
  for (const each of found) each[direction].forEach((next) => found.add(next));
  return found;
}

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
    this.resizing = new ResizeObserver(() => this.show());
    this.resizing.observe(this.stage);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  update(data, send) {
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
    // The camera is a centre and a scale. Without one, the whole diagram is fitted in.
    this.camera = JSON.parse(sessionStorage.getItem(this.data.name));
    this.scale = null;
    this.show();
    if (focused) sameNodes ? this.focus(this.drawing.nodes[focused.number]) : this.stage.focus();
  }

  get view() {
    const { x, y, width, height } = this.drawing.box;
    const fit = Math.min(this.stage.clientWidth / width, this.stage.clientHeight / height);
    const scale = clamp(fit, 0.05, GLYPHS.most * this.drawing.roomy);
    return this.camera ?? { x: x + width / 2, y: y + height / 2, scale };
  }

  look(camera) {
    this.camera = camera;
    sessionStorage.setItem(this.data.name, JSON.stringify(camera));
    this.show();
  }

  show() {
    const { x, y, scale } = this.view;
    if (scale !== this.scale) {
      const crowded = this.drawing.magnify((this.scale = scale));
      const labels = crowded === 1 ? "label" : "labels";
      this.part(".hint").textContent = crowded ? `Zoom in for ${crowded} more ${labels}` : "";
    }
    const left = this.stage.clientWidth / 2 + (this.drawing.box.x - x) * scale;
    const top = this.stage.clientHeight / 2 + (this.drawing.box.y - y) * scale;
    this.drawing.svg.style.transform = `translate(${Math.round(left)}px, ${Math.round(top)}px)`;
  }

  /** Zoom about a point, given in pixels from the centre of the stage. */
  zoom(factor, dx = 0, dy = 0) {
    const { x, y, scale } = this.view;
    const next = clamp(scale * factor, 0.2, 60);
    const shift = 1 / scale - 1 / next;
    this.look({ x: x + dx * shift, y: y + dy * shift, scale: next });
  }

  reveal(node) {
    const { x, y, scale } = this.view;
    const outside =
      Math.abs(node.x - x) * scale > this.stage.clientWidth / 2 ||
      Math.abs(node.y - y) * scale > this.stage.clientHeight / 2;
    if (outside) this.look({ x: node.x, y: node.y, scale });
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
    this.drawing.light(selected);
    this.part("[data-key=e]").hidden = !(this.data.expandable && selected.length);
  }

  select(node, asSecond) {
    const first = asSecond ? this.selected.filter((each) => each !== node).slice(0, 1) : [];
    this.light(node ? [...first, node] : []);
    this.send("select", this.selected.map((each) => each.number));
  }

  keepPositions() {
    this.look(this.view);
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
      Escape: () => this.select(null),
    };
    actions[key]?.();
    return key in actions;
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const node = this.nodeOf(event.target);
    const arrow = ARROWS[event.key];
    if (arrow && node && event.shiftKey) {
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
    const { scale } = this.view;
    const { x, y } = node ?? this.view;
    let moved = false;
    this.stage.setPointerCapture(press.pointerId);
    this.stage.onpointermove = (event) => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      moved ||= Math.hypot(dx, dy) > 4;
      if (moved && node) this.drawing.move(this.drawing.nodes[node.number], x + dx / scale, y + dy / scale);
      else if (moved) this.look({ x: x - dx / scale, y: y - dy / scale, scale });
    };
    this.stage.onlostpointercapture = () => {
      this.stage.onpointermove = null;
      const asSecond = press.shiftKey || press.ctrlKey || press.metaKey;
      if (!moved) this.select(this.drawing.nodes[node?.number], asSecond);
      else if (node) this.keepPositions();
    };
  }
}

const viewers = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  if (!viewers.has(parentElement)) viewers.set(parentElement, new Viewer(parentElement));
  const viewer = viewers.get(parentElement);
  viewer.update(data, (event, value) => setTriggerValue(event, { name: data.name, value }));
  return () => viewer.resizing.disconnect();
}
