"use strict";

// Each chart carries its points: [time, mean, lowest, highest, trust] for each series.
const TRUST = ["", " (estimated)", " (suspect)"];
const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

function nearest(points, time) {
  return points.reduce((best, point) =>
    Math.abs(point[0] - time) < Math.abs(best[0] - time) ? point : best);
}

function describe([, mean, lowest, highest, trust]) {
  const range = lowest < highest ? `, from ${number.format(lowest)} to ${number.format(highest)}` : "";
  return number.format(mean) + range + TRUST[trust];
}

function followPointer(chart) {
  const readout = chart.closest(".card").querySelector(".readout");
  const cursor = chart.querySelector(".cursor");
  const resting = readout.textContent;
  const start = Number(chart.dataset.start);
  const length = Number(chart.dataset.end) - start;
  const series = [...chart.querySelectorAll("[data-points]")];

  function show(event) {
    const box = chart.getBoundingClientRect();
    const { width, height } = chart.viewBox.baseVal;
    const time = start + length * (event.clientX - box.left) / box.width;
    const points = series.map(line => nearest(JSON.parse(line.dataset.points), time));
    const values = points.map((point, index) =>
      (series.length > 1 ? `${series[index].dataset.name} ` : "") + describe(point));

    cursor.setAttribute("d", `M${length ? (points[0][0] - start) / length * width : 0} 0V${height}`);
    readout.textContent = `at ${points[0][0].toFixed(3)} s: ${values.join("; ")}`;
  }

  chart.addEventListener("pointermove", show);
  chart.addEventListener("pointerdown", show);
  chart.addEventListener("mouseleave", () => {
    cursor.removeAttribute("d");
    readout.textContent = resting;
  });
}

document.querySelectorAll("svg[data-start]").forEach(followPointer);

document.querySelectorAll(".flame").forEach(graph => graph.addEventListener("click", ({ target }) => {
  graph.style.setProperty("--from", target.style.getPropertyValue("--x") || 0);
  graph.style.setProperty("--span", target.style.getPropertyValue("--w") || 1);
}));
