"""The backdrop of a picture: water, land, light, fog and pods' rings, worked out at each pixel."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.fusion import once
from jaxsim.envs.emberwake import marsh, sprites
from jaxsim.envs.emberwake.combat import blast_radius
from jaxsim.envs.emberwake.config import Rules
from jaxsim.envs.emberwake.state import HEAT, HEIGHT, WIDTH, EmberwakeState, pixels
from jaxsim.geometry import fixed
from jaxsim.render.colours import Colour, channels

_RIM, _BEYOND = 100, 127  # depths at a disc's edge, and outside it; see `_depth`


class Grid(NamedTuple):
    """Where on the field the middles of a picture's columns and rows are."""

    x: np.ndarray
    y: np.ndarray

    @property
    def is_coarse(self) -> bool:
        return self.x[1] - self.x[0] > 4


def backdrop(
    state: EmberwakeState, rules: Rules, grid: Grid, grayscale: bool, empty: bool
) -> Array:
    """uint8 (3 or 1, rows, columns)."""

    def shades(colour: Colour) -> np.ndarray:
        return np.rint(channels(np.array(colour), grayscale)).astype(np.int16)[:, None, None]

    planes: Any = shades(sprites.WATER)
    for colour, cover in _coats(state, rules, grid, empty):
        planes = planes + ((shades(colour) - planes) * once(cover) >> 6)
    return jnp.uint8(planes)


def _coats(
    state: EmberwakeState, rules: Rules, grid: Grid, empty: bool
) -> Iterator[tuple[Colour, Array]]:
    """Each colour that is laid over the water, and its uint8 cover at each pixel, in 64ths."""
    land = once(_depth(grid, *state.level.islets))
    cover = 8 * _inside(land, _RIM + 4, 8)
    if not grid.is_coarse:  # where pale shallows and dark corners would be lost
        yield sprites.SHORE, 2 * _inside(land, _BEYOND, 32)
        across, down = (2 * grid.x / WIDTH - 1) ** 2, (2 * grid.y[:, None] / HEIGHT - 1) ** 2
        cover = jnp.maximum(cover, (jnp.uint8(100 * across) + jnp.uint8(100 * down)) >> 3)
    yield sprites.LAND, cover
    light = jnp.int16(_inside(once(_depth(grid, *_lights(state, rules))), _RIM, _RIM))
    yield sprites.FLAME, jnp.uint8((light * light >> 6) * light * 2 >> 10)
    if not empty:
        fog = _depth(grid, *marsh.fog_banks(state.creatures))
        yield sprites.FOG, 2 * _inside(fog, _BEYOND, 28)
        ring = _depth(grid, *_rings(state, rules))
        off_ring = jnp.maximum(ring, _RIM) - jnp.minimum(ring, _RIM)
        width = 20 if grid.is_coarse else 8
        yield sprites.OCHRE, 40 // width * _inside(off_ring, width, width)


def _inside(depth: Array, edge: int, most: int) -> Array:
    """How far `depth` is below `edge`, from 0 to `most`."""
    return edge - jnp.clip(depth, edge - most, edge)


def _depth(grid: Grid, x: Array, y: Array, radius: Array, base: Any = 0) -> Array:
    """At each pixel, the least over some discs of `base + _RIM * (distance / radius) ** 2`.

    That is a term for the column plus one for the row, so a disc costs two operations on a byte.
    It is right up to _BEYOND.
    """
    inverse = lax.div(np.int16(160 * 2**7), jnp.maximum(radius, 4))[:, None]
    radius = radius[:, None]

    def terms(places: np.ndarray, middle: Array, base: Any) -> Array:
        halves = abs(np.rint(2 * places).astype(np.int16) - 2 * middle[:, None])
        # In 160ths of the radius, whose square is 256 times _RIM.
        offset = (
            jnp.uint16(jnp.minimum(halves, 3 * jnp.maximum(radius, 4))) * jnp.uint16(inverse) >> 8
        )
        return jnp.uint8(jnp.minimum(jnp.int16(offset * offset >> 8) + base, _BEYOND))

    base = jnp.where(radius > 0, jnp.int16(base)[..., None], _BEYOND)
    across, down = once((terms(grid.x, x, 0), terms(grid.y, y, base)))
    return functools.reduce(jnp.minimum, (down[i][:, None] + across[i] for i in range(len(x))))


def _lights(state: EmberwakeState, rules: Rules) -> tuple[Array, ...]:
    """The x, y, radius and dimness of each beacon's glow, and of the skiff's halo."""
    beacons, skiff = state.beacons, state.skiff
    pulse = rules.effects.pulse * fixed.direction(jnp.int16(state.time & 31) * 32)[0] >> 4
    radius = jnp.where(beacons.lit, 84 + pulse, 24) + (beacons.heat >> (HEAT + 2))
    glows = *state.level.beacons, radius * state.level.has_beacon, jnp.where(beacons.lit, 0, 30)
    halo = *pixels(skiff), 20 + ((skiff.heat >> HEAT) * 3 >> 2), jnp.where(skiff.locked, 0, 10)
    return tuple(jnp.append(a, b).astype(jnp.int16) for a, b in zip(glows, halo, strict=True))


def _rings(state: EmberwakeState, rules: Rules) -> tuple[Array, Array, Array]:
    """A ring marks where a pod will land, and spreads out to there again when it bursts."""
    life, (x, y) = state.pods.life, pixels(state.pods)
    radius = jnp.where(life > rules.reedpipe.burst, rules.reedpipe.blast, blast_radius(life, rules))
    return x, y, once(jnp.where((life > 0) & ~marsh.in_fog(state.creatures, x, y), radius, 0))
