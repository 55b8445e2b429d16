// Draws the report's panels with Vega, and lets a reader single out methods, and sort and filter tables.

const REACH = 100; // pixels within which a point answers to the pointer
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Singling out. A reader may choose whole methods (families), and single lines.

const chosen = { family: new Set(), line: new Set() };
const isChosen = ({ family, line }) => chosen.family.has(family) || chosen.line.has(line);

function toggle({ family, line }) {
  if (isChosen({ family, line })) {
    chosen.family.delete(family);
    chosen.line.delete(line);
  } else if (line === undefined) chosen.family.add(family);
  else chosen.line.add(line);
  showChoice();
}

function showChoice() {
  for (const key of all("button[data-family]")) key.ariaPressed = isChosen(key.dataset);
  for (const table of all("table")) {
    const rows = all("tr[data-line]", table), some = rows.some((row) => isChosen(row.dataset));
    for (const row of rows) row.classList.toggle("faded", some && !isChosen(row.dataset));
  }
  document.getElementById("show-all").disabled = !chosen.family.size && !chosen.line.size;
  for (const panel of panels) panel.view?.signal("chosen", chosenLines(panel)).runAsync();
}

// A figure that has none of the chosen lines gets none, and so stays as it is.
function chosenLines(panel) {
  return all("button[data-line]", panel.figure).map((key) => key.dataset).filter(isChosen).map(({ line }) => line);
}

// Drawing. One panel is drawn at a time, those in view first, so that the page answers at once.

const panels = all(".plot").map((element) => ({ element, figure: element.closest("figure") }));
const waiting = new Set();

async function draw(panel) {
  const { element } = panel, spec = JSON.parse(element.nextElementSibling.textContent);
  waiting.delete(panel);
  spec.width = panel.width;
  spec.signals.find(({ name }) => name === "chosen").value = chosenLines(panel);
  panel.view?.finalize();
  const options = { mode: "vega", renderer: "svg", actions: false, tooltip: false, hover: false, defaultStyle: false };
  panel.view = (await vegaEmbed(element, spec, options)).view;
  element.ariaBusy = waiting.has(panel) || null;
}

async function drawAll() {
  const distance = (panel) => Math.abs(panel.element.getBoundingClientRect().top - innerHeight / 3);
  while (waiting.size) {
    await draw([...waiting].reduce((one, other) => (distance(other) < distance(one) ? other : one)));
    await new Promise((resolve) => setTimeout(resolve));
  }
}

let drawing = Promise.resolve();

function fitPanels() {
  if (matchMedia("print").matches) return; // On paper, each panel keeps the shape that it had.
  for (const panel of panels.filter(({ element, width }) => element.clientWidth !== width)) {
    panel.width = panel.element.clientWidth;
    panel.element.ariaBusy = true;
    waiting.add(panel);
  }
  drawing = drawing.then(drawAll);
}

// Pointing. The nearest point counts, since a thin line is hard to hit, above all with a finger.

const tip = document.getElementById("tip");

async function point(panel, event) {
  const { view } = panel;
  if (!view) return;
  const box = panel.element.getBoundingClientRect(), [left, top] = view.origin(), { left: padding } = view.padding();
  const x = view.scale("x"), y = view.scale("y"), lines = chosenLines(panel);
  const across = event.clientX - box.left - left - padding, down = event.clientY - box.top - top - padding;
  let near = null, least = event.type === "pointerleave" ? 0 : REACH;
  for (const datum of view.data("points")) {
    const distance = Math.hypot(x(datum.x) - across, y(datum.y) - down);
    if (distance < least && (!lines.length || lines.includes(datum.line))) [near, least] = [datum, distance];
  }
  await view.signal("near", near).runAsync();
  tip.textContent = view.signal("tip");
  tip.style.left = `${Math.max(0, Math.min(event.pageX + 14, document.documentElement.clientWidth - tip.offsetWidth))}px`;
  tip.style.top = `${event.pageY - tip.offsetHeight - 14}px`;
}

// Tables.

// The first number of a cell, such as 1,200 or −0.25 ± 0.01 or < 0.001; NaN if it has none.
function numberIn(text) {
  const plain = text.replace(/,(?=\d{3})|< /g, "").replace("−", "-").replace(/never|∞/, "Infinity");
  return parseFloat(plain);
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0], rising = heading.getAttribute("aria-sort") !== "ascending";
  const words = new Intl.Collator("en", { numeric: true });
  const isText = heading.matches(".name, .text"), sign = rising ? 1 : -1;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const compare = (one, other) => {
    const a = numberIn(text(one)), b = numberIn(text(other));
    if (isText || (isNaN(a) && isNaN(b))) return sign * words.compare(text(one), text(other));
    return isNaN(a) - isNaN(b) || sign * ((a > b) - (a < b)); // Empty cells come last either way.
  };
  body.append(...[...body.rows].sort(compare));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
}

// A row stays if it has every word that was typed.
function filterRows(input) {
  const section = input.closest("section"), rows = all("tbody tr", section);
  const words = input.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  section.querySelector("output").value = shown < rows.length ? `${shown} of ${rows.length} rows` : "";
}

// Each column of names sticks just to the right of those before it.
function pinNames(table) {
  let left = 0;
  all("th.name", table).forEach((heading, index) => {
    table.style.setProperty(`--left-${index + 1}`, `${left}px`);
    left += heading.getBoundingClientRect().width;
  });
}

for (const key of all("button[data-family]")) key.onclick = () => toggle(key.dataset);
for (const button of all("th button")) button.parentElement.onclick = () => sortBy(button.parentElement);
for (const input of all("input[type=search]")) input.oninput = () => filterRows(input);
document.getElementById("show-all").onclick = () => {
  chosen.family.clear();
  chosen.line.clear();
  showChoice();
};
const tableSizes = new ResizeObserver((entries) => entries.forEach(({ target }) => pinNames(target.closest("table"))));
for (const heading of all("th.name")) tableSizes.observe(heading);
new ResizeObserver(fitPanels).observe(document.body);
for (const panel of panels) {
  panel.element.onpointermove = panel.element.onpointerdown = (event) => point(panel, event);
  panel.element.onpointerleave = (event) => event.pointerType !== "touch" && point(panel, event);
}
addEventListener("beforeprint", () => waiting.forEach(draw));
fitPanels();
