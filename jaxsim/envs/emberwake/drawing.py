"""Pictures of the game at any size, in integers throughout: sprites stamped on a backdrop."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core import slots
from jaxsim.core.fusion import interleave, once
from jaxsim.core.masked import one_by_one
from jaxsim.envs.emberwake import entities, marsh, sprites, water
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.config import Config, Rules
from jaxsim.envs.emberwake.creatures import by_kind
from jaxsim.envs.emberwake.entities import Entities
from jaxsim.envs.emberwake.sprites import PHASES
from jaxsim.envs.emberwake.state import EmberwakeState
from jaxsim.geometry import fixed
from jaxsim.render.stamps import stamp

_LARGE = 200 * 200  # pixels
_LINE_DOTS = 8
# Steps of irrational length scatter points evenly, with no pattern to see.
_SPECKS = np.outer([0.7549, 0.5698], np.arange(1, 33)) % 1 * [[s.WIDTH], [s.HEIGHT]]
Places = tuple[Array, Array, Array]  # sprites, negative for none, with their x and y


def draw(
    state: EmberwakeState,
    packed: Array,
    config: Config,
    size: tuple[int, int],
    grayscale: bool = False,
    empty: bool = False,
) -> Array:
    """A uint8 (height, width, 3 or 1) picture. Sprites take their sizes from `config`.

    `empty` promises that nothing is afloat but the skiff, which leaves much less to compile.
    """
    one = partial(_draw, config, size, grayscale, empty)
    # Large pictures are drawn in turn, so that their workings stay in a CPU's cache.
    return (one_by_one(one) if size[0] * size[1] > _LARGE else one)(state, packed)


def _draw(
    config: Config,
    size: tuple[int, int],
    grayscale: bool,
    empty: bool,
    state: EmberwakeState,
    packed: Array,
) -> Array:
    rules = Rules(packed)
    scale, cast = (size[0] / s.HEIGHT, size[1] / s.WIDTH), sprites.figures(config)
    dot_atlas, figure_atlas = (
        sprites.atlas(tuple(each), scale, grayscale) for each in (sprites.DOTS, cast.values())
    )
    # A margin lets sprites hang over the edges. Rows that are multiples of 16 vectorize fully.
    top, left = (side // 2 for side in figure_atlas.shape[2:])
    rows, columns = np.arange(size[0] + 2 * top), np.arange(-(-(size[1] + 2 * left) // 16) * 16)
    grid = water.Grid((columns - left + 0.5) / scale[1], (rows - top + 0.5) / scale[0])

    def add(picture: Array, atlas: np.ndarray, places: Places) -> Array:
        sprite, x, y = places
        row = lax.div(jnp.int32(y) * size[0], np.int32(s.HEIGHT)) + top - atlas.shape[2] // 2
        column = lax.div(jnp.int32(x) * size[1], np.int32(s.WIDTH)) + left - atlas.shape[3] // 2
        return stamp(picture, atlas, jnp.where(marsh.in_field(x, y), sprite, -1), row, column)

    picture, seen = water.backdrop(state, rules, grid, grayscale, empty), entities.landmarks(state)
    if not grid.is_coarse:
        picture = add(picture, dot_atlas, _specks(state))
    if not empty:
        creatures = entities.creatures(state, rules)
        picture = add(picture, dot_atlas, _lines(creatures, rules))
        seen = entities.join(creatures, entities.small_things(_pods_aloft(state, rules)), seen)
    picture = add(picture, figure_atlas, _figures(seen, rules, list(cast)))
    return interleave(list(picture[:, top : top + size[0], left : left + size[1]]))


def _pods_aloft(state: EmberwakeState, rules: Rules) -> EmberwakeState:
    """Move each pod from its mark to where it is on the way there."""
    pods, pipes, flight = state.pods, state.creatures, jnp.int32(rules.reedpipe.flight)
    left = jnp.maximum(pods.life - rules.reedpipe.burst, 0)
    share = once(lax.div(jnp.int32(left) << 8, flight))
    x, y = (
        mark + jnp.int16((pipe[s.REEDPIPES] - mark) * share >> 8)
        for mark, pipe in ((pods.x, pipes.x), (pods.y, pipes.y))
    )
    return state.replace(pods=s.Markers(x, y, left))


def _figures(seen: Entities, rules: Rules, names: list[str]) -> Places:
    """A sprite's phase is its heading, or else its `detail` as a share of the most it can be."""
    wholes = {
        s.PUFFCAP: rules.puffcap.radius,
        s.RIPPLE: rules.spawning.warning,
        s.POD: rules.reedpipe.flight,
        s.EMBER: rules.wake.life,
        s.BEACON: rules.beacon.lit >> s.HEAT,
        s.LIT_BEACON: rules.beacon.lit >> s.HEAT,
    }
    steps = {kind: lax.div(np.int16(PHASES << 10), whole) for kind, whole in wholes.items()}
    step = by_kind(seen.kind, steps)
    share = jnp.clip((jnp.int32(seen.detail) * step - 1) >> 10, 0, PHASES - 1)
    turned = (seen.heading + fixed.TURN // PHASES // 2) >> 6 & (PHASES - 1)
    firsts = {s.KINDS.index(name): number * PHASES for number, name in enumerate(names)}
    sprite = by_kind(seen.kind, firsts, -PHASES) + jnp.where(step > 0, jnp.int16(share), turned)
    return once(jnp.where((seen.kind == s.GUN) & (seen.detail > 0), -1, sprite)), seen.x, seen.y


def _specks(state: EmberwakeState) -> Places:
    """Foam that fades in and out as it drifts, to show the current."""
    age = (state.clock + slots.numbers(_SPECKS.shape[1]) * 21) & 63
    x, y = jnp.int16(_SPECKS)
    flow_x, flow_y = marsh.current_at(state.level, x, y)
    x, y = x + (flow_x * (age - 32) >> s.FINE), y + (flow_y * (age - 32) >> s.FINE)
    brightness = jnp.minimum(jnp.minimum(age, 63 - age), PHASES - 1)
    return jnp.where(marsh.on_land(state.level, x, y), -1, brightness), x, y


def _lines(creatures: Entities, rules: Rules) -> Places:
    """The dotted lines that skaters are about to dash along."""
    kind, x, y, heading, timer = (column[s.SKATERS] for column in creatures)
    skater, dots = rules.skater, 1 + slots.numbers(_LINE_DOTS)[:, None]
    warns = (kind == s.SKATER) & (timer >= skater.rest) & (timer < skater.rest + skater.warning)
    dash = jnp.minimum(jnp.int32(skater.speed) * skater.dash >> s.FINE, s.WIDTH)
    dx, dy = once(
        fixed.along(fixed.direction(heading), lax.div(jnp.int16(4 * dash), np.int16(_LINE_DOTS)))
    )
    sprite = jnp.where(once(warns), 2 * PHASES - dots, -1)
    sprite, x, y = once((sprite, x + (dx * dots >> 2), y + (dy * dots >> 2)))
    return sprite.ravel(), x.ravel(), y.ravel()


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
