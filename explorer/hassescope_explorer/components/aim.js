// On every page, keeps the mouse and the keyboard on what they were aimed at while it is redrawn.

const DOUBLE_CLICK = 500; // Milliseconds.
const CONTROL = "button, a[href], input, textarea";
const OVERLAY = "[role=dialog], [role=menu], [role=listbox]";

/** A renewed widget is another element under the same key. */
function keyOf(element) {
  const classes = element.closest(".stElementContainer")?.classList ?? [];
  return [...classes].find((name) => name.startsWith("st-key-"));
}

function controlsOf(key) {
  const all = document.querySelector(`.${CSS.escape(key)}`)?.querySelectorAll(CONTROL) ?? [];
  return [...all].filter((each) => each.checkVisibility());
}

/** The second half of a double click does not press a button that has taken the first one's place. */
function guardDoubleClicks() {
  let first;
  const onClick = (event) => {
    if (!event.detail) return; // It comes from the keyboard.
    const button = event.target.closest(".stButton button");
    const key = button && keyOf(button);
    const isQuickRepeat = key && key === first?.key && event.timeStamp - first.at < DOUBLE_CLICK;
    if (button && first?.button && button !== first.button && (event.detail > 1 || isQuickRepeat)) {
      event.stopPropagation();
    } else {
      first = { button, key, at: event.timeStamp };
    }
  };
  document.addEventListener("click", onClick, true);
}

/** A popover takes the focus. When the focused element goes, its successor or opener gets it. */
function keepFocus() {
  let last, opener, popover;
  document.addEventListener("focusin", ({ target: element }) => {
    const key = keyOf(element);
    last = { element, key, place: key && controlsOf(key).indexOf(element) };
    if (!element.closest(OVERLAY)) opener = last;
  });
  const find = ({ element, key, place }) => (element.isConnected ? element : key && controlsOf(key)[place]);
  new MutationObserver(() => {
    const open = document.querySelector("[data-testid=stPopoverBody]");
    if (open && open !== popover && !open.contains(document.activeElement)) {
      open.tabIndex = -1;
      open.focus({ preventScroll: true });
    }
    // It cannot take the focus until it has been given its place.
    if (!open || open.contains(document.activeElement)) popover = open;
    if (last && !last.element.isConnected && document.activeElement === document.body) {
      (find(last) || (opener && find(opener)))?.focus({ preventScroll: true });
    }
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["style"] });
}

export default function () {
  if (window.hassescopeAim) return;
  window.hassescopeAim = true;
  guardDoubleClicks();
  keepFocus();
}
