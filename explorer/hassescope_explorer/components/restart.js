// Notices that the server is gone, says so, and hands the tab's backup to the next one.

const BASE = `/${location.pathname.split("/")[1]}`;
const KEEP_OPEN = "Keep this tab open: it can then bring its work back.";
const NEWS = {
  stopped: `Hassescope has stopped. Start it again, on the same port. ${KEEP_OPEN}`,
  restarted: `Hassescope was restarted. Open its newly printed address in another tab. ${KEEP_OPEN}`,
  reachable: "Hassescope was restarted. This tab still has your choices, your runs and your Learn table.",
};

function tell(news, action) {
  const old = document.querySelector(".lost-server");
  if (old?.dataset.news === news) return;
  old?.remove();
  if (!news) return;
  const banner = document.body.appendChild(document.createElement("div"));
  Object.assign(banner, { className: "lost-server", role: "alert", textContent: NEWS[news] });
  // Streamlit's own dialog would make all else inert.
  Object.assign(banner.dataset, { news, reactAriaTopLayer: true });
  if (!action) return;
  const button = banner.appendChild(document.createElement("button"));
  Object.assign(button, { textContent: "Bring my work back", onclick: action });
}

// The backup stays in this variable, since browsers write their storages to disk.
function watchServer(tab) {
  let successor;
  const answers = (base) => fetch(`${base}/_stcore/health`).then(({ ok }) => ok, () => null);

  async function moveOn() {
    const reply = await fetch(`${successor}/restore`, { method: "POST", body: tab.backup });
    const query = reply.ok ? `?tab=${await reply.text()}` : "";
    location.replace(`${successor}/${location.pathname.split("/")[2] ?? ""}${query}`);
  }

  // Only tabs of the same host and port hear this. The path is of no use without the cookie.
  const tabs = new BroadcastChannel("hassescope");
  tabs.onmessage = ({ data: base }) => {
    if (base !== BASE && /^\/\w+$/.test(base)) successor = base;
  };
  tabs.postMessage(BASE);

  setInterval(async () => {
    const accepted = await answers(BASE);
    if (accepted) tell(undefined);
    else if (accepted === null) tell("stopped");
    else if (successor && (await answers(successor))) tell("reachable", moveOn);
    else tell("restarted");
  }, 1500);
}

export default function ({ data }) {
  if (!window.hassescopeTab) watchServer((window.hassescopeTab = {}));
  window.hassescopeTab.backup = data.backup;
}
