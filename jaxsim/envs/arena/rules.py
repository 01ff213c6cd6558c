"""One tick of the arena: reward and health first, and then everything moves."""

import jax.numpy as jnp
from jax import Array, lax

from jaxsim.core import random, slots
from jaxsim.envs.arena import agent, balls, blocks, spawners
from jaxsim.envs.arena.buckets import Buckets
from jaxsim.envs.arena.kinds import Label
from jaxsim.envs.arena.shapes import DEADLY, HOT
from jaxsim.envs.arena.state import MARGIN, RADIUS, ArenaState, Physics

NUM_ACTIONS = 9
_ENDS, _ATE, _LEFT = 1, 2, 4


def step(
    key: Array, state: ArenaState, action: Array, physics: Physics, sizes: Buckets, ticks: int
) -> tuple[ArenaState, Array]:
    """The next state, and the reward. An action is `3 * move + turn`, held for all the ticks."""
    # As in Unity, an episode opens with a step in which the agent only drops into place.
    action = jnp.where((action >= 0) & (action < NUM_ACTIONS) & (state.time > 0), action, 0)
    action = action.astype(jnp.int32)

    def tick(number: Array, carry: tuple[ArenaState, Array]) -> tuple[ArenaState, Array]:
        state, total = carry
        thawed = state.ticks >= state.terms.frozen
        state, reward = _score(state, thawed & ~state.over)
        if state.spawners is not None:
            state = spawners.tick(random.fold_in(key, number), state)
        state = blocks.tick(state, sizes)
        move, turn = (jnp.where(thawed, choice, 0) for choice in jnp.divmod(action, 3))
        state = state.replace(agent=agent.tick(state, move, turn, physics, sizes))
        return balls.tick(state, sizes).replace(ticks=state.ticks + 1), total + reward

    state, reward = lax.fori_loop(jnp.int32(0), jnp.int32(ticks), tick, (state, jnp.float32(0)))
    return state.replace(time=state.time + 1), reward


def _score(state: ArenaState, counts: Array) -> tuple[ArenaState, Array]:
    food, spheres, zone = state.food, state.balls, state.agent.zone
    away = spheres.at - state.agent.at
    touched = counts & food.present & (away.dot(away) <= (spheres.radius + RADIUS + MARGIN) ** 2)
    events = jnp.where(touched, _ENDS * food.ends + _ATE * food.good, _LEFT * food.good)
    events = slots.union(events.astype(jnp.int32))
    cleared = events & (_ATE | _LEFT) == _ATE
    if state.spawners is not None:
        cleared &= ~spawners.more_to_come(state.spawners)

    timed, full = jnp.float32(state.terms.budget > 0), state.full_life
    heat = jnp.where(zone == HOT, jnp.maximum(10 * timed / full, 0.001), 0)
    gain = slots.total(jnp.where(touched, food.worth, 0)) - heat - jnp.float32(zone == DEADLY)
    reward = jnp.where(counts, gain - timed / full, 0)
    life = jnp.where(counts, jnp.minimum(state.life - timed + gain * full, full), state.life)
    ends = (life <= 0) | (zone == DEADLY) | (events & _ENDS > 0) | cleared
    state = state.replace(
        food=food._replace(label=jnp.where(touched, jnp.int32(Label.NOTHING), food.label)),
        life=life,
        score=state.score + reward,
        over=state.over | (counts & ends),
    )
    return state, reward
