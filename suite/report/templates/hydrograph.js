"use strict";
const data = JSON.parse(document.getElementById("hydrograph-data").textContent);
const INK = "#1c2430", GRID = "#e3e7ec";
const box = document.querySelector(".hydrograph"), chart = box.querySelector(".chart");
const [reachChoice, spanChoice, logChoice] = [".reach", ".span", ".log"].map((part) => box.querySelector(part));

function inflated(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function unpacked(text) {
  const sorted = new Uint8Array(await inflated(text).arrayBuffer());
  const count = sorted.length / 4;
  return new Float32Array(sorted.map((_, at) => sorted[(at % 4) * count + (at >> 2)]).buffer);
}

async function traces(reach) {
  const { dates, rain } = data.steps[reach.step];
  const flow = async (packed, rest) => ({ x: dates, y: await unpacked(packed), mode: "lines", yhoverformat: ",.3~r", ...rest });
  const all = [];
  if (reach.lower) {
    const band = { legendgroup: "band", line: { width: 0 }, hoverinfo: "skip", legendrank: 2000 };
    all.push(await flow(reach.lower, { ...band, showlegend: false }));
    all.push(await flow(reach.upper, { ...band, name: data.band.name, fill: "tonexty", fillcolor: data.band.colour + "38" }));
  }
  for (const [at, { name, colour, shown }] of data.scenarios.entries()) {
    if (!reach.simulated[at]) continue;
    const own = { legendgroup: "scenario " + at, visible: shown || "legendonly" };
    all.push(await flow(reach.simulated[at], { ...own, name: "Simulated with " + name, line: { color: colour, width: 1.2 } }));
    all.push(await flow(rain[at], { ...own, name: "Rain of " + name, yaxis: "y2", showlegend: false, hovertemplate: "%{y:.1f} mm",
      line: { color: colour, width: 0.8, shape: "hvh" }, fill: "tozeroy", fillcolor: colour + "22" }));
  }
  const observed = await flow(reach.observed, { name: "Observed flow", line: { color: INK, width: 1 }, legendgroup: "observed", legendrank: 1 });
  all.push(observed);
  // A reading between two gaps makes no line, and so gets a dot.
  const alone = dates.map((_, at) => at).filter((at) => !isNaN(observed.y[at]) && isNaN(observed.y[at - 1]) && isNaN(observed.y[at + 1]));
  if (alone.length) {
    all.push({ x: alone.map((at) => dates[at]), y: alone.map((at) => observed.y[at]), mode: "markers",
      marker: { color: INK, size: 4 }, legendgroup: "observed", showlegend: false, hoverinfo: "skip" });
  }
  return all;
}

function layout(reach, names) {
  const axis = { gridcolor: GRID, zeroline: false, automargin: true };
  const note = (text, rest) => ({ text, showarrow: false, yref: "paper", font: { size: 12, color: "#5b6572" }, ...rest });
  const [from, to] = data.validation, monthly = reach.step === "monthly", { dates } = data.steps[reach.step];
  // The legend gives each name the width of the longest, and takes its rows out of the plot's height.
  const width = chart.clientWidth, longest = Math.max(...names.flatMap((name) => name.split("<br>")).map((line) => line.length));
  const rows = names.join().split("<br>").length - 1 + Math.ceil(names.length / Math.max(1, Math.floor((width - 70) / (50 + 7 * longest))));
  const height = width < 600 ? 380 : 500;
  return {
    height: height + 20 * rows,
    margin: { l: 40, r: 8, t: 26, b: 10 },
    font: { family: "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", size: width < 600 ? 12 : 13, color: INK },
    hovermode: "x unified",
    hoverlabel: { namelength: 50 },
    legend: { orientation: "h", x: 0, y: -50 / height, yanchor: "top", traceorder: "normal", maxheight: 40 + 20 * rows },
    xaxis: { ...axis, type: "date", range: [dates[0], dates.at(-1)], hoverformat: monthly ? "%Y-%m" : "%Y-%m-%d", showline: true, tickangle: 0 },
    yaxis: { ...axis, domain: [0, 0.76], fixedrange: true, tickformat: ",~r", title: { text: monthly ? "Monthly flow (m³/s)" : "Flow (m³/s)" } },
    yaxis2: { ...axis, domain: [0.82, 1], fixedrange: true, nticks: 3, title: { text: "Rain (mm)" } },
    shapes: from ? [{ type: "rect", layer: "below", x0: from, x1: to, yref: "paper", y0: 0, y1: 1, fillcolor: "#eef1f5", line: { width: 0 } }] : [],
    annotations: [
      ...(from ? [note("Validation", { x: from, xanchor: "left", y: 0.79, yanchor: "middle" })] : []),
      ...(data.synthetic ? [note("<b>Synthetic data</b>", { xref: "paper", x: 0, y: 1, yanchor: "bottom", font: { color: "#9a3412" } })] : []),
    ],
  };
}

// Over two or three powers of ten plotly labels every digit, and those labels overprint.
function logTicks(low, high) {
  for (const [digits, stride] of [[[1, 2, 5], 1], [[1, 3], 1], [[1], 1], [[1], 2]]) {
    const ticks = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += stride) {
      ticks.push(...digits.map((digit) => Number(digit + "e" + power)).filter((tick) => tick >= low && tick <= high));
    }
    if (ticks.length <= 8) return ticks;
  }
}

// plotly fits an axis to a whole series. This fits both to the days in view, so that low flows open up on zooming.
function fit() {
  const [first, last] = chart.layout.xaxis.range.map((end) => String(end).slice(0, 10));
  const top = { y: 0, y2: 1 };
  let least = Infinity;
  for (const { x, y, yaxis = "y", visible = true, hoverinfo } of chart.data) {
    if (visible !== true) continue;
    for (let at = 0; at < x.length; at++) {
      if (x[at] < first || x[at] > last || !(y[at] > 0)) continue;
      top[yaxis] = Math.max(top[yaxis], y[at]);
      if (yaxis === "y" && hoverinfo !== "skip") least = Math.min(least, y[at]);
    }
  }
  const most = top.y || 1, lowest = Math.max(Math.min(least, most / 10), most / 1e5), isLog = logChoice.checked;
  return Plotly.relayout(chart, {
    "yaxis.type": isLog ? "log" : "linear",
    "yaxis.range": isLog ? [Math.log10(lowest), Math.log10(1.3 * most)] : [0, 1.05 * most],
    "yaxis.tickmode": isLog ? "array" : "auto",
    "yaxis.tickvals": isLog ? logTicks(lowest, 1.3 * most) : null,
    "yaxis2.range": [1.05 * top.y2, 0],
  });
}

function listSpans(reach) {
  const { dates } = data.steps[reach.step];
  const years = [...new Set(dates.map((date) => date.slice(0, 4)))].map((year) => [year, year + "-01-01", year + "-12-31"]);
  const spans = [["The whole record", dates[0], dates.at(-1)], ...reach.spans, ...years];
  spanChoice.replaceChildren(...spans.map(([title, ...ends]) => new Option(title, ends.join(" "))), new Option("As zoomed", ""));
  spanChoice.lastChild.hidden = true;
}

async function draw() {
  const reach = data.reaches[reachChoice.value], lines = await traces(reach);
  const frame = layout(reach, lines.filter((line) => line.showlegend !== false).map((line) => line.name));
  chart.style.height = frame.height + "px";
  logChoice.checked = reach.isLog;
  listSpans(reach);
  await Plotly.newPlot(chart, lines, frame, {
    responsive: true, displaylogo: false, typesetMath: false, showTips: false, doubleClick: "reset",
    modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
    toImageButtonOptions: { filename: "hydrograph", scale: 3 },
  });
  chart.on("plotly_relayout", (change) => {
    if ("yaxis.type" in change) return;
    spanChoice.value = chart.layout.xaxis.range.join(" ");
    if (spanChoice.selectedIndex < 0) spanChoice.value = "";
    fit();
  });
  chart.on("plotly_restyle", fit);
  await fit();
}

async function start() {
  const plotly = document.createElement("script");
  plotly.textContent = await inflated(document.getElementById("library").textContent).text();
  document.body.append(plotly);
  await draw();
  reachChoice.addEventListener("change", draw);
  logChoice.addEventListener("change", fit);
  spanChoice.addEventListener("change", () => Plotly.relayout(chart, { "xaxis.range": spanChoice.value.split(" ") }));
  box.querySelector("fieldset").disabled = false;
}

box.hidden = false;
// A finger scrolls the page, since plotly never hears of it. A tap still arrives, as a click of the mouse.
box.addEventListener("touchstart", (touch) => touch.stopPropagation(), { capture: true, passive: true });
// It is drawn when it first comes near the window, so that the page opens at once.
const watcher = new IntersectionObserver((seen) => {
  if (seen.some((each) => each.isIntersecting)) {
    watcher.disconnect();
    start();
  }
}, { rootMargin: "1500px" });
watcher.observe(box);
