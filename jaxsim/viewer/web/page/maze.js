// The maze view: a frontend of SI2's protocol.
import { Board } from "./board.js";
import { LOST, colour, connect, fill, partsOf, say } from "./common.js";

const ui = partsOf("maze");
const port = document.documentElement.dataset.agentPort;
const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);
let update = { map: null }, telemetry = null, due = false;

export function maze() {
  const socket = new WebSocket(`ws://${location.hostname}:${port}`);
  const send = (fields) => socket.send(JSON.stringify(fields));
  let refusal;
  socket.onopen = () => send({ client: "frontend" });
  socket.onclose = () => say(ui.notice, refusal ?? LOST, "bad");
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "map_list") fill(ui.maps, message.maps);
    if (message.type === "error") refusal = `${message.message} Close its tab, and reload.`;
    if (message.type === "agent_telemetry") telemetry = message.data;
    if (message.type === "update") say(ui.notice, (update = message).notice ?? "", "bad");
    drawSoon();
  };
  const commands = { load: "load_map", start: "start_sim", stop: "stop_sim", reset: "reset_sim" };
  for (const [button, action] of Object.entries(commands)) {
    ui[button].onclick = () => {
      if (button !== "stop") telemetry = null;
      send({ action, filename: ui.maps.value });
    };
  }
  ui.visits.onchange = ui.hits.onchange = drawSoon;
  for (const way of "NSEW") {
    ui.chances.appendChild(document.createElement("label")).append(way, document.createElement("progress"));
  }
  watchStatus();
}

/** The protocol tells of an agent's coming and going only with the next update, so ask. */
async function watchStatus() {
  const ask = connect("editor");
  for (;;) {
    const before = update, reply = await ask("status").catch(() => null);
    if (!reply) return;
    if (update === before) update = reply.update;
    drawSoon();
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

function drawSoon() {
  if (!due) requestAnimationFrame(draw);
  due = true;
}

function draw() {
  due = false;
  const { map, state, running } = update;
  const flag = port === "8765" ? "" : ` --server ws://${location.hostname}:${port}`;
  ui.agent.textContent = update.agent_connected ? "connected" : `none. Try: jaxsim agent explorer${flag}`;
  ui.load.disabled = !ui.maps.value;
  ui.start.disabled = ui.reset.disabled = ui.board.hidden = !map;
  ui.stop.disabled = !running;
  ui.empty.hidden = Boolean(map);
  drawTelemetry(map);
  if (!map) return;

  const board = new Board(ui.board, map), moves = sum(state.visits) - 1;
  board.ground();
  if (ui.visits.checked) board.heat(state.visits, colour("cool"), 1, 15);
  if (ui.hits.checked) board.heat(state.hits, colour("bad"), 0, 5);
  board.marks();
  board.agent(state.agent_pos);
  ui.run.textContent = running ? "running" : update.solved ? "solved" : moves ? "stopped" : "ready";
  ui.run.className = update.solved ? "good" : "";
  ui.position.textContent = `x ${state.agent_pos[0]}, y ${state.agent_pos[1]}`;
  ui.counts.textContent = `${moves}, ${sum(state.hits)}`;
}

/** An agent may send anything. What is not understood is shown as text. */
function drawTelemetry(map) {
  const isTable = telemetry?.constructor === Object;
  const { visited, current_probs: chances, ...rest } = isTable ? telemetry : {};
  const other = isTable ? (Object.keys(rest).length ? rest : null) : telemetry;
  ui.telemetry.textContent = other == null ? "" : JSON.stringify(other).slice(0, 2000);
  ui.chances.querySelectorAll("progress").forEach((bar, i) => {
    bar.value = Number.isFinite(chances?.["NSEW"[i]]) ? chances["NSEW"[i]] : 0;
  });
  const board = new Board(ui.memory, map ?? { width: 1, height: 1 }, 300);
  board.pen.fillStyle = colour("ground");
  board.pen.fillRect(0, 0, ui.memory.width, ui.memory.height);
  const cells = Array.isArray(visited) ? visited.filter((key) => typeof key === "string") : [];
  const cool = colour("cool");
  for (const key of cells) board.cell(key.split(","), cool);
}
