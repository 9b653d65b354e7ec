// Scrolls the page to its top, once for each new `data.turn`.

export default function ({ data, parentElement }) {
  if (window.toppedTurn === data.turn) return;
  window.toppedTurn = data.turn;
  parentElement.closest("[data-testid=stMain]").scrollTo({ top: 0 });
}
