// The map editor.
import { Board } from "./board.js";
import { colour, connect, fill, partsOf, say } from "./common.js";

const ui = partsOf("editor");
const MAX_SIDE = 101, MAX_UNDO = 200;
const same = (one, other) => String(one) === String(other);
const past = [];
let ask, map, saved, cutOff = [];

const blank = (width, height) => ({
  width, height, type: map?.type ?? "maze", teleport: map?.teleport ?? false,
  grid: Array.from({ length: height }, () => Array(width).fill("floor")),
  start: [0, 0], target: [width - 1, height - 1],
});

export function editor() {
  ask = connect("editor");
  map = blank(10, 10);
  saved = JSON.stringify(map);
  const on = (element, event, act) => element.addEventListener(event, async (details) => {
    try { await act(details); } catch (error) { say(ui.notice, error.message, "bad"); }
  });
  on(ui.undo, "click", undo);
  on(ui.clear, "click", () => replace(blank(map.width, map.height)));
  on(ui.type, "change", () => replace({ ...map, type: ui.type.value }));
  on(ui.wrap, "change", () => replace({ ...map, teleport: ui.wrap.checked }));
  on(ui.width, "change", resize);
  on(ui.height, "change", resize);
  on(ui.generate, "click", generate);
  on(ui.open, "click", open);
  on(ui.save, "click", save);
  on(ui.board, "pointerdown", stroke);
  on(window, "keydown", (event) => {
    const typing = event.target === ui.name;
    if (location.hash === "#editor" && !typing && (event.ctrlKey || event.metaKey) && event.key === "z") undo();
  });
  addEventListener("beforeunload", (event) => JSON.stringify(map) !== saved && event.preventDefault());
  changed();
  list();
}

function remember() {
  past.push(structuredClone(map));
  past.splice(0, past.length - MAX_UNDO);
}

function replace(next) {
  remember();
  map = structuredClone(next);
  map.target ??= [map.width - 1, map.height - 1];
  paint(map.start, "start");
  if (map.type === "maze") paint(map.target, "target");
  changed();
}

function undo() {
  map = past.pop() ?? map;
  changed();
}

function resize() {
  const side = (input) => Math.min(MAX_SIDE, Math.max(2, Math.round(input.valueAsNumber) || 2));
  const next = blank(side(ui.width), side(ui.height));
  next.grid = next.grid.map((row, y) => row.map((word, x) => map.grid[y]?.[x] ?? word));
  for (const mark of ["start", "target"]) next[mark] = [Math.min(map[mark][0], next.width - 1), Math.min(map[mark][1], next.height - 1)];
  replace(next);
}

function paint([x, y], brush) {
  if (!map.grid[y]?.[x]) return;
  const marked = same([x, y], map.start) || (map.type === "maze" && same([x, y], map.target));
  if (brush === "start" || brush === "target") map[brush] = [x, y];
  map.grid[y][x] = brush === "obstacle" && !marked ? "obstacle" : "floor";
}

function stroke(event) {
  const brush = ui.brush.querySelector(":checked").value, box = ui.board.getBoundingClientRect();
  const place = ({ clientX, clientY }) => [((clientX - box.left) / box.width) * map.width, ((clientY - box.top) / box.height) * map.height];
  let last = place(event);
  remember();
  ui.board.setPointerCapture(event.pointerId);
  ui.board.onpointermove = (move) => {
    // A quick drag skips cells, so walk the line to it.
    const next = place(move), count = Math.ceil(2 * Math.hypot(next[0] - last[0], next[1] - last[1])) || 1;
    const from = brush === "start" || brush === "target" ? count : 0;
    for (let i = from; i <= count; i++) paint(last.map((x, axis) => Math.floor(x + ((next[axis] - x) * i) / count)), brush);
    last = next;
    draw();
  };
  ui.board.onlostpointercapture = () => {
    ui.board.onpointermove = null;
    changed();
  };
  ui.board.onpointermove(event);
}

async function generate() {
  say(ui.verdict, "Generating…");
  const { width, height, type: kind, teleport: wrap } = map;
  replace((await ask("generate", { kind, width, height, wrap, seed: Math.floor(Math.random() * 2 ** 31) })).map);
}

async function open() {
  const name = ui.maps.value;
  replace((await ask("open", { name })).map);
  [ui.name.value, saved] = [name.replace(/\.json$/, ""), JSON.stringify(map)];
  say(ui.notice, `Opened ${name}.`);
}

async function save() {
  const fields = { name: ui.name.value, data: structuredClone(map) };
  let reply = await ask("save", { ...fields, overwrite: false });
  if (reply.exists && confirm(`${reply.exists} exists. Overwrite it?`)) reply = await ask("save", { ...fields, overwrite: true });
  if (!reply.saved) return say(ui.notice, "Not saved.");
  saved = JSON.stringify(fields.data);
  await list();
  ui.maps.value = reply.saved;
  say(ui.notice, `Saved ${reply.saved}.`, "good");
}

async function list() {
  fill(ui.maps, (await ask("names")).names);
  ui.open.disabled = !ui.maps.value;
}

async function changed() {
  [ui.width.value, ui.height.value, ui.type.value, ui.wrap.checked] = [map.width, map.height, map.type, map.teleport];
  ui.undo.disabled = !past.length;
  cutOff = [];
  draw();
  const asked = JSON.stringify(map);
  const reply = await ask("check", { data: map }).catch((error) => ({ verdict: error.message, cut_off: [] }));
  if (asked !== JSON.stringify(map)) return;
  cutOff = reply.cut_off;
  say(ui.verdict, reply.verdict + (cutOff.length ? ` The ${cutOff.length} red cells are cut off.` : ""), reply.solvable ? "good" : "bad");
  draw();
}

function draw() {
  const board = new Board(ui.board, map), red = colour("bad");
  board.ground();
  for (const place of cutOff) board.cell(place, red, 0.35);
  board.marks();
}
