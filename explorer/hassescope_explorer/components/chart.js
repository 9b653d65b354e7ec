// Draws a plotly figure with Plotly.react, in the colours of the page's theme.

const loadPlotly = () =>
  (window.plotlyLoaded ??= new Promise((resolve) => {
    const src = `/${location.pathname.split("/")[1]}/plotly.min.js`;
    const script = Object.assign(document.createElement("script"), { src });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  }));

const DOUBLE_CLICK_MS = 500;
const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  modeBarButtons: [["toImage", "resetScale2d"]],
  toImageButtonOptions: { format: "svg", filename: "chart" },
};

function template(element, palette) {
  const style = getComputedStyle(element);
  const token = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const [text, paper, line] = ["text-color", "background-color", "border-color"].map(token);
  const axis = {
    automargin: true,
    gridcolor: "rgba(128, 128, 128, 0.16)",
    linecolor: line,
    zeroline: false,
    ticklabelstandoff: 3,
    title: { standoff: 6, font: { size: 12 } },
  };
  const font = { family: token("font"), color: text, size: 12 };
  return {
    layout: {
      font,
      colorway: palette,
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      margin: { l: 8, r: 8, t: 8, b: 8 },
      title: { x: 0, xref: "container", automargin: true, font: { size: 14 } },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      hoverlabel: { bgcolor: paper, bordercolor: line, font, namelength: -1 },
      modebar: { bgcolor: paper, color: "#8a919c", activecolor: text },
      xaxis: { ...axis, showline: true },
      yaxis: axis,
    },
  };
}

function createChart(parent) {
  const chart = parent.appendChild(document.createElement("div"));
  chart.className = "chart";
  chart.role = "img";
  chart.observer = new ResizeObserver(() => {
    if (chart.data && chart.offsetWidth) window.Plotly.Plots.resize(chart);
  });
  chart.observer.observe(chart);
  return chart;
}

export default function ({ data, parentElement, setTriggerValue }) {
  // Without a figure it only fetches plotly, once the page itself has had time to load.
  if (!data.figure) return void setTimeout(loadPlotly, 1000);
  const chart = parentElement.querySelector(".chart") ?? createChart(parentElement);
  chart.ariaLabel = data.alt;
  chart.style.height = `${data.height}px`;

  loadPlotly().then(async (Plotly) => {
    if (!chart.isConnected) return;
    const figure = JSON.parse(data.figure);
    const layout = { uirevision: "kept", ...figure.layout, template: template(chart, data.palette) };
    await Plotly.react(chart, figure.data, layout, CONFIG);
    chart.removeAllListeners?.("plotly_click");
    chart.on?.("plotly_click", ({ event, points: [{ x, y, customdata, curveNumber, pointNumber }] }) => {
      // The second half of a double click would act on whatever the first has left there.
      const isRepeat = event.timeStamp - chart.clickedAt < DOUBLE_CLICK_MS;
      const isNear = Math.hypot(event.clientX - chart.clickX, event.clientY - chart.clickY) < 5;
      Object.assign(chart, { clickedAt: event.timeStamp, clickX: event.clientX, clickY: event.clientY });
      if (isRepeat && isNear) return;
      setTriggerValue("click", { x, y, customdata, trace: curveNumber, index: pointNumber });
    });
  });

  // Streamlit also cleans up components that stay, when the fragment around them changes.
  return () =>
    setTimeout(() => {
      if (chart.isConnected) return;
      chart.observer.disconnect();
      window.Plotly?.purge(chart);
    }, 1000);
}
