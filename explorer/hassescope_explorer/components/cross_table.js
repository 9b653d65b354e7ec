// A cross table. Python owns it; an edit shows here at once, and is sent on.

const FRAME = `
  <header>
    <span class="caption"></span>
    <button data-mode="gathered" title="Sort rows and columns so that the concept is one rectangle">Gather</button>
    <button data-mode="editing" title="Rename, add and remove objects and attributes">Edit</button>
  </header>
  <div class="scroll"><table aria-label="Cross table. Arrow keys move, Enter presses, and Delete removes a name while editing."></table></div>
  <footer>
    <button data-add="objects" title="Add a row">+ object</button>
    <button data-add="columns" title="Add a column">+ attribute</button>
    <span>Click a name to change it.</span>
  </footer>`;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const EDITING_ROOM = 70; // The pixels that the footer and the buttons to remove columns may add.

function append(parent, tag, properties = {}) {
  return Object.assign(parent.appendChild(document.createElement(tag)), properties);
}

/** 0, 1, …, count − 1, with those of `first` in front. */
function sorted(count, first) {
  return [...new Set([...first, ...Array(count).keys()])];
}

function unusedName(stem, names) {
  let number = names.length + 1;
  while (names.includes(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

class CrossTable {
  constructor(parent) {
    this.root = append(parent, "div", { className: "sheet", innerHTML: FRAME });
    this.grid = this.root.querySelector("table");
    this.scroller = this.grid.parentElement;
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(this.root);
    this.grid.onkeydown = (event) => this.onKey(event);
    this.modes = { gathered: false, editing: false };
    this.serial = 0;
    this.places = new Map();
    for (const button of this.root.querySelectorAll("[data-mode]")) {
      button.onclick = () => {
        this.modes[button.dataset.mode] = !this.modes[button.dataset.mode];
        this.show();
      };
    }
    for (const button of this.root.querySelectorAll("[data-add]")) {
      button.onclick = () => this.add(button.dataset.add);
    }
  }

  update(data, trigger) {
    this.trigger = trigger;
    // An answer to an earlier click would undo the later ones.
    if (data.heard < this.serial && performance.now() - this.sentAt < 3000) return;
    Object.assign(this, structuredClone(data), { serial: data.heard });
    this.modes.editing &&= data.canEdit;
    this.show();
  }

  get width() {
    return this.table.columns.length - this.hasClass;
  }

  send(event, value) {
    this.sentAt = performance.now();
    this.trigger(event, { serial: ++this.serial, value });
    this.show();
  }

  flip(row, column) {
    this.table.crosses[row][column] = !this.table.crosses[row][column];
    this.send("edit", this.table);
  }

  pick(side, number) {
    const picked = new Set(this.marking.picked[side]);
    if (!picked.delete(number)) picked.add(number);
    this.marking.picked = { [side]: [...picked] };
    this.send("pick", this.marking.picked);
  }

  add(list) {
    const { objects, columns, crosses } = this.table;
    const at = list === "objects" ? objects.length : this.width;
    if (list === "objects") {
      objects.push(unusedName("object", objects));
      crosses.push(columns.map(() => false));
    } else {
      columns.splice(at, 0, unusedName("attribute", columns));
      crosses.forEach((row) => row.splice(at, 0, false));
    }
    this.send("edit", this.table);
    this.places.get(`${list} ${at}`).firstChild.click();
  }

  remove(list, number) {
    const { crosses } = this.table;
    for (const items of [this.table[list], ...(list === "objects" ? [crosses] : crosses)]) {
      items.splice(number, 1);
    }
    this.marking = { extent: [], intent: [], implied: [], picked: {}, faded: {}, losses: [], signs: [] };
    this.send("edit", this.table);
  }

  /** Let a name be typed over. Enter, or leaving it, keeps the new one; Escape the old. */
  typeOver(list, number, element) {
    if (element.isContentEditable) return;
    const finish = (text) => {
      element.onblur = element.onkeydown = null;
      element.removeAttribute("contenteditable");
      this.rename(list, number, (element.textContent = text.replace(/\s+/g, " ").trim()));
    };
    element.contentEditable = "plaintext-only";
    element.onblur = () => finish(element.textContent);
    element.onkeydown = (event) => {
      event.stopPropagation(); // Streamlit would take some letters as its shortcuts.
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      finish(event.key === "Enter" ? element.textContent : this.table[list][number]);
      getSelection().removeAllRanges();
      element.focus();
    };
    element.focus();
    getSelection().selectAllChildren(element);
  }

  rename(list, number, name) {
    if (name === this.table[list][number]) return;
    this.table[list][number] = name;
    this.built = this.plan(); // The names are on screen already, and the next click must land.
    this.send("edit", this.table);
  }

  /** All that decides which elements there are. Anything else is only painted on them. */
  plan() {
    const { objects, columns } = this.table;
    const { extent, intent } = this.marking;
    const gather = this.modes.gathered && !this.modes.editing;
    this.rows = sorted(objects.length, gather ? extent : []);
    this.columns = sorted(columns.length, gather ? intent : []);
    return JSON.stringify([objects, columns, this.rows, this.columns, this.hasClass, this.modes, this.canEdit, this.canPick]);
  }

  show() {
    const plan = this.plan();
    if (plan !== this.built) this.rebuild();
    this.built = plan;
    this.paint();
    this.root.style.maxHeight = `calc(${this.height} + ${this.modes.editing ? EDITING_ROOM : 0}px)`;
    this.fit();
  }

  /** The names of the columns stand upright if the table is too wide otherwise. */
  fit() {
    const { scrollLeft, scrollTop } = this.scroller;
    this.root.classList.remove("upright");
    this.root.classList.toggle("upright", this.scroller.scrollWidth > this.scroller.clientWidth);
    Object.assign(this.scroller, { scrollLeft, scrollTop });
  }

  /** Build the table anew. The focus stays, and what has moved slides to its new place. */
  rebuild() {
    const active = this.root.getRootNode().activeElement;
    const focused = [...this.places].find(([, cell]) => cell.contains(active))?.[0];
    const slides = this.places.size < 1000 && !matchMedia("(prefers-reduced-motion)").matches;
    const before = new Map(slides ? [...this.places].map(([key, cell]) => [key, corner(cell)]) : []);
    if (active) active.onblur = null;
    this.build();
    this.fit();
    this.places.get(focused)?.firstChild.focus();
    const moves = [...before].flatMap(([key, [x, y]]) => {
      const cell = this.places.get(key);
      return cell ? [[cell, x - corner(cell)[0], y - corner(cell)[1]]] : [];
    });
    for (const [cell, dx, dy] of moves) {
      cell.animate({ translate: [`${dx}px ${dy}px`, "0 0"] }, { duration: 350, easing: "ease" });
    }
  }

  build() {
    this.grid.replaceChildren();
    this.places = new Map();
    const place = (key, line, tag) => this.places.set(key, append(line, tag)).get(key);
    const head = this.grid.createTHead().insertRow();
    append(head, "td");
    for (const column of this.columns) this.name(place(`columns ${column}`, head, "th"), "columns", column);
    const body = this.grid.createTBody();
    for (const row of this.rows) {
      const line = body.insertRow();
      this.name(place(`objects ${row}`, line, "th"), "objects", row);
      for (const column of this.columns) {
        append(place(`${row} ${column}`, line, "td"), "button", {
          role: "checkbox",
          tabIndex: row || column ? -1 : 0,
          ariaReadOnly: !this.canEdit,
          onclick: () => this.canEdit && this.flip(row, column),
        });
      }
    }
    const foot = this.grid.createTFoot().insertRow();
    append(foot, "th", { textContent: "loses", title: "The objects that adding this attribute takes away" });
    for (const column of this.columns) place(`loss ${column}`, foot, "td");
  }

  name(cell, list, number) {
    const isClass = list === "columns" && number === this.width;
    const isLast = (list === "objects" ? this.table.objects.length : this.width) === 1;
    const text = { className: "name", textContent: this.table[list][number] };
    if (this.modes.editing) {
      const name = append(cell, "span", { ...text, role: "button", tabIndex: -1, spellcheck: false });
      name.onclick = () => this.typeOver(list, number, name);
      if (isClass || isLast) return;
      const title = `Remove ${text.textContent}`;
      const onclick = () => this.remove(list, number);
      append(cell, "button", { className: "remove", title, ariaLabel: title, tabIndex: -1, onclick });
    } else if (!this.canPick) {
      append(cell, "span", { ...text, title: text.textContent });
    } else {
      const side = list === "objects" ? list : "attributes";
      const title = isClass ? "The class to look for: it is no attribute" : `Pick ${text.textContent}`;
      append(cell, "button", { ...text, title, tabIndex: -1, onclick: () => isClass || this.pick(side, number) });
    }
  }

  paint() {
    const { objects, columns, crosses } = this.table;
    const { picked, faded, losses, signs } = this.marking;
    const [extent, intent, implied] = ["extent", "intent", "implied"].map((set) => new Set(this.marking[set]));
    const delta = Math.min(...losses.filter(Boolean));
    const style = (key, classes) => {
      const cell = this.places.get(key);
      cell.className = Object.keys(classes).filter((name) => classes[name]).join(" ");
      return cell;
    };
    const isPicked = (side, number) => picked[side]?.includes(number) ?? false;
    for (const row of this.rows) {
      const { firstChild } = style(`objects ${row}`, { held: extent.has(row), faded: faded.objects?.includes(row) });
      firstChild.ariaPressed = isPicked("objects", row);
    }
    for (const [across, column] of this.columns.entries()) {
      const ofColumn = { class: column === this.width, faded: faded.attributes?.includes(column) };
      const { firstChild } = style(`columns ${column}`, { ...ofColumn, held: intent.has(column) || implied.has(column) });
      firstChild.ariaPressed = isPicked("attributes", column);
      const least = losses[column] === delta;
      style(`loss ${column}`, { least }).textContent = losses[column] || "";
      for (const [down, row] of this.rows.entries()) {
        const inside = extent.has(row) && intent.has(column);
        const claimed = extent.has(row) && implied.has(column);
        const button = style(`${row} ${column}`, {
          ...ofColumn,
          inside,
          band: extent.has(row) || intent.has(column),
          faded: ofColumn.faded || faded.objects?.includes(row),
          claimed: claimed && crosses[row][column],
          lost: (claimed || (extent.has(row) && losses[column])) && !crosses[row][column],
          least: least || claimed,
          top: inside && !extent.has(this.rows[down - 1]),
          bottom: inside && !extent.has(this.rows[down + 1]),
          left: inside && !intent.has(this.columns[across - 1]),
          right: inside && !intent.has(this.columns[across + 1]),
        }).firstChild;
        button.ariaChecked = crosses[row][column];
        button.textContent = crosses[row][column] ? "" : (signs[row]?.[column] ?? "");
        button.ariaLabel = `${objects[row]}: ${columns[column]}`;
      }
    }
    this.grid.tFoot.hidden = !losses.length;
    this.root.querySelector(".caption").textContent = `${counted(objects.length, "object")} × ${counted(this.width, "attribute")}`;
    this.root.querySelector("footer").hidden = !this.modes.editing;
    this.root.querySelector("[data-mode=editing]").hidden = !this.canEdit;
    for (const button of this.root.querySelectorAll("[data-mode]")) {
      button.ariaPressed = this.modes[button.dataset.mode];
    }
  }

  onKey(event) {
    const cell = event.target.closest("th, td");
    if (event.key === "Enter" && event.target.role === "button") {
      event.target.click();
    } else if (event.key === "Delete") {
      cell.querySelector(".remove")?.click();
    } else if (event.key in ARROWS) {
      const [down, across] = ARROWS[event.key];
      const next = this.grid.rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + across];
      next?.firstElementChild?.focus();
    } else {
      return;
    }
    event.preventDefault();
  }
}

const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
const corner = (cell) => [cell.offsetLeft, cell.offsetTop];
const tables = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  if (!tables.has(parentElement)) tables.set(parentElement, new CrossTable(parentElement));
  tables.get(parentElement).update(data, setTriggerValue);
}
