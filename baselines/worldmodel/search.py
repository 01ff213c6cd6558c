"""Best-first search inside a model. The device expands a batch of situations at a time."""

import heapq
from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from baselines.worldmodel.dynamics import Prediction, Tables, predict
from baselines.worldmodel.games import Game
from baselines.worldmodel.situations import HAND, NARROW, Situation, look
from jaxsim.core import random

BATCH = 64


class Verdict(NamedTuple):
    """For each of some predicted steps. Either may be infinite."""

    estimate: Any  # of the cost still to come; infinite if the step leads nowhere
    finish: Any  # the cost, beyond the steps taken, of stopping with this step


Assess = Callable[[Prediction], Verdict]


def search(
    tables: Tables,
    start: Situation,
    assess: Assess,
    budget: int,
    mission: tuple[Game, Any] | None = None,
    local: bool = False,
) -> tuple[list[int], Prediction] | None:
    """Actions, and the last one's prediction; or None if `budget` situations hold no way to finish.

    `mission` is a game and a state that says what wins. If `local`, situations count as one when
    they look alike from the avatar. That is far quicker, and may miss a way.
    """
    game, state = mission or (None, None)
    actions = len(tables.schema.actions)
    rows, parents, depths = (
        [_pack(jax.tree.map(lambda x: np.asarray(x)[None], start))[0]],
        [(0, 0)],
        [0],
    )
    queue, seen = [(0.0, 0)], set[int]()
    best: tuple[float, int, int, Any] = np.inf, 0, 0, None
    while queue and queue[0][0] < best[0] and len(rows) < budget:
        batch = [heapq.heappop(queue)[1] for _ in range(min(BATCH, len(queue)))]
        nodes = _unpack(
            np.array([rows[i] for i in batch + batch[:1] * (BATCH - len(batch))]), start.grid.shape
        )
        result = _expand(game, local, tables, nodes, state)
        steps, keys = jax.tree.map(
            itemgetter(slice(len(batch) * actions)), jax.tree.map(np.asarray, result)
        )
        estimate, finish = assess(steps)
        depth, packed = np.repeat([depths[i] + 1 for i in batch], actions), _pack(steps.after)
        edge = int(np.argmin(depth + finish))
        if (cost := (depth + finish)[edge]) < best[0]:
            best = (
                cost,
                batch[edge // actions],
                edge % actions,
                jax.tree.map(itemgetter(edge), steps),
            )
        priority, keys = (depth + estimate).tolist(), keys.view(np.int64).ravel().tolist()
        for edge in np.flatnonzero(~steps.ended & np.isfinite(estimate)).tolist():
            if keys[edge] not in seen:
                seen.add(keys[edge])
                parent = batch[edge // actions]
                heapq.heappush(queue, (priority[edge], len(rows)))
                rows.append(packed[edge])
                parents.append((parent, edge % actions))
                depths.append(depths[parent] + 1)

    _, node, action, last = best
    if last is None:
        return None
    plan = [action]
    while node:
        node, action = parents[node]
        plan.append(action)
    return plan[::-1], last


def _pack(nodes: Situation) -> np.ndarray:
    """uint8 (N, cells + 4)."""
    rest = np.stack([*np.divmod(nodes.cell, 256), nodes.facing, nodes.hand], axis=1)
    return np.hstack([nodes.grid.reshape(len(rest), -1), rest.astype(np.uint8)])


def _unpack(rows: np.ndarray, shape: tuple[int, ...]) -> Situation:
    high, low, facing = rows[:, -4:-1].T.astype(np.int32)
    return Situation(rows[:, :-4].reshape(-1, *shape), 256 * high + low, facing, rows[:, -1])


@jax.jit(static_argnums=(0, 1))
def _expand(
    game: Game | None, local: bool, tables: Tables, nodes: Situation, state: Any
) -> tuple[Prediction, Array]:
    """Every action from every node, and a 64-bit hash of each result, as uint32 (N, 2)."""

    def one(now: Situation, action: Array) -> tuple[Prediction, Array]:
        step = predict(tables, now, action)
        if game is not None and game.has_mission:
            won = game.judge(step.after, state)[0]
            step = step._replace(ended=won, won=won)
        grid, *rest = step.after
        words = jnp.append(
            look(tables.schema, step.after, action, NARROW)[0][HAND:] if local else grid,
            jnp.int32(rest),
        ).astype(jnp.uint32)
        weights = np.random.default_rng(0).integers(2**32, size=(2, len(words)), dtype=np.uint32)
        return step, jnp.sum(random.mix(words + weights), axis=1, dtype=jnp.uint32)

    actions = jnp.arange(len(tables.schema.actions), dtype=jnp.int32)
    result = jax.vmap(jax.vmap(one, (None, 0)), (0, None))(nodes, actions)
    return jax.tree.map(lambda x: jax.lax.collapse(x, 0, 2), result)
