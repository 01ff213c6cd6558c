// Show the view that the address names. Each starts the first time that it is shown.
import { editor } from "./editor.js";
import { gallery } from "./gallery.js";
import { maze } from "./maze.js";

const views = new Map(Object.entries({ maze, editor, gallery }));
const started = new Set();

function route() {
  const name = views.has(location.hash.slice(1)) ? location.hash.slice(1) : "maze";
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  if (!started.has(name)) views.get(name)();
  started.add(name);
  scrollTo(0, 0);
}

addEventListener("hashchange", route);
route();
