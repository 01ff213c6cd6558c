// The gallery. It asks for one frame at a time, so the server is never ahead of it.
import { colour, connect, fill, partsOf, say } from "./common.js";
import { Keys } from "./keys.js";
import { plot } from "./plot.js";

const ui = partsOf("gallery");
let ask, choices, keys;
let show = null; // the episodes on view: their pace, time and rewards
let fresh = true, playing = true, wanted = null; // what the visitor has asked for

export async function gallery() {
  ask = connect("gallery");
  keys = new Keys(() => ui.steer.checked && location.hash === "#gallery");
  choices = await ask("choices");
  fill(ui.id, choices.ids.map(([id]) => id));
  ui.id.value = "Maze-large-v0";
  for (const control of [ui.id, ui.player, ui.seed, ui.wall]) control.onchange = () => (fresh = true);
  ui.next.onclick = () => {
    ui.seed.value = (ui.seed.valueAsNumber || 0) + (ui.wall.checked ? 16 : 1);
    fresh = true;
  };
  ui.play.onclick = () => {
    if (!playing && atEnd()) wanted = 0;
    play(!playing);
  };
  ui.step.onclick = () => seek((wanted ?? show?.time ?? 0) + 1);
  ui.time.oninput = () => seek(ui.time.valueAsNumber);
  ui.steer.onchange = () => {
    ui.steer.blur();
    say(ui.notice, ui.steer.checked ? show.help.replaceAll("    ", "\n") : "");
    play(true);
  };
  for (;;) {
    const nextFrame = new Promise(requestAnimationFrame);
    try {
      await (location.hash === "#gallery" && turn());
    } catch (error) {
      show = null;
      say(ui.notice, error.message, "bad");
    }
    await nextFrame;
  }
}

const atEnd = () => show?.over && show.time === show.rewards.length - 1;

function play(on) {
  playing = on;
  ui.play.textContent = on ? "Pause" : "Play";
  if (show) Object.assign(show, { due: performance.now(), frames: [] });
}

function seek(time) {
  play(false);
  wanted = time;
}

async function turn() {
  if (fresh) return begin();
  if (!show) return;
  if (wanted !== null) {
    const time = wanted;
    wanted = null;
    return present(await ask("frame", { time }));
  }
  if (!playing) return;
  const pace = show.rate * ui.speed.value, now = performance.now();
  // After a stall the episode slows, and does not leap.
  show.due = Math.max(show.due, now - 200);
  const steps = pace ? Math.floor(((now - show.due) * pace) / 1000) : 1;
  if (!steps) return;
  show.due = pace ? show.due + (1000 * steps) / pace : now;
  if (ui.steer.checked) return present(await ask("steer", { time: show.time, ...keys.take() }));
  await present(await ask("frame", { time: show.time + steps }));
  if (atEnd()) play(false);
}

async function begin() {
  const id = ui.id.value, wall = ui.wall.checked;
  [fresh, show, wanted, ui.steer.checked, ui.steer.disabled] = [false, null, null, false, true];
  fill(ui.player, choices.players.filter(([, own]) => !own || own === id).map(([name]) => name));
  ui.summary.textContent = choices.ids.find(([own]) => own === id)[1];
  say(ui.notice, "Compiling. The first time can take half a minute.");
  const about = await ask("watch", { id, wall, player: ui.player.value, seed: ui.seed.valueAsNumber });
  show = { ...about, frames: [], rewards: [Array(wall ? 16 : 1).fill(0)] };
  await present(await ask("frame", { time: 0 }));
  ui.steer.disabled = !about.help;
  say(ui.notice, "");
  play(true);
}

async function present(frame) {
  const bitmap = await createImageBitmap(frame.picture), count = frame.ended.length;
  for (const side of ["width", "height"]) if (ui.picture[side] !== bitmap[side]) ui.picture[side] = bitmap[side];
  const pen = ui.picture.getContext("2d", { alpha: false });
  pen.drawImage(bitmap, 0, 0);
  bitmap.close();
  outline(pen, frame);
  show.rewards.splice(frame.known, Infinity, ...frame.rewards);
  Object.assign(show, { time: frame.time, over: frame.over });

  ui.time.max = show.rewards.length - 1;
  if (wanted === null) ui.time.value = frame.time;
  ui.clock.value = frame.time;
  const wins = frame.solved.filter(Boolean).length, outcome = wins ? "Solved" : frame.ended[0] ? "Not solved" : "";
  ui.note.textContent = count > 1 ? `${wins} of ${count} solved` : [frame.note, outcome].filter(Boolean).join(": ");
  const mean = show.rewards[frame.time].reduce((a, b) => a + b) / count;
  ui.reward.value = `${count > 1 ? "mean " : ""}${Number(mean.toFixed(2))}`;
  plot(ui.plot, show.rewards, frame.time);
  show.frames = [...show.frames.slice(-30), performance.now()];
  const span = show.frames.at(-1) - show.frames[0];
  ui.rate.textContent = playing && span ? `${Math.round((1000 * (show.frames.length - 1)) / span)} frames/s` : "";
}

/** A border round each episode that has ended. */
function outline(pen, { ended, solved }) {
  const side = Math.sqrt(ended.length), width = pen.canvas.width / side, height = pen.canvas.height / side;
  pen.lineWidth = 4;
  ended.forEach((done, i) => {
    if (!done) return;
    pen.strokeStyle = colour(solved[i] ? "good" : "bad");
    pen.strokeRect((i % side) * width + 3, Math.floor(i / side) * height + 3, width - 6, height - 6);
  });
}
