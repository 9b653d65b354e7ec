// A list that Python has written, whose items select.

export default function ({ parentElement, data, setTriggerValue }) {
  const root =
    parentElement.querySelector(".ranking") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "ranking";
  root.style.maxHeight = data.height ?? "";
  if (root.html !== data.html) root.innerHTML = root.html = data.html;

  const rows = [...root.querySelectorAll("li")];
  const mark = (numbers) =>
    rows.forEach((row, number) => row.classList.toggle("selected", numbers.includes(number)));
  mark(data.selected);

  // Only the list scrolls to the selected row; `scrollIntoView` would move the page too.
  const shown = rows[data.selected.at(-1)];
  if (shown && shown !== root.shown) {
    const highest = shown.offsetTop + shown.offsetHeight - root.clientHeight;
    root.scrollTop = Math.min(Math.max(root.scrollTop, highest), shown.offsetTop);
  }
  root.shown = shown;

  rows.forEach((row, number) => {
    row.onclick = ({ shiftKey }) => {
      if (!shiftKey) mark([number]);
      setTriggerValue("select", { row: number, second: shiftKey });
    };
    row.onkeydown = (event) => {
      const next = rows[number + { ArrowUp: -1, ArrowDown: 1, Enter: 0, " ": 0 }[event.key]];
      if (!next) return;
      event.preventDefault();
      next.focus();
      next.onclick(event);
    };
  });
}
