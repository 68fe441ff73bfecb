"use strict";

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const cell = (row) => row.cells[header.cellIndex];
  const rows = [...body.rows];
  const numeric = rows.some((row) => "value" in cell(row).dataset);
  const order = header.getAttribute("aria-sort");
  const descending = order ? order === "ascending" : numeric;
  const sign = descending ? -1 : 1;
  const number = (row) => Number(cell(row).dataset.value ?? sign * Number.MAX_VALUE); // Empty cells go last.
  const compare = numeric
    ? (a, b) => number(a) - number(b)
    : (a, b) => cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true });
  body.append(...rows.sort((a, b) => sign * compare(a, b)));
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}

const WIDTH = 560;
const FLATTENING = 0.36;
const byId = (id) => document.getElementById(id);
let testSet;

function svgElement(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function pairsOf(flat) {
  const pairs = new Map();
  for (let k = 0; k < flat.length; k += 2) {
    const i = flat[k];
    const j = i + Math.abs(flat[k + 1]);
    pairs.set(`${i + 1}-${j + 1}`, { i, j, knot: flat[k + 1] < 0 });
  }
  return pairs;
}

function arcFigure(method, predicted, reference, length) {
  const reach = (FLATTENING * WIDTH) / 2 + 2;
  const svg = svgElement("svg", { viewBox: `0 ${-reach} ${WIDTH} ${2 * reach}`, role: "img", "aria-label": method });
  const x = (base) => ((base + 0.5) * WIDTH) / length;
  const tally = { right: 0, wrong: 0, missed: 0 };
  for (const [pairs, others, unmatched, above] of [[predicted, reference, "wrong", 1], [reference, predicted, "missed", 0]]) {
    for (const [name, { i, j, knot }] of pairs) {
      const verdict = others.has(name) ? "right" : unmatched;
      if (above || verdict === "missed") tally[verdict] += 1;
      const radius = (x(j) - x(i)) / 2;
      const d = `M${x(i)} 0A${radius} ${radius * FLATTENING} 0 0 ${above} ${x(j)} 0`;
      const arc = svg.appendChild(svgElement("path", { d, class: knot ? `${verdict} knot` : verdict }));
      arc.appendChild(svgElement("title", {})).textContent = name;
    }
  }
  svg.append(svgElement("path", { d: `M0 0H${WIDTH}`, class: "backbone" }));
  const figure = document.createElement("figure");
  const caption = figure.appendChild(document.createElement("figcaption"));
  caption.appendChild(document.createElement("strong")).textContent = method;
  caption.append(`: ${tally.right} right, ${tally.wrong} wrong, ${tally.missed} missed`);
  figure.append(svg);
  return figure;
}

function showRna() {
  const rna = testSet.rnas[byId("rna").value];
  byId("sequence").textContent = rna ? rna[2] : "No RNA matches the filter.";
  const draw = (method, m) => arcFigure(method, pairsOf(rna[4][m]), pairsOf(rna[3]), rna[2].length);
  byId("arcs").replaceChildren(...(rna ? testSet.methods.map(draw) : []));
}

function listRnas() {
  const wanted = byId("filter").value.toLowerCase();
  const options = testSet.rnas
    .map(([id, type, sequence], index) => new Option(`${id} (${type}, ${sequence.length} nt)`, index))
    .filter((option) => option.text.toLowerCase().includes(wanted));
  byId("rna").replaceChildren(...options);
  showRna();
}

async function loadSet() {
  const index = byId("set").selectedIndex;
  const packed = Uint8Array.from(atob(document.querySelectorAll("script.set")[index].textContent), (c) => c.charCodeAt(0));
  const loaded = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  if (index !== byId("set").selectedIndex) return; // The reader has moved on.
  testSet = loaded;
  listRnas();
}

if (byId("set")) {
  byId("set").addEventListener("change", loadSet);
  byId("filter").addEventListener("input", listRnas);
  byId("rna").addEventListener("change", showRna);
  loadSet();
}
