// Draws the graph, the table and the facts. What comes from the app is only ever set as text.

const RATE_SAMPLES = 4; // records move in batches, so a rate over one second would jump about
const MIN_ZOOM = 0.8; // below this the graph scrolls, unless the reader asks it to fit
const MAX_ZOOM = 1.15;

const byID = (id) => document.getElementById(id);

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function addShape(parent, tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return parent.appendChild(shape);
}

function setPixels(element, lengths) {
  for (const [name, value] of Object.entries(lengths)) element.style[name] = `${value}px`;
}

// Leaving equal text alone keeps the reader's selection.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

let samples = []; // the latest snapshots of one run, oldest first
let updates = []; // each refreshes one part of the page
let graphWidth = 0;

// rateOf is how fast measure(run) grows, or null while that is unknown.
function rateOf(measure) {
  if (samples.length < 2) return null;
  const first = samples[0], last = samples.at(-1);
  return Math.max(0, measure(last) - measure(first)) / (last.UptimeSeconds - first.UptimeSeconds);
}

const nodeRate = (name, field) => rateOf((run) => run.byName.get(name)[field]);
const rowRate = ({ node, side }) => rateOf((run) => run.byOutput.get(outputID(node.Name, side)) ?? run.byName.get(node.Name).Out);

function drawChain(graph, svg, chain) {
  const card = add(graph, "div", "chain");
  setPixels(card, { left: chain.x, top: chain.y, width: chain.width, height: chain.height });
  const caption = add(card, "div", "caption");
  setPixels(caption, { height: CARD.caption });
  add(caption, "span", "", `chain ${chain.head.Chain}`);
  if (chain.head.Parallelism) add(caption, "span", "", `parallelism ${chain.head.Parallelism}`);

  const dotX = (row) => chain.x + 14 + row.depth * CARD.indent;
  for (const row of chain.rows) {
    const line = add(card, "div", row.side ? "row side" : "row");
    setPixels(line, { height: CARD.row, paddingLeft: 26 + row.depth * CARD.indent });
    line.title = row.side ? `${row.node.Name}.${row.side}: side output` : `${row.node.Name}: ${row.node.Kind}`;
    add(line, "span", "name", row.label);
    const figure = add(line, "span", "rate");
    updates.push((run) => {
      const rate = rowRate(row);
      setText(figure, perSecond(rate));
      line.classList.toggle("trouble", !row.side && run.byName.get(row.node.Name).Conditions.length > 0);
      figure.classList.toggle("idle", !rate);
    });
    if (row.parent) addShape(svg, "path", { class: "rail", d: `M${dotX(row.parent)} ${chain.y + row.parent.y}V${chain.y + row.y}H${dotX(row)}` });
  }
  for (const row of chain.rows) {
    addShape(svg, "circle", { class: row.side ? "" : row.node.Kind, cx: dotX(row), cy: chain.y + row.y, r: row.side ? 2 : 3.5 });
  }
}

function drawEdge(svg, edge) {
  const ARROW = 7;
  let x = edge.from.x + edge.from.width, y = heightOf(edge.stops[0]), d = `M${x} ${y}`;
  for (const stop of edge.stops.slice(1)) {
    const arrives = stop.box === edge.to;
    const nextX = stop.box.x - (arrives ? ARROW : 0), nextY = heightOf(stop), middle = (x + nextX) / 2;
    [x, y, d] = [arrives ? nextX : nextX + stop.box.width, nextY, `${d}C${middle} ${y} ${middle} ${nextY} ${nextX} ${nextY}`];
    d += `H${x}`;
  }
  const group = addShape(svg, "g", { class: edge.broadcast ? "edge broadcast" : "edge" });
  addShape(group, "path", { class: "wire", d });
  addShape(group, "path", { class: "arrow", d: `M${x} ${y - 4}l${ARROW} 4l${-ARROW} 4z` });
  updates.push(() => group.classList.toggle("idle", !rowRate(edge.row)));
}

function drawGraph(run) {
  const { chains, edges, width, height } = layOut(run.Nodes);
  const graph = byID("graph");
  graph.replaceChildren();
  setPixels(graph, { width, height });
  graphWidth = width;
  const svg = addShape(graph, "svg", { width, height, "aria-hidden": true });
  for (const chain of chains) drawChain(graph, svg, chain);
  for (const edge of edges) drawEdge(svg, edge);
  graph.append(svg); // above the cards
  zoomGraph();
}

function zoomGraph() {
  const fitting = (byID("viewport").clientWidth - 1) / graphWidth;
  byID("fitting").hidden = fitting >= MIN_ZOOM;
  byID("graph").style.zoom = Math.min(MAX_ZOOM, byID("fit").checked ? fitting : Math.max(MIN_ZOOM, fitting));
}

const unlessZero = (n) => (n ? count(n) : "");

const COLUMNS = [
  ["node", (n) => n.Name],
  ["kind", (n) => n.Kind],
  ["in", (n) => count(n.In)],
  ["out", (n) => count(n.Out)],
  ["rate in", (n) => perSecond(nodeRate(n.Name, "In"))],
  ["rate out", (n) => perSecond(nodeRate(n.Name, "Out"))],
  ["broadcast", (n) => unlessZero(n.Broadcast)],
  ["rejected", (n) => unlessZero(n.Rejected), "trouble"],
  ["late", (n) => unlessZero(n.Late), "trouble"],
  ["held back", (n) => unlessZero(n.HeldBack)],
  ["lag", lagOf],
  ["keys", (n) => unlessZero(n.Keys)],
  ["entries", (n) => unlessZero(n.Entries)],
];

// A column appears with its first value and then stays, so that the table holds still.
function drawTable(run) {
  const table = byID("table");
  table.replaceChildren();
  const heading = add(table, "tr"), lines = run.Nodes.map(() => add(table, "tr"));
  for (const [title, textOf, className] of COLUMNS) {
    const cells = lines.map((line) => add(line, "td", className));
    const column = [add(heading, "th", "", title), ...cells];
    let used = false;
    updates.push((latest) => {
      latest.Nodes.forEach((node, i) => setText(cells[i], textOf(node)));
      used ||= cells.some((cell) => cell.textContent);
      for (const cell of column) cell.hidden = !used;
    });
  }
}

const recordsRead = (run) => run.Nodes.reduce((sum, n) => sum + (n.Inputs.length ? 0 : n.In), 0);

const ORIGINS = { fresh: "fresh", stop: "resumed after a stop", crash: "resumed after a crash" };

const FACTS = [
  ["uptime", (run) => duration(run.UptimeSeconds)],
  ["start", (run) => ORIGINS[run.Origin] ?? ""],
  ["records read", (run) => count(recordsRead(run))],
  ["rate", () => perSecond(rateOf(recordsRead))],
  ["input", (run) => (run.Size ? `${Math.min(100, Math.floor((100 * run.Consumed) / run.Size))}% of ${bytes(run.Size)}` : "")],
  ["event time", (run) => (isSet(run.EventTime) ? `${new Date(run.EventTime).toISOString().slice(0, 19).replace("T", " ")} UTC` : "")],
  ["last checkpoint", (run) => {
    if (!run.Checkpointing) return "";
    return isSet(run.LastCheckpoint) ? `${duration(run.CheckpointAgeSeconds)} ago, ${bytes(run.CheckpointSize)}` : "none yet";
  }],
];

// addFacts adds a term to a list for each fact, which is hidden while it has no text.
function addFacts(list, facts) {
  for (const [title, textOf, className] of facts) {
    const fact = add(list, "div");
    add(fact, "dt", "", title);
    const value = add(fact, "dd", className);
    updates.push((run) => {
      setText(value, textOf(run));
      fact.hidden = !value.textContent;
    });
  }
}

function drawFacts() {
  byID("facts").replaceChildren();
  addFacts(byID("facts"), FACTS);
}

addEventListener("resize", zoomGraph);
byID("fit").addEventListener("change", zoomGraph);
