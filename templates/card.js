// Conveniences only: the page reads in full without them.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function makeSortable(table) {
  const body = table.tBodies[0];
  const text = (row, column) => {
    const cell = row.cells[column];
    return cell ? (cell.dataset.order ?? cell.textContent).trim() : "";
  };
  const number = (written) => parseFloat(written.replace(/^[<>]|,/g, "").replaceAll("−", "-"));
  const headings = all("thead th", table);
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const compare = (first, second) => {
        const [a, b] = [text(first, column), text(second, column)];
        const [x, y] = [number(a), number(b)];
        // Words such as "insufficient data" follow the numbers in either direction.
        if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
        return sign * (x - y || a.localeCompare(b, undefined, { numeric: true }));
      };
      body.append(...[...body.rows].sort(compare));
    });
  });
}

function filterFeatures(wanted) {
  const needle = wanted.trim().toLowerCase();
  const name = (part) => part.dataset.feature.replaceAll("\u200e", "").toLowerCase();
  for (const part of all("[data-feature]")) part.hidden = !name(part).includes(needle);
  const [shown, sections] = [all(".feature:not([hidden])").length, all(".feature").length];
  document.getElementById("filter-count").textContent = needle ? `${shown} of ${sections} feature sections` : "";
}

// Of siblings that differ by class, show the chosen class, or else the first.
function showClass(chosen) {
  for (const parent of new Set(all("[data-class]").map((part) => part.parentElement))) {
    const parts = all(":scope > [data-class]", parent);
    const shown = parts.find((part) => part.dataset.class === chosen) ?? parts[0];
    for (const part of parts) part.hidden = part !== shown;
  }
}

function showValuesOnHover() {
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
  document.querySelector("main").append(tip);
  const hide = () => (tip.hidden = true);
  addEventListener("keydown", (event) => event.key === "Escape" && hide());
  addEventListener("scroll", hide);
  for (const image of all("img[data-spots]")) {
    let spots;
    const show = (event) => {
      spots ??= JSON.parse(image.dataset.spots);
      const box = image.getBoundingClientRect();
      const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
      const spot = spots.find(([left, top, w, h]) => x >= left && x <= left + w && y >= top && y <= top + h);
      tip.hidden = !spot;
      if (!spot) return;
      tip.textContent = spot[4];
      tip.style.left = "0";
      tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
      tip.style.top = `${Math.max(0, event.clientY - tip.offsetHeight - 10)}px`;
    };
    image.addEventListener("pointermove", show);
    image.addEventListener("click", show);
    image.addEventListener("pointerleave", hide);
  }
}

function markSectionInView() {
  const links = new Map(all(".side a").map((link) => [document.querySelector(link.hash), link]));
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) links.get(target).ariaCurrent = isIntersecting ? "true" : null;
    },
    { rootMargin: "-20% 0px -80% 0px" },
  );
  for (const section of links.keys()) observer.observe(section);
}

let plotlyLoaded;
async function loadPlotly() {
  const packed = Uint8Array.from(atob(document.getElementById("plotly").textContent), (c) => c.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const script = document.createElement("script");
  script.textContent = await new Response(unpacked).text();
  document.head.append(script);
}

// Plotly reads tags in every label, but decodes entities only on hover. A zero-width space defuses a tag.
const onAxis = (text) => text.replaceAll("<", "<\u200b");
const onHover = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function drawSurface(stage, scene) {
  const axis = ({ title, at, labels, ticks }) => ({
    title: { text: onAxis(title) },
    ...(ticks && { tickvals: ticks.map((i) => at[i]), ticktext: ticks.map((i) => onAxis(labels[i])) }),
  });
  const written = new Intl.NumberFormat("en", {
    style: scene.percent ? "percent" : "decimal",
    maximumSignificantDigits: 4,
  });
  const hover = (z, row, column) =>
    [
      `${scene.x.title}: ${scene.x.labels[column]}`,
      `${scene.y.title}: ${scene.y.labels[row]}`,
      `${scene.title}: ${written.format(z)}`,
    ].map(onHover).join("<br>");
  const accent = getComputedStyle(stage).getPropertyValue("--accent").trim();
  const surface = {
    type: "surface",
    x: scene.x.at,
    y: scene.y.at,
    z: scene.z,
    text: scene.z.map((cells, row) => cells.map((z, column) => hover(z, row, column))),
    hoverinfo: "text",
    colorscale: [[0, "#e3eaf0"], [1, accent]],
    showscale: false,
  };
  const layout = {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    font: { family: getComputedStyle(stage).fontFamily, size: 11 },
    scene: {
      xaxis: axis(scene.x),
      yaxis: axis(scene.y),
      zaxis: { title: { text: onAxis(scene.title) }, tickformat: scene.percent ? "~%" : "" },
      aspectratio: { x: 1, y: 1, z: 0.7 },
      camera: { eye: { x: -1.25, y: -1.25, z: 0.7 }, center: { x: 0, y: 0, z: -0.15 } },
    },
  };
  return Plotly.newPlot(stage, [surface], layout, { displayModeBar: false, responsive: true, typesetMath: false });
}

function offerSurface(holder) {
  const button = holder.querySelector("button");
  const offer = button.textContent;
  let stage;
  holder.hidden = false;
  button.addEventListener("click", async () => {
    // Browsers allow only a few WebGL contexts, so a closed surface gives its own back.
    if (stage) {
      Plotly.purge(stage);
      stage.remove();
      [stage, button.textContent] = [null, offer];
      return;
    }
    button.disabled = true;
    button.textContent = "Loading…";
    await (plotlyLoaded ??= loadPlotly());
    stage = holder.appendChild(Object.assign(document.createElement("div"), { className: "scene" }));
    await drawSurface(stage, JSON.parse(holder.dataset.scene));
    button.disabled = false;
    button.textContent = "Hide the 3D surface (drag it to rotate)";
    button.focus({ preventScroll: true });
  });
}

all("table.sortable").forEach(makeSortable);
all(".surface").forEach(offerSurface);
all(".controls").forEach((controls) => (controls.hidden = false));
document.getElementById("feature-filter")?.addEventListener("input", (event) => filterFeatures(event.target.value));
document.getElementById("class-switch")?.addEventListener("change", (event) => showClass(event.target.value));
showClass(document.getElementById("class-switch")?.value);
showValuesOnHover();
markSectionInView();
