// What the views share. Text from outside is only ever set as text.

export const LOST = "The server cannot be reached. Start `jaxsim serve`, and reload.";

/** The elements of a view, by their ids less the view's name. */
export const partsOf = (view) => new Proxy({}, { get: (_, name) => document.getElementById(`${view}-${name}`) });

const colours = {};
export const colour = (name) => (colours[name] ??= getComputedStyle(document.body).getPropertyValue(`--${name}`));

export function say(element, text, mood = "") {
  element.textContent = text;
  element.className = `notice ${mood}`;
}

export function fill(select, names) {
  const chosen = select.value;
  select.replaceChildren(...names.map((name) => new Option(name, name)));
  if (names.includes(chosen)) select.value = chosen;
}

/** A function that sends a request to one of the server's tools, and awaits the reply. */
export function connect(tool) {
  const socket = new WebSocket(`ws://${location.host}/${tool}`);
  const waiting = [];
  const opened = new Promise((resolve) => (socket.onopen = socket.onerror = resolve));
  let picture;
  socket.onclose = () => waiting.splice(0).forEach((resolve) => resolve({ error: LOST }));
  socket.onmessage = ({ data }) => {
    if (data instanceof Blob) picture = data;
    else waiting.shift()({ ...JSON.parse(data), picture });
  };
  return async (call, fields = {}) => {
    await opened;
    if (socket.readyState !== WebSocket.OPEN) throw new Error(LOST);
    socket.send(JSON.stringify({ call, with: fields }));
    const reply = await new Promise((resolve) => waiting.push(resolve));
    if (reply.error) throw new Error(reply.error);
    return reply;
  };
}
