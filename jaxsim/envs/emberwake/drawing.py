"""Pictures of the game at any size, in integers throughout.

Wide, soft things (land, light, fog and pods' rings) are worked out at every pixel. The rest are
sprites, stamped on top.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import slots
from jaxsim.core.fusion import once
from jaxsim.envs.emberwake import marsh, sprites
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.combat import blast_radius
from jaxsim.envs.emberwake.config import Config, Rules
from jaxsim.envs.emberwake.creatures import by_kind
from jaxsim.envs.emberwake.observations import ROWS, Entities, entities
from jaxsim.envs.emberwake.sprites import PHASES
from jaxsim.envs.emberwake.state import EmberwakeState, pixels
from jaxsim.geometry import fixed
from jaxsim.render.colours import Colour, channels
from jaxsim.render.stamps import stamp

_RIM = 1024  # the depth at a disc's edge; see `_depth`
_LINE_DOTS = 8
# Steps of irrational length scatter points evenly, with no pattern to see.
_SPECKS = np.int16(np.arange(1, 33) * np.array([[0.7549], [0.5698]]) % 1 * [[s.WIDTH], [s.HEIGHT]])
Places = tuple[Array, Array, Array]  # a sprite, or -1, with its x and y


def draw(
    state: EmberwakeState, rules: Rules, config: Config, size: tuple[int, int], grayscale: bool
) -> Array:
    """A uint8 (height, width, 3 or 1) picture. Sprites take their sizes from `config`."""
    seen = once(entities(state, rules))
    scale = size[0] / s.HEIGHT, size[1] / s.WIDTH
    figures = sprites.figures(config)
    layers = [
        (sprites.dots(config), _dots(state, seen, rules)),
        (figures, _figures(state, seen, rules, list(figures))),
    ]
    atlases = [sprites.atlas(tuple(each.values()), scale, grayscale) for each, _ in layers]
    # A margin lets sprites hang over the edges. Rows that are multiples of 16 vectorize fully.
    top, left = (side // 2 for side in atlases[-1].shape[1:3])
    rows, columns = np.arange(-top, size[0] + top), np.arange(-left, size[1] + left)
    columns = np.arange(-(-len(columns) // 16) * 16) - left
    centres = (columns + 0.5) / scale[1], (rows + 0.5) / scale[0]
    picture = _marsh(state, seen, rules, centres, grayscale)

    for atlas, (_, (sprite, x, y)) in zip(atlases, layers, strict=True):
        sprite = jnp.where(marsh.in_field(x, y), sprite, -1)
        row = lax.div(jnp.int32(y) * size[0], np.int32(s.HEIGHT)) + top - atlas.shape[1] // 2
        column = lax.div(jnp.int32(x) * size[1], np.int32(s.WIDTH)) + left - atlas.shape[2] // 2
        picture = stamp(picture, atlas, once(sprite), row, column)
    return picture[top : top + size[0], left : left + size[1]]


def _depth(x: Array, y: Array, radius: Array, centres: Any, base: Any = 0) -> Array:
    """At each pixel, the least over some discs of `base + _RIM * (distance / radius) ** 2`.

    That is a term for the column plus one for the row, so a disc costs two operations a pixel.
    """
    inverse = once(lax.div(np.int32(2**18), jnp.int32(jnp.maximum(radius, 4))))[:, None]

    def terms(places: np.ndarray, middle: Array) -> Array:
        offset = np.rint(4 * places).astype(np.int32) - 4 * jnp.int32(middle)[:, None]
        ratio = jnp.minimum(abs(offset) * inverse >> 12, 800)
        return jnp.int16(ratio * ratio >> 6)

    base = jnp.where(radius > 0, base, 4 * _RIM).astype(jnp.int16)[:, None]
    across, down = once((terms(centres[0], x), terms(centres[1], y) + base))
    return functools.reduce(jnp.minimum, (down[i][:, None] + across[i] for i in range(len(x))))


def _marsh(
    state: EmberwakeState, seen: Entities, rules: Rules, centres: Any, grayscale: bool
) -> Array:
    def colour(rgb: Colour) -> np.ndarray:
        return np.rint(channels(np.array(rgb, float), grayscale)).astype(np.int16)

    def paint(picture: Any, rgb: Colour, cover: Array, most: int = 64) -> Array:
        return picture + ((colour(rgb) - picture) * jnp.clip(cover, 0, most)[..., None] >> 6)

    land = _depth(*state.level.islets, centres)
    # The water darkens towards the corners.
    across, down = (
        np.int16((2 * c / side - 1) ** 2 * 200)
        for c, side in zip(centres, (s.WIDTH, s.HEIGHT), strict=True)
    )
    picture = paint(colour(sprites.WATER), sprites.LAND, (jnp.asarray(down)[:, None] + across) >> 4)
    picture = paint(picture, sprites.SHORE, (_RIM + 640 - land) >> 4)
    picture = paint(picture, sprites.LAND, 32 + ((_RIM - land) >> 1))

    x, y, radius, dimness = _lights(state, rules)
    light = jnp.maximum(_RIM - _depth(x, y, radius, centres, dimness), 0) >> 3
    picture = paint(picture, sprites.FLAME, (light * light >> 8) * light * 3 >> 10)

    haar_x, haar_y, haar_radius = marsh.fog_banks(state.creatures)
    fog = _depth(haar_x, haar_y, haar_radius, centres)
    picture = paint(picture, sprites.FOG, (_RIM + 320 - fog) >> 3, 56)

    # A ring marks where a pod will land, and spreads out to there again when it bursts.
    pods = jax.tree.map(lambda column: column[ROWS["pods"]], seen)
    flies = pods.detail > rules.reedpipe.burst
    blast = jnp.where(flies, rules.reedpipe.blast, blast_radius(pods.detail, rules))
    blast = jnp.where(pods.kind == s.POD, blast, 0)
    mark = _depth(pods.x, pods.y, blast, centres)
    step = (centres[0][1] - centres[0][0]) / s.WIDTH
    width = int(np.clip(2**14 * step, 80, 255))
    picture = paint(
        picture,
        sprites.OCHRE,
        (width - jnp.minimum(abs(mark - _RIM), width)) * (8192 // width) >> 8,
    )
    return picture.astype(jnp.uint8)


def _lights(state: EmberwakeState, rules: Rules) -> tuple[Array, ...]:
    """The x, y, radius and dimness of each beacon's glow, and of the skiff's halo."""
    beacons, skiff = state.beacons, state.skiff
    pulse = rules.effects.pulse * fixed.direction(jnp.int16(state.time & 31) * 32)[0] >> 4
    radius = jnp.where(beacons.lit, 84 + pulse, 24) + (beacons.heat >> (s.HEAT + 2))
    glows = *state.level.beacons, radius * state.level.has_beacon, jnp.where(beacons.lit, 0, 320)
    halo = *pixels(skiff), 20 + ((skiff.heat >> s.HEAT) * 3 >> 2), skiff.locked * -110 + 110
    return tuple(jnp.append(a, b).astype(jnp.int16) for a, b in zip(glows, halo, strict=True))


def _with_pods_aloft(state: EmberwakeState, seen: Entities, rules: Rules) -> Entities:
    """Move each pod from its mark to where it is on the way there."""
    left, flight = (
        jnp.int32(state.pods.life - rules.reedpipe.burst),
        jnp.int32(rules.reedpipe.flight),
    )
    x, y = (
        mark + jnp.int16(lax.div((pipe[s.REEDPIPES] - mark) * left, flight))
        for mark, pipe in zip(pixels(state.pods), pixels(state.creatures), strict=True)
    )
    kind = jnp.where((left > 0) & ~marsh.in_fog(state.creatures, x, y), np.int16(s.POD), s.NOTHING)
    aloft = kind, x, y, 0, state.pods.life
    return Entities(*(old.at[ROWS["pods"]].set(new) for old, new in zip(seen, aloft, strict=True)))


def _figures(state: EmberwakeState, seen: Entities, rules: Rules, names: list[str]) -> Places:
    kind, x, y, _, detail = _with_pods_aloft(state, seen, rules)

    def share(part: Array, whole: Array) -> Array:
        scaled = jnp.int32(part) * once(
            lax.div(np.int32(PHASES << 16), jnp.int32(jnp.maximum(whole, 1)))
        )
        return jnp.int16(scaled >> 16)

    flight, lit = rules.reedpipe.flight, rules.beacon.lit >> s.HEAT
    phases = {
        s.PUFFCAP: share(detail, rules.puffcap.radius) - 1,
        s.RIPPLE: share(rules.spawning.warning - detail, rules.spawning.warning),
        s.POD: share(detail - rules.reedpipe.burst, flight),
        s.EMBER: share(detail, rules.wake.life),
        s.BEACON: share(detail, lit),
        s.LIT_BEACON: share(detail, lit),
    }
    turned = (seen.heading + fixed.TURN // PHASES // 2) >> 6 & (PHASES - 1)
    phase = jnp.clip(by_kind(kind, phases, turned), 0, PHASES - 1)
    first = by_kind(
        kind, {s.KINDS.index(name): i * PHASES for i, name in enumerate(names)}, -PHASES
    )
    first = jnp.where((kind == s.GUN) & (detail != 0), -PHASES, first)
    return first + phase, x, y


def _dots(state: EmberwakeState, seen: Entities, rules: Rules) -> Places:
    """Specks that show the current, and the lines that skaters are about to dash along."""
    age = (state.clock + slots.numbers(_SPECKS.shape[1]) * 21) & 63
    flow = marsh.current_at(state.level, *_SPECKS)
    x, y = (
        start + (speed * (age - 32) >> s.FINE) for start, speed in zip(_SPECKS, flow, strict=True)
    )
    speck = jnp.where(marsh.on_land(state.level, x, y), -1, (31 - abs(2 * age - 63) // 2) >> 1)

    skaters, skater = jax.tree.map(lambda column: column[s.SKATERS], seen), rules.skater
    warns = (skaters.detail >= skater.rest) & (skaters.detail < skater.rest + skater.warning)
    gap = jnp.minimum(jnp.int32(skater.speed) * skater.dash >> s.FINE, s.WIDTH) // _LINE_DOTS
    way, steps = once(fixed.direction(skaters.heading)), 1 + slots.numbers(_LINE_DOTS)[:, None]
    line_x, line_y = (
        start + jnp.int16(each * steps * gap >> 6)
        for start, each in zip(skaters[1:3], way, strict=True)
    )
    line = jnp.where(warns & (skaters.kind == s.SKATER), 2 * PHASES - steps, -1)
    pairs = (speck, line), (x, line_x), (y, line_y)
    sprite, x, y = (jnp.concatenate([a, b.ravel()]) for a, b in pairs)
    return sprite, x, y


@jax.jit
def between(before: EmberwakeState, after: EmberwakeState, share: int) -> EmberwakeState:
    """`after`, with all that moves `share` sixteenths of the way there, for a smoother picture."""

    def part_way(old: Any, new: Any) -> Any:
        dx, dy = new.x - old.x, new.y - old.y
        # Anything that has leapt is a new thing in an old slot.
        back = jnp.where(fixed.length(dx, dy) < 32 << s.FINE, 16 - jnp.int16(share), 0)
        return new.replace(x=new.x - (dx * back >> 4), y=new.y - (dy * back >> 4))

    names = "skiff", "creatures", "bolts", "embers"
    return after.replace(**{n: part_way(getattr(before, n), getattr(after, n)) for n in names})
