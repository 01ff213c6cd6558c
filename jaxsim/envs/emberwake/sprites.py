"""The look of each thing, as a formula, and the atlas made from them at any scale.

A shape gives its brightness from 0 to 1 at points `u` (to its right) and `v` (ahead of it),
measured in its own radius. `phase` runs from 0 to 1, and is the heading of a shape that turns.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from jaxsim.envs.emberwake.config import Config
from jaxsim.render.colours import Colour, channels

PHASES = 16
LEAST_RADIUS = 1.9  # in the picture's pixels: any smaller, and shapes could not be told apart
_SAMPLES = 3  # each way in a pixel

# No two kinds have nearly the same grey. All that is the player's is warm, and the marsh is cool.
WATER, LAND, SHORE, FOG = (13, 56, 66), (9, 17, 20), (24, 80, 86), (72, 81, 88)
SLATE, BLUE, VIOLET, OCHRE = (84, 101, 130), (62, 126, 255), (180, 104, 245), (196, 162, 66)
GREEN, PALE, FOAM = (120, 216, 140), (215, 232, 245), (50, 132, 142)
FLAME, AMBER, WHITE_HOT = (255, 184, 84), (255, 208, 116), (255, 246, 208)


def _norm(u: ndarray, v: ndarray) -> ndarray:
    return np.sqrt(u * u + v * v)


def _ring(r: ndarray, radius: float, width: float) -> ndarray:
    return abs(r - radius) < width / 2


def _glow(r: ndarray, reach: float) -> ndarray:
    return 0.55 * np.maximum(1 - r / reach, 0) ** 2


def _chevron(u: ndarray, v: ndarray, phase: float) -> ndarray:
    return (abs(v + 1.25 * abs(u) - 0.6) < 0.5 - 0.2 * abs(u)) & (abs(u) < 1.05)


def _cross(u: ndarray, v: ndarray, phase: float) -> ndarray:
    return (abs(u) < 0.26 - 0.14 * abs(v)) & (abs(v) < 1.3) | (abs(v) < 0.17) & (abs(u) < 1.05)


def _cap(u: ndarray, v: ndarray, phase: float) -> ndarray:
    r = _norm(u, v) / (phase + 1 / PHASES)
    return (r < 1) * np.minimum(1.5 - 0.95 * r * r, 1)


def _dome(u: ndarray, v: ndarray, phase: float) -> ndarray:
    r = _norm(u, v)
    shell = (r < 1.05) & (v > -0.12)
    seams = shell & (_ring(r, 0.58, 0.09) | (r > 0.58) & (abs(abs(u) - 0.45 * v) < 0.04))
    return np.where(shell, 1 - 0.3 * seams, 0.78 * (_norm(u, v + 0.25) < 0.45))


def _head(u: ndarray, v: ndarray, phase: float) -> ndarray:
    drop = (_norm(u, v) < 1.15) | (v > 0) & (v < 1.7 - 1.1 * abs(u)) & (abs(u) < 0.9)
    return drop * np.where(_norm(abs(u) - 0.45, v - 0.35) < 0.22, 0.3, 1)  # with two eyes


def _bead(u: ndarray, v: ndarray, phase: float) -> ndarray:
    r = _norm(u, v)
    return (r < 0.9) * np.where(r < 0.5, 0.55, 0.9)


def _spike(u: ndarray, v: ndarray, phase: float) -> ndarray:
    return (v > -0.7) & (abs(u) < 0.36 * (1.5 - v))


def _ripple(u: ndarray, v: ndarray, phase: float) -> ndarray:
    r, radius = _norm(u, v), 0.94 - 0.7 * phase
    return (0.8 + 0.2 * phase) * (_ring(r, radius, 0.11) | _ring(r, radius - 0.4, 0.08))


def _seed(u: ndarray, v: ndarray, phase: float) -> ndarray:
    return abs(u) + abs(v) < 0.55 + 2.4 * phase * (1 - phase)  # largest at the top of its flight


def _ember(u: ndarray, v: ndarray, phase: float) -> ndarray:
    r, size = _norm(u, v), 0.5 + 0.4 * phase
    return np.maximum(
        np.sqrt(abs(u)) + np.sqrt(abs(v)) < 1.25 * np.sqrt(size), 1.5 * _glow(r, 2.4 * size)
    )


def _streak(u: ndarray, v: ndarray, phase: float) -> ndarray:
    r = _norm(2.2 * u, v)
    return np.maximum(r < 1, _glow(r, 2))


def _brazier(u: ndarray, v: ndarray, phase: float) -> ndarray:
    """A diamond that fills from below."""
    r = abs(u) + abs(v)
    return np.where((r < 0.68) & (v < 1.4 * phase - 0.7), 1, 0.9 * _ring(r, 0.95, 0.24))


def _blaze(u: ndarray, v: ndarray, phase: float) -> ndarray:
    r = abs(u) + abs(v)
    return np.where(r < 0.35 + 0.4 * phase, 1, np.where(r < 1.08, 0.84, 0))


def _hull(u: ndarray, v: ndarray, phase: float) -> ndarray:
    inside = (v > -1.05) & (abs(u) < 0.8 * (1 - ((v + 0.35) / 1.85) ** 2))
    return inside * np.where(_ring(_norm(u, v + 0.15), 0.45, 0.2), 0.6, 1)


def _sight(u: ndarray, v: ndarray, phase: float) -> ndarray:
    return _ring(_norm(u, v), 0.92, 0.14) & (v > 2.6 * abs(u))


def _circle(u: ndarray, v: ndarray, phase: float) -> ndarray:
    return 0.8 * _ring(_norm(u, v), 0.92, 0.08)


def _dot(u: ndarray, v: ndarray, phase: float) -> ndarray:
    return (phase + 1 / PHASES) * (_norm(u, v) < 1)


class Sprite(NamedTuple):
    shape: Callable[[ndarray, ndarray, float], ndarray]
    colour: Colour
    radius: float  # in the field's pixels
    turns: bool = False
    least: float = LEAST_RADIUS


def figures(config: Config) -> dict[str, Sprite]:
    """The sprites of one atlas, by name."""
    skiff = config.skiff.radius
    return {
        "flitter": Sprite(_chevron, PALE, config.flitter.radius, turns=True),
        "skater": Sprite(_cross, VIOLET, config.skater.radius, turns=True, least=2.6),
        "puffcap": Sprite(_cap, GREEN, config.puffcap.radius, least=2.5),
        "shellback": Sprite(_dome, SLATE, config.shellback.radius, turns=True, least=2.4),
        "coil": Sprite(_head, BLUE, config.coil.radius, turns=True),
        "reedpipe": Sprite(_spike, OCHRE, config.reedpipe.radius, turns=True),
        "bead": Sprite(_bead, BLUE, config.coil.radius, least=1.4),
        "ripple": Sprite(_ripple, FOAM, 16),
        "pod": Sprite(_seed, OCHRE, 7, least=1.2),
        "ember": Sprite(_ember, FLAME, config.wake.radius, least=1.3),
        "bolt": Sprite(_streak, WHITE_HOT, 2 * config.gun.radius, turns=True, least=1.4),
        "beacon": Sprite(_brazier, FLAME, 15, least=2.3),
        "lit_beacon": Sprite(_blaze, WHITE_HOT, 15, least=2.3),
        "skiff": Sprite(_hull, AMBER, 1.15 * skiff, turns=True),
        "gun": Sprite(_sight, WHITE_HOT, skiff + 8, turns=True),
        "shield": Sprite(_circle, AMBER, skiff + 7, least=2.6),
    }


# A second, smaller atlas: specks of foam, and then the dots of a skater's line.
DOTS = Sprite(_dot, FOAM, 1.3, least=0.5), Sprite(_dot, VIOLET, 2, least=0.5)


@functools.lru_cache(maxsize=16)
def atlas(sprites: tuple[Sprite, ...], scale: tuple[float, float], grayscale: bool) -> ndarray:
    """uint8 (sprites * PHASES, channels, height, width), with odd sides and centred shapes.

    `scale` is the picture's pixels to one of the field's, down and across.
    """
    radii = np.array([[max(s.radius * each, s.least) for each in scale] for s in sprites])
    reach = np.floor(radii.max(axis=0) + 0.1).astype(int)
    down, across = (
        (np.arange(_SAMPLES * (2 * half + 1)) + 0.5) / _SAMPLES - half - 0.5 for half in reach
    )
    pictures = []
    for sprite, (tall, wide) in zip(sprites, radii, strict=True):
        colour = channels(np.array(sprite.colour, float), grayscale).round()
        for phase in np.arange(PHASES) / PHASES:
            # Rounded, so that every maths library gives the same atlas.
            angle = 2 * np.pi * phase * sprite.turns
            cos, sin = np.cos(angle).round(6), np.sin(angle).round(6)
            x, y = across / wide, down[:, None] / tall
            light = sprite.shape(x * cos + y * sin, x * sin - y * cos, phase)
            cover = light.reshape(-1, _SAMPLES, len(across) // _SAMPLES, _SAMPLES).mean(axis=(1, 3))
            # Stretch a thin shape's best pixel to its full colour, or its grey would mislead.
            cover *= light.max() / max(cover.max(), 1e-9)
            pictures.append(cover.round(6) * colour[:, None, None])
    return np.rint(pictures).astype(np.uint8)
