// Scrolls the container named by `data.key` into view, once for each new `data.turn`.

export default function ({ data, parentElement }) {
  if (window.revealedTurn === data.turn) return;
  window.revealedTurn = data.turn;
  const container = parentElement.closest(`.st-key-${data.key}`);
  const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  container.scrollIntoView({ behavior: isCalm ? "instant" : "smooth", block: "nearest" });
}
