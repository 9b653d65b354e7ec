// Keys that press Undo, Redo and Learn's steps.
// Streamlit's own shortcuts pass over a number that is being typed.

const press = (key) => document.querySelector(`.st-key-${key} button`)?.click();

function onKey(page, event) {
  const [target] = event.composedPath();
  const isText = target.isContentEditable || target.matches("textarea, input[type=text]:not([role=combobox])");
  const step = { PageDown: "learn-Next", PageUp: "learn-Back" }[event.key];
  if (step && document.querySelector(`.st-key-${step}`) && target.ariaExpanded !== "true") {
    // Leaving a field sends what was typed there, which must arrive before the step.
    const isTyping = target.matches("input");
    if (isTyping) target.blur();
    setTimeout(() => press(step), isTyping ? 200 : 0);
  } else if ((event.ctrlKey || event.metaKey) && /^[yz]$/i.test(event.key) && !isText) {
    press(event.shiftKey || /y/i.test(event.key) ? `${page}-redo` : `${page}-undo`);
  } else {
    return;
  }
  event.preventDefault();
  event.stopPropagation();
}

export default function ({ data: page }) {
  const listener = (event) => onKey(page, event);
  document.removeEventListener("keydown", window.hassescopeKeys, true);
  document.addEventListener("keydown", (window.hassescopeKeys = listener), true);
  return () => document.removeEventListener("keydown", listener, true);
}
