"""Draw the animation of the mazes page. Run it from the repository's root."""

import jax
import numpy as np

import baselines
import jaxsim
from baselines.evaluation import film
from jaxsim.render.video import write_video

FRAMES = 60
SCENES = {"Maze-large-v0": {}, "Maze-perfect-v0": {"size": 15}, "Room-v0": {"size": (15, 9)}}


def frames_of(id: str) -> list[np.ndarray]:
    env, params = jaxsim.make(id, **SCENES[id])
    frames: list[np.ndarray] = []
    for episode in range(FRAMES):
        policy, key = baselines.solver(env, params), jax.random.key(3)
        frames += [np.asarray(f)[::2, ::2] for f in film(env, params, policy, key, episode=episode)]
        if len(frames) >= FRAMES:
            break
    return [np.pad(frame, ((4, 4), (4, 4), (0, 0)), constant_values=128) for frame in frames]


rows = zip(*(frames_of(id)[:FRAMES] for id in SCENES), strict=True)
write_video("docs/images/mazes.gif", (np.hstack(row) for row in rows), fps=8)
