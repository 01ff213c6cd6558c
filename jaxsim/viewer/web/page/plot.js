// Total reward by step: a line for each episode, and a mark at the step on view.
import { colour } from "./common.js";

const LEFT = 84, EDGE = 18, FOOT = 40, MOST_POINTS = 300;

export function plot(canvas, rewards, time) {
  const pen = canvas.getContext("2d"), { width, height } = canvas, last = rewards.length - 1;
  const stride = Math.ceil(rewards.length / MOST_POINTS), steps = [];
  for (let step = 0; step < last; step += stride) steps.push(step);
  steps.push(last);
  const values = steps.flatMap((step) => rewards[step]);
  const low = Math.min(...values), high = Math.max(...values, low + 1);
  const x = (step) => LEFT + (step / Math.max(last, 1)) * (width - LEFT - EDGE);
  const y = (value) => EDGE + ((high - value) / (high - low)) * (height - EDGE - FOOT);
  const line = (points, stroke, alpha = 1) => {
    Object.assign(pen, { strokeStyle: stroke, globalAlpha: alpha, lineWidth: 3 });
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    pen.stroke();
  };

  pen.clearRect(0, 0, width, height);
  line([[x(0), y(high)], [x(0), y(low)], [width - EDGE, y(low)]], colour("line"));
  Object.assign(pen, { fillStyle: colour("faint"), font: "24px system-ui", textAlign: "right", textBaseline: "middle" });
  for (const value of [low, high]) pen.fillText(Number(value.toPrecision(3)), LEFT - 10, y(value));
  pen.fillText(`step ${last}`, width - EDGE, height - FOOT / 2);
  line([[x(time), y(high)], [x(time), y(low)]], colour("faint"));
  const warm = colour("warm"), alpha = rewards[0].length > 1 ? 0.5 : 1;
  rewards[0].forEach((_, i) => line(steps.map((step) => [x(step), y(rewards[step][i])]), warm, alpha));
}
