"""Draw the animations of the manual. Run it from the repository's root."""

import jax
import numpy as np
from PIL import Image

import baselines
import jaxsim
from baselines.evaluation import film
from jaxsim.render.video import write_video

FRAMES = 60
SCENES = {"Maze-large-v0": {}, "Maze-perfect-v0": {"size": 15}, "Room-v0": {"size": (15, 9)}}
ROBOTS = [
    "Motion2D-p3-v0",
    "Obstruction2D-o4-v0",
    "ClutteredRetrieval2D-o25-v0",
    "ClutteredStorage2D-b3-v0",
    "StickButton2D-b5-v0",
    "PushPullHook2D-v0",
]


def frames_of(id: str) -> list[np.ndarray]:
    env, params = jaxsim.make(id, **SCENES[id])
    frames: list[np.ndarray] = []
    for episode in range(FRAMES):
        policy, key = baselines.solver(env, params), jax.random.key(3)
        frames += [np.asarray(f)[::2, ::2] for f in film(env, params, policy, key, episode=episode)]
        if len(frames) >= FRAMES:
            break
    return [np.pad(frame, ((4, 4), (4, 4), (0, 0)), constant_values=128) for frame in frames]


def draw_mazes() -> None:
    rows = zip(*(frames_of(id)[:FRAMES] for id in SCENES), strict=True)
    write_video("docs/images/mazes.gif", (np.hstack(row) for row in rows), fps=8)


def draw_robot(id: str) -> None:
    env, params = jaxsim.make(id)
    frames = list(film(env, params, baselines.solver(env, params), jax.random.key(3), every=2))
    small = [Image.fromarray(np.asarray(frame)).reduce(2) for frame in frames]
    write_video(f"docs/images/{id.split('-')[0].lower()}.gif", small + small[-1:] * 10)


draw_mazes()
for id in ROBOTS:
    draw_robot(id)
