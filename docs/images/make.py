"""Draw the pictures of the manual, or those named as in `DRAWINGS`, without "draw_".

Run it from the repository's root, with PYTHONPATH=tests.
"""

import sys
import textwrap
from itertools import chain, islice

import jax
import marshes
import numpy as np
from PIL import Image, ImageDraw, ImageOps

import baselines
import jaxsim
from baselines.evaluation import film
from jaxsim.envs.babyai import decode
from jaxsim.envs.emberwake.state import CAST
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
ARMS = "Obstruction3D-o2-v0", "KinematicShelf3D-o2-v0", "Transport3D-o1-v0", "Packing3D-p3-v0"


def frames_of(id: str, **options) -> list[np.ndarray]:
    env, params = jaxsim.make(id, **options)
    frames: list[np.ndarray] = []
    for episode in range(FRAMES):
        policy, key = baselines.solver(env, params), jax.random.key(3)
        frames += [np.asarray(f)[::2, ::2] for f in film(env, params, policy, key, episode=episode)]
        if len(frames) >= FRAMES:
            break
    return [np.pad(frame, ((4, 4), (4, 4), (0, 0)), constant_values=128) for frame in frames]


def draw_mazes() -> None:
    rows = zip(*(frames_of(id, **options)[:FRAMES] for id, options in SCENES.items()), strict=True)
    write_video("docs/images/mazes.gif", (np.hstack(row) for row in rows), fps=8)


def draw_blocks() -> None:
    games = {"Sokoban-v0": {}, "Sokoban-holes-v0": {}, "Labyrinth-v0": {"size": (10, 13)}}
    rows = zip(*(frames_of(id, **options)[:FRAMES] for id, options in games.items()), strict=True)
    write_video("docs/images/blocks.gif", (np.hstack(row) for row in rows), fps=8)


def draw_babyai() -> None:
    env, params = jaxsim.make("BabyAI-BossLevel-v0", pool=1)
    key = jax.random.key(5)
    shown = env.reset(key, params)[1]
    sheets = []
    for frame in film(env, params, baselines.solver(env, params), key):
        sheet = Image.new("RGB", (440, 480), (40, 48, 64))
        sheet.paste(Image.fromarray(np.asarray(frame)).resize((440, 440), Image.Resampling.BOX))
        text = textwrap.fill(decode(shown.mission.tokens), 70)
        ImageDraw.Draw(sheet).text((220, 458), text, anchor="mm", font_size=13, align="center")
        sheets.append(sheet)
    write_video("docs/images/babyai.gif", sheets + sheets[-1:] * 10, fps=10)


def draw_robot(id: str, every: int = 2) -> None:
    env, params = jaxsim.make(id)
    frames = list(film(env, params, baselines.solver(env, params), jax.random.key(3), every=every))
    small = [Image.fromarray(np.asarray(frame)).reduce(2) for frame in frames]
    write_video(f"docs/images/{id.split('-')[0].lower()}.gif", small + small[-1:] * 10)


def draw_emberwake() -> None:
    env, params = jaxsim.make("Emberwake-v0", level=8)
    frames = film(env, params, baselines.solver(env, params), jax.random.key(3), every=2)
    small = (Image.fromarray(np.asarray(frame)).resize((440, 330)) for frame in islice(frames, 120))
    write_video("docs/images/emberwake.gif", small, fps=15)


def draw_arena() -> None:
    env, params = jaxsim.make("Arena-v0", levels="examples/arenas")

    class BothViews(type(env)):
        def render(self, state, params=None):
            return np.hstack([self.view(state), super().render(state)])

    env, policy = BothViews(levels="examples/arenas"), baselines.solver(env, params)
    films = (film(env, params, policy, jax.random.key(3), episode=i, every=3) for i in range(2))
    write_video("docs/images/arena.gif", (Image.fromarray(x).reduce(2) for x in chain(*films)), 12)


def draw_cast() -> None:
    env, params = jaxsim.make("Emberwake-v0", obs="pixels", grayscale=True)
    state = marshes.scene(start=[320, 440], beacons=[[600, 440]], islets=[[462, 270, 28]])
    places = dict(zip(CAST, (30, 100, 175, 250, 385, 462, 572), strict=True))
    for name, x in places.items():
        marshes.add(state, name, x, 240, marshes.RIGHT if name == "coil" else marshes.UP)
    state.trails.x[:, 0] -= 256 * np.arange(5, dtype=np.int16)
    frames = env.render(state, params), env.get_obs(state, params)[..., 0]
    sheet = Image.new("RGB", (640, 320))
    for row, frame in enumerate(frames):
        whole = Image.fromarray(np.asarray(frame)).resize((640, 480), Image.Resampling.NEAREST)
        sheet.paste(whole.crop((0, 165, 640, 315)), (0, 170 * row))
    for name, x in places.items():
        ImageDraw.Draw(sheet).text((x, 160), name, anchor="mm", font_size=13)
    sheet.save("docs/images/emberwake-cast.png")


def draw_families() -> None:
    """An early frame for each of eight ids."""
    ids = "Maze-perfect-v0", "Sokoban-v0", "BabyAI-BossLevel-v0", "ClutteredRetrieval2D-o10-v0"
    ids += "StickButton2D-b5-v0", "Obstruction3D-o2-v0", "Arena-v0", "Emberwake-v0"
    sheet = Image.new("RGB", (4 * 250, 2 * 230), (13, 27, 33))
    options = {
        "Arena-v0": {"levels": "examples/arenas/lookout.yaml"},
        "Emberwake-v0": {"level": 12},
    }
    for number, id in enumerate(ids):
        env, params = jaxsim.make(id, **options.get(id, {}))
        policy, key = baselines.random_policy(env, params), jax.random.key(5)
        *_, frame = islice(film(env, params, policy, key, every=10), 16 if "Ember" in id else 1)
        picture = ImageOps.contain(Image.fromarray(np.asarray(frame)), (240, 196))
        x, y = 250 * (number % 4) + 125, 230 * (number // 4) + 106
        sheet.paste(picture, (x - picture.width // 2, y - picture.height // 2))
        ImageDraw.Draw(sheet).text((x, y + 110), id, anchor="mm", font_size=14)
    sheet.save("docs/images/families.png")


def draw_arms() -> None:
    for id in ARMS:
        draw_robot(id, every=3)


def draw_robots() -> None:
    for id in ROBOTS:
        draw_robot(id)


DRAWINGS = draw_mazes, draw_blocks, draw_babyai, draw_robots, draw_arms, draw_arena
DRAWINGS += draw_emberwake, draw_cast, draw_families
for draw in DRAWINGS:
    if not sys.argv[1:] or draw.__name__.removeprefix("draw_") in sys.argv:
        draw()
