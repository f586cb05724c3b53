// Draws each .plot from the JSON in the live part's data-plots attribute.
const HEIGHT = 140;
const WINDOW_SECONDS = 300;
const plots = new Map();
const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat("en", { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** A canvas cannot read light-dark(), so an element resolves it. */
function colour(name, alpha = 1) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);
}

function spell(box, value) {
  const { shape, unit } = box.dataset;
  if (shape === "share") return `${Math.round(100 * value)}%`;
  if (value === 0) return "0";
  const larger = value >= 1000 && { ms: "s", "µs": "ms" }[unit];
  return `${number.format(larger ? value / 1000 : value)} ${larger || unit || ""}`.trim();
}

function columns(box, data) {
  return box.dataset.shape === "share"
    ? [data.map((step) => step.token), data.map((step) => step.probability)]
    : [data.time, data[box.dataset.series]];
}

function series(shape) {
  const tone = { bars: "warn", share: "bad", dots: "info" }[shape] ?? "accent";
  const stroke = colour(tone);
  const bars = { width: 0, fill: stroke, paths: uPlot.paths.bars({ size: [0.7, 8, 2] }), points: { show: false } };
  return {
    area: { stroke, width: 1.5, fill: colour(tone, 0.12), points: { show: false } },
    dots: { stroke, width: 1.25, points: { show: true, size: 4, fill: stroke } },
    share: { stroke, width: 1.25, fill: colour(tone, 0.1), points: { show: true, size: 4, fill: stroke } },
    bars,
  }[shape];
}

/** The heading shows the value under the pointer, or else the latest. */
function showValue(box, plot) {
  const [places, values] = plot.data;
  const at = plot.cursor.idx ?? values.findLastIndex((value) => value != null);
  const where = box.dataset.shape === "share" ? ` at token ${places[at]}` : "";
  const summed = box.dataset.shape === "bars" && plot.cursor.idx == null;
  box.parentElement.querySelector("output").textContent = summed
    ? `${values.reduce((sum, value) => sum + value, 0)} in 5 min`
    : values[at] == null ? "" : spell(box, values[at]) + where;
}

function create(box, data) {
  const { shape } = box.dataset;
  const byToken = shape === "share";
  const axis = { stroke: colour("muted"), font: `11px ${getComputedStyle(box).fontFamily}`, ticks: { show: false } };
  const whole = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 100000];
  const lastMinutes = (plot) => {
    const end = plot.data[0].at(-1) ?? Date.now() / 1000;
    return [end - WINDOW_SECONDS, end + 2];
  };
  const tokens = (plot) => [(plot.data[0][0] ?? 1) - 1, Math.max(plot.data[0].at(-1) ?? 0, 10) + 1];
  return new uPlot({
    width: box.clientWidth,
    height: HEIGHT,
    padding: [8, 12, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: byToken ? tokens : lastMinutes },
      y: { range: (_plot, _min, max) => [0, byToken ? 1 : Math.max(4, 1.15 * max)] },
    },
    axes: [
      { ...axis, size: 22, grid: { show: false }, incrs: byToken ? whole : [60, 120, 300],
        values: (_plot, ticks) => ticks.map((tick) => (byToken ? tick : clock.format(1000 * tick))) },
      { ...axis, size: 52, space: 28, grid: { stroke: colour("line"), width: 1 }, ...(shape === "bars" && { incrs: whole }),
        values: (_plot, ticks) => ticks.map((tick) => spell(box, tick)) },
    ],
    series: [{}, series(shape)],
    hooks: { setCursor: [(plot) => showValue(box, plot)] },
  }, data, box);
}

function draw() {
  const source = document.querySelector("[data-plots]");
  const json = source && JSON.parse(source.dataset.plots);
  for (const box of document.querySelectorAll(".plot")) {
    const data = columns(box, json);
    if (plots.has(box)) plots.get(box).setData(data);
    else plots.set(box, create(box, data));
    box.classList.toggle("blank", data[1].every((value) => value == null));
    showValue(box, plots.get(box));
    widths.observe(box);
  }
}

const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (target.clientWidth > 0) plots.get(target)?.setSize({ width: target.clientWidth, height: HEIGHT });
  }
});

addEventListener("htmx:afterSwap", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  plots.forEach((plot) => plot.destroy());
  plots.clear();
  draw();
});
draw();
