// The keyboard as two sticks and a button. Keys go by their place, whatever the layout.

const MOVE = ["KeyW", "KeyA", "KeyS", "KeyD"];
const AIM = [["KeyI", "KeyJ", "KeyK", "KeyL"], ["ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight"]];
const USED = new Set(["Space", ...MOVE, ...AIM.flat()]);

export class Keys {
  #held = new Set();
  #tapped = new Set(); // since the last step, so that a quick tap is not lost

  constructor(isOn) {
    addEventListener("keydown", (event) => {
      if (!isOn() || !USED.has(event.code) || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.#held.add(event.code);
      if (!event.repeat) this.#tapped.add(event.code);
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
  }

  take() {
    const isDown = (code) => this.#held.has(code) || this.#tapped.has(code);
    const stick = (...rows) => {
      const [up, left, down, right] = [0, 1, 2, 3].map((way) => rows.some((row) => isDown(row[way])));
      return [right - left, down - up];
    };
    const pad = { move: stick(MOVE), aim: stick(...AIM), press: this.#tapped.has("Space") };
    this.#tapped.clear();
    return pad;
  }
}
