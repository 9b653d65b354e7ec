// Keys that press Learn's buttons. Streamlit's own shortcuts pass over a number that is being typed.

const press = (key) => document.querySelector(`.st-key-${key} button`)?.click();

function onKey(event) {
  const [target] = event.composedPath();
  const isText = target.isContentEditable || target.matches("textarea, input[type=text]:not([role=combobox])");
  const step = { PageDown: "learn-Next", PageUp: "learn-Back" }[event.key];
  if (step && document.querySelector(`.st-key-${step}`) && target.ariaExpanded !== "true") {
    // Leaving a field sends what was typed there, which must arrive before the step.
    const isTyping = target.matches("input");
    if (isTyping) target.blur();
    setTimeout(() => press(step), isTyping ? 200 : 0);
  } else if ((event.ctrlKey || event.metaKey) && /^[yz]$/i.test(event.key) && !isText) {
    press(event.shiftKey || /y/i.test(event.key) ? "learn-redo" : "learn-undo");
  } else {
    return;
  }
  event.preventDefault();
  event.stopPropagation();
}

export default function () {
  document.addEventListener("keydown", onKey, true);
  return () => document.removeEventListener("keydown", onKey, true);
}
