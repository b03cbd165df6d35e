// Conveniences only: the page reads in full without them.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function makeSortable(table) {
  const body = table.tBodies[0];
  const text = (row, column) => {
    const cell = row.cells[column];
    return cell ? (cell.dataset.order ?? cell.textContent).trim() : "";
  };
  const plain = (written) => written.replace(/(?<=\d),(?=\d{3})|[\u200e\u2066-\u2069]/g, "").replaceAll("−", "-");
  // A band that is open at one end, such as "below 1,080", stands beside the one that starts there.
  const number = (written) => {
    const [, opening, digits] = written.match(/^(<|below |>|above |†)?([-+]?\d*\.?\d+(?:e[-+]?\d+)?)/) ?? [];
    const side = { "<": -1, "below ": -1, ">": 1, "above ": 1 }[opening] ?? 0;
    return Number(digits) + side * 1e-9 * (Math.abs(digits) || 1e-9);
  };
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
        const [a, b] = [plain(text(first, column)), plain(text(second, column))];
        const [x, y] = [number(a), number(b)];
        // Words such as "insufficient data" follow the numbers in either direction.
        if (isNaN(x) !== isNaN(y)) return isNaN(x) ? 1 : -1;
        return sign * (x - y || a.localeCompare(b, undefined, { numeric: true }));
      };
      body.append(...all(":scope > :not(.total)", body).sort(compare), ...all(":scope > .total", body));
    });
  });
}

const note = (className, textContent) => Object.assign(document.createElement("p"), { className: `note ${className}`, textContent });

// Only on screen, and each place that loses something says so. Returns the curves that match, the best first.
function filterFeatures(wanted) {
  const needle = wanted.trim().toLowerCase();
  const folded = (text) => text.replaceAll("\u200e", "").toLowerCase();
  all(".filter-note").forEach((old) => old.remove());
  for (const part of all("[data-feature]")) part.classList.toggle("filtered-out", !folded(part.dataset.feature).includes(needle));
  for (const part of all("[data-unfiltered]")) part.classList.toggle("filtered-out", needle !== "");
  const say = (place, hidden, what) => hidden && place.after(note("filter-note", `The search for “${wanted.trim()}” hides ${hidden} ${what}${hidden > 1 ? "s" : ""} here.`));
  for (const table of all(".scroll")) say(table, all("tr.filtered-out", table).length, "row");
  for (const section of all("main > section")) say(section.querySelector("h2"), all(":is(section, div).filtered-out", section).length, "part");
  const curves = all(".feature:not(.filtered-out)");
  const found = curves.length
    ? `${curves.length} of ${all(".feature").length} curves`
    : all("[data-feature]:not(.filtered-out)").length
      ? "This input has no curve. List it under features in the config."
      : "No input has such a name.";
  document.getElementById("filter-count").textContent = needle ? found : "";
  const isExact = (curve) => folded(curve.dataset.name) === needle || folded(curve.dataset.feature).startsWith(`${needle} `);
  return needle ? curves.sort((first, second) => isExact(second) - isExact(first)) : [];
}

// Of siblings that differ by class, show the chosen class, or else the first and why.
function showClass(picker) {
  const [chosen, name] = [picker?.value, picker?.selectedOptions[0].dataset.name];
  all(".class-note").forEach((old) => old.remove());
  for (const parent of new Set(all("[data-class]").map((part) => part.parentElement))) {
    const parts = all(":scope > [data-class]", parent);
    const own = parts.find((part) => part.dataset.class === chosen);
    for (const part of parts) part.hidden = part !== (own ?? parts[0]);
    if (chosen && !own) parts[0].prepend(note("class-note", `This shows another class. To keep the card small, it is not drawn for “${name}”.`));
  }
  for (const figure of chosen ? all("figure:not([data-class])") : []) figure.append(note("class-note", "This figure covers all classes."));
}

// On a narrow screen the contents fold into a bar that stays in view.
function foldContents(side) {
  const [narrow, details] = [matchMedia("(max-width: 62rem)"), side.querySelector("details")];
  const fold = () => (details.open = !narrow.matches);
  side.classList.add("folding");
  narrow.addEventListener("change", fold);
  all("ol a", side).forEach((link) => link.addEventListener("click", fold));
  fold();
  return { fold };
}

// A card that was mailed or copied alone has no files beside it, so it gets no links to them.
function linkFiles(holder) {
  const [folder, file] = location.pathname.split("/").slice(-2);
  if (file !== "card.html" || ![holder.dataset.run, "latest"].includes(folder)) return;
  const titles = { "../index.html": "All runs of this model", "card.pdf": "PDF", "card.docx": "Word", "card.xlsx": "Excel", "card.json": "Results, as JSON" };
  const tables = document.createElement("details");
  tables.append(Object.assign(document.createElement("summary"), { textContent: "Tables, as CSV" }));
  for (const href of JSON.parse(holder.dataset.files)) {
    const link = Object.assign(document.createElement("a"), { href, textContent: titles[href] ?? href.replace("tables/", "") });
    (href in titles ? holder : tables).append(link);
  }
  holder.append(tables);
  holder.hidden = false;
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
  const links = new Map(all(".side ol a").map((link) => [document.querySelector(link.hash), link]));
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
  const away = Math.max(1, (1.25 * stage.clientHeight) / stage.clientWidth); // so that a narrow stage crops nothing
  const layout = {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    font: { family: getComputedStyle(stage).fontFamily, size: 11 },
    scene: {
      xaxis: axis(scene.x),
      yaxis: axis(scene.y),
      zaxis: { title: { text: onAxis(scene.title) }, tickformat: scene.percent ? "~%" : "" },
      aspectratio: { x: 1, y: 1, z: 0.7 },
      camera: { eye: { x: -1.35 * away, y: -1.35 * away, z: 0.75 * away }, center: { x: 0, y: 0, z: -0.15 } },
    },
  };
  // The wheel belongs to the page.
  stage.addEventListener("wheel", (event) => event.stopPropagation(), true);
  return Plotly.newPlot(stage, [surface], layout, { displayModeBar: false, responsive: true, typesetMath: false, scrollZoom: false });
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
all("#files").forEach(linkFiles);
const [search, picker] = ["feature-filter", "class-switch"].map((id) => document.getElementById(id));
const [contents] = all(".side").map(foldContents);
search?.addEventListener("input", () => {
  const [first] = filterFeatures(search.value);
  first?.scrollIntoView();
});
search?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  contents.fold();
  filterFeatures(search.value)[0]?.scrollIntoView();
});
picker?.addEventListener("change", () => showClass(picker));
// After Back, a browser fills in the controls again without saying so, and only once the page is shown.
const matchControls = () => (showClass(picker), search && filterFeatures(search.value));
addEventListener("pageshow", () => setTimeout(matchControls));
matchControls();
showValuesOnHover();
markSectionInView();
