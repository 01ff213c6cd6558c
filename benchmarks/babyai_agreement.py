"""Compare BabyAI with minigrid's: step for step from the same starts, and level for level."""

import contextlib
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import jax
import jax.numpy as jnp
import minigrid  # noqa: F401  (it registers its ids)
import numpy as np
import tyro
from jax import Array, lax
from scipy import stats

import baselines
import jaxsim
from jaxsim.adapters.minigrid import SLOTS, state_from_minigrid
from jaxsim.bench.report import note_result
from jaxsim.core import random
from jaxsim.core.registry import matching
from jaxsim.envs.babyai import decode
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.state import BabyAIState

NOISES = 0.0, 0.3, 1.0  # the share of actions that are random, and not the bot's
# The ids differ only in their levels, so one plays them all, and compiles once for each size.
_ENV, _PARAMS = jaxsim.make("BabyAI-BossLevel-v0")
_BOT = baselines.solver(_ENV, _PARAMS)
_STRUCTURE = {"go", "pick", "open", "put", "and", "then", "after"}


def _seed(id: str) -> int:
    """Each id has seeds of its own, so that the tests of like ids are independent."""
    return zlib.crc32(id.encode()) >> 1


def _fresh(id: str, count: int) -> Iterator[tuple[Any, Any]]:
    """One of minigrid's worlds for each seed, and its first observation."""
    for seed in range(_seed(id), _seed(id) + count):
        world = gymnasium.make(id, disable_env_checker=True).unwrapped
        with contextlib.redirect_stdout(io.StringIO()):  # it reports each level that it rejects
            obs = world.reset(seed=seed)[0]
        yield world, obs


def _stack(states: list[BabyAIState]) -> BabyAIState:
    return jax.tree.map(lambda *xs: np.stack(xs), *jax.device_get(states))


@jax.jit
@jax.vmap
def _play(state: BabyAIState, memory: Any, noise: Array, key: Array) -> tuple[Any, Any]:
    def step(carry: Any, key: Array) -> tuple[Any, Any]:
        (state, memory), (bot_key, noise_key, draw_key) = carry, random.split(key, 3)
        memory, action = _BOT.act(memory, bot_key, None, state)
        action = jnp.where(random.uniform(noise_key) < noise, random.below(draw_key, 7), action)
        obs, state, *outcome, _ = _ENV.advance(key, state, action, _PARAMS)
        return (state, memory), (action, obs, *outcome)

    return lax.scan(step, (state, memory), random.keys(key, 64))


def _sees_the_same(ours: Any, theirs: Any) -> bool:
    alike = (np.array_equal(ours[name], theirs[name]) for name in ("image", "direction"))
    return all(alike) and decode(ours["mission"]) == theirs["mission"]


def parity(id: str, episodes: int, max_steps: int = 10_000) -> dict[str, int]:
    """Play episodes in both, to their ends, and count the steps that differ in any way."""
    worlds, firsts = zip(*_fresh(id, episodes), strict=True)
    starts = [state_from_minigrid(world) for world in worlds]
    states, keys = _stack(starts), random.keys(jax.random.key(0), episodes)
    carry = states, jax.vmap(_BOT.init)(keys, None, states)
    views = jax.device_get(jax.jit(jax.vmap(_ENV.get_obs))(states))
    counts = dict.fromkeys(("steps", "won", "failed", "timed_out"), 0)
    counts["differ"] = sum(
        not _sees_the_same({name: x[i] for name, x in views.items()}, first)
        for i, first in enumerate(firsts)
    )
    going = dict(enumerate(worlds))
    for chunk in range(-(-max_steps // 64)):
        keys = random.keys(jax.random.key(chunk), episodes)
        carry, record = _play(*carry, np.resize(NOISES, episodes), keys)
        actions, views, rewards, terminated, truncated = jax.device_get(record)
        for at in np.ndindex(actions.shape):
            if at[0] not in going:
                continue
            obs, reward, *ending, _ = going[at[0]].step(int(actions[at]))
            same = _sees_the_same({name: x[at] for name, x in views.items()}, obs)
            same &= np.float32(reward) == rewards[at] and ending == [terminated[at], truncated[at]]
            counts["steps"] += 1
            counts["differ"] += int(not same)
            if any(ending):
                counts["won" if reward else "failed" if ending[0] else "timed_out"] += 1
                del going[at[0]]
        if not going:
            break
    return counts


def _features(levels: BabyAIState) -> dict[str, np.ndarray]:
    params = _PARAMS.replace(levels=levels)
    count, kinds = len(levels.cell), s.kind_of(np.asarray(levels.things.code))
    score = baselines.evaluate(_ENV, params, _BOT, jax.random.key(0), num_episodes=count)
    missions = [text.replace(",", "").split() for text in decode(levels.mission.tokens)]
    forms = [" ".join(word for word in words if word in _STRUCTURE) for words in missions]
    features = {
        "mission kind": forms,
        "mission words": [len(words) for words in missions],
        "things named": np.count_nonzero(levels.things.named, axis=1),
        "time limit": levels.mission.max_steps,
        "locked doors": np.sum(s.state_of(np.asarray(levels.grid)) == s.LOCKED, axis=(1, 2)),
        "start": levels.cell,
        "direction": levels.direction,
        "bot steps": score.steps,
        "bot wins": score.solved,
    }
    features |= {name: np.sum(kinds == kind, axis=1) for name, kind in s.KINDS.items()}
    return {name: np.asarray(values) for name, values in features.items()}


def _p_value(ours: np.ndarray, theirs: np.ndarray) -> float | None:
    """A chi-squared test that both come from one distribution, or None if nothing varies."""
    values, index, totals = np.unique(
        np.concatenate([ours, theirs]), return_inverse=True, return_counts=True
    )
    if len(values) == 1:
        return None
    # Neighbouring values share a bin, so that few bins are nearly empty.
    bins = (12 * (np.cumsum(totals) - totals / 2) // len(index))[index]
    table = stats.contingency.crosstab(np.arange(len(index)) < len(ours), bins).count
    return float(stats.chi2_contingency(table, correction=False).pvalue)


def statistics(id: str, count: int) -> dict[str, Any]:
    """Test each feature of our levels against minigrid's, and score the bot on both."""
    keys = random.keys(jax.random.key(_seed(id)), count)
    levels = jax.device_get(jax.jit(jax.vmap(jaxsim.make(id)[0].generate))(keys))
    spare = (0, 0), (0, SLOTS - levels.things.code.shape[1])
    blank = levels.things.replace(code=0, cell=s.NOWHERE, remembered=s.NOWHERE, named=0)
    things = jax.tree.map(lambda x, y: np.pad(x, spare, constant_values=y), levels.things, blank)
    ours = _features(levels.replace(things=things))
    theirs = _features(_stack([state_from_minigrid(world) for world, _ in _fresh(id, count)]))
    tests = {name: _p_value(ours[name], theirs[name]) for name in ours if name != "bot wins"}
    bot = {
        name: [float(x[name].mean()) for x in (ours, theirs)] for name in ("bot wins", "bot steps")
    }
    return bot | {"p": {name: round(p, 6) for name, p in tests.items() if p is not None}}


def main(
    ids: str = "BabyAI-*",
    episodes: int = 30,
    levels: int = 1000,
    out: Path = Path(__file__).parent / "results",
) -> None:
    """Print the results for the ids that match, and put them in babyai.json in `out`."""
    for id in matching(ids):
        note_result(out / "babyai.json", id, parity(id, episodes) | statistics(id, levels))


if __name__ == "__main__":
    tyro.cli(main)
