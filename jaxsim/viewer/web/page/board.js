// Draw a map on a canvas, and things on its cells.
import { colour } from "./common.js";

const FLOOR = "#e6e4d9", WALL = "#35525d", START = "#58b27a", TARGET = "#e8653f";

export class Board {
  constructor(canvas, map, extent = 900) {
    this.side = Math.min(90, Math.max(2, Math.floor(extent / Math.max(map.width, map.height))));
    [canvas.width, canvas.height] = [map.width * this.side, map.height * this.side];
    this.pen = canvas.getContext("2d");
    this.map = map;
  }

  cell([x, y], fill, strength = 1) {
    const { pen, side } = this;
    Object.assign(pen, { fillStyle: fill, globalAlpha: strength });
    pen.fillRect(x * side, y * side, side - (side > 6), side - (side > 6));
  }

  disc([x, y], size, fill) {
    const { pen, side } = this;
    Object.assign(pen, { fillStyle: fill, globalAlpha: 1 });
    pen.beginPath();
    pen.arc((x + 0.5) * side, (y + 0.5) * side, (size * side) / 2, 0, 2 * Math.PI);
    pen.fill();
  }

  ground() {
    this.map.grid.forEach((row, y) => row.forEach((word, x) => this.cell([x, y], word === "obstacle" ? WALL : FLOOR)));
  }

  /** Tint the cells of a table keyed "x,y". */
  heat(counts, fill, least, full) {
    for (const [key, count] of Object.entries(counts)) {
      this.cell(key.split(","), fill, 0.15 + 0.75 * Math.min(1, Math.max(0, count - least) / (full - least)));
    }
  }

  marks() {
    const { map } = this;
    this.cell(map.start, START);
    if (map.type === "maze" && map.target) {
      [[0.86, TARGET], [0.56, FLOOR], [0.3, TARGET]].forEach((ring) => this.disc(map.target, ...ring));
    }
    if (map.teleport) this.#joins();
  }

  agent(place) {
    this.disc(place, 0.76, colour("ground"));
    this.disc(place, 0.6, colour("warm"));
  }

  /** A bar on each edge that leads to open floor on the far side. */
  #joins() {
    const { pen, side, map: { grid, width, height } } = this;
    const thick = Math.max(2, side / 9), open = (x, y) => grid[y][x] !== "obstacle";
    Object.assign(pen, { fillStyle: "#a062d8", globalAlpha: 1 });
    for (let y = 0; y < height; y++) {
      if (open(0, y) && open(width - 1, y)) for (const x of [0, width * side - thick]) pen.fillRect(x, y * side, thick, side);
    }
    for (let x = 0; x < width; x++) {
      if (open(x, 0) && open(x, height - 1)) for (const y of [0, height * side - thick]) pen.fillRect(x * side, y, side, thick);
    }
  }
}
