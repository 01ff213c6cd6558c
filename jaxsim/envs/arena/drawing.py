"""The arena through the agent's eye, and from above."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.arena.kinds import AGENT, KINDS
from jaxsim.envs.arena.shapes import CLEAR, UNSEEN
from jaxsim.envs.arena.state import FAR, FLOOR, RADIUS, SIDE, ArenaState
from jaxsim.geometry.spatial import Prism, Vec
from jaxsim.render.camera import Camera, Scene, photograph
from jaxsim.render.colours import unpack

_BACKDROP = 0xA9D3F5, 0xD8CDB4, 0xCDC1A6
_FENCE_COLOUR, _FENCE_HEIGHT, _STALE = 0x8494A8, 3, 0x8A8A8A
_FENCE = np.array(
    [
        Prism(x, z, 1, 0, wide, long, FLOOR, _FENCE_HEIGHT)
        for far in (-0.25, SIDE + 0.25)
        for x, z, wide, long in (
            (far, SIDE / 2, 0.25, SIDE / 2 + 0.5),
            (SIDE / 2, far, SIDE / 2 + 0.5, 0.25),
        )
    ],
    np.float32,
).T
_TILT = math.radians(68)
_ABOVE = Camera(
    at=Vec(SIDE / 2, 72 * math.sin(_TILT), SIDE / 2 - 1.5 - 72 * math.cos(_TILT)),
    right=Vec(1.0, 0.0, 0.0),
    up=Vec(0.0, math.cos(_TILT), math.sin(_TILT)),
    forward=Vec(0.0, -math.sin(_TILT), math.cos(_TILT)),
    degrees=37,
    far=200,
)


def first_person(state: ArenaState, resolution: tuple[int, int], grayscale: bool = False) -> Array:
    agent = state.agent
    camera = Camera(agent.at, agent.right, Vec(0.0, 1.0, 0.0), agent.forward, degrees=100, far=70)
    scene = _scene(state)
    # In a blackout nothing is drawn but a black backdrop.
    dark: dict[str, Any] = {
        name: jnp.where(state.lit, jnp.int32(getattr(scene, name)), off)
        for name, off in (("prism_colours", -1), ("sphere_colours", -1), ("backdrop", 0))
    }
    return photograph(camera, scene._replace(**dark), resolution, grayscale)


def overhead(state: ArenaState, resolution: tuple[int, int]) -> Array:
    """The agent is a blue ball with a white nose. The picture dims in a blackout."""
    scene, agent = _scene(state), state.agent
    nose = agent.at + agent.forward * RADIUS + Vec(0.0, 0.2, 0.0)
    scene = scene._replace(
        centres=jax.tree.map(lambda *xs: jnp.hstack(xs), scene.centres, agent.at, nose),
        radii=jnp.append(scene.radii, jnp.float32([RADIUS, 0.25])),
        sphere_colours=jnp.append(scene.sphere_colours, jnp.int32([KINDS[AGENT].colour, 0xFFFFFF])),
    )
    picture = photograph(_ABOVE, scene, resolution)
    return jnp.where(state.lit, picture, picture // 2)


def _scene(state: ArenaState) -> Scene:
    slabs, balls, food = state.slabs, state.balls, state.food
    shown = (slabs.traits & UNSEEN == 0) & (slabs.shape.x < FAR)
    colours = food.colour
    if food.change is not None:
        # Food that has decayed, or has yet to ripen, is greyer.
        fresh = jnp.where(food.change.rate > 0, jnp.minimum(food.worth / (2 * balls.radius), 1), 1)
        pairs = zip(unpack(colours), unpack(_STALE), strict=True)
        red, green, blue = (stale + jnp.int32(fresh * (own - stale)) for own, stale in pairs)
        colours = red << 16 | green << 8 | blue
    return Scene(
        prisms=Prism(*jnp.concatenate([state.slab_table[:10], _FENCE], axis=1)),
        prism_colours=jnp.append(
            jnp.where(shown, state.slab_colour, -1), jnp.int32([_FENCE_COLOUR] * 4)
        ),
        clear=jnp.pad(slabs.traits & CLEAR > 0, (0, 4)),
        centres=balls.at,
        radii=balls.radius,
        sphere_colours=jnp.where(food.present, colours, -1),
        ground=FLOOR,
        tile=2.5,
        backdrop=_BACKDROP,
    )
