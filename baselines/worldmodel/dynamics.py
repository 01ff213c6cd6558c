"""A model as arrays of fixed shapes, and its step. Only a wider window needs a new compile."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array, lax

from baselines.worldmodel.model import (
    MAX_ENDINGS,
    MAX_PAYMENTS,
    MAX_RULES,
    NOTHING,
    Model,
    Pattern,
    Rule,
)
from baselines.worldmodel.situations import (
    ACTION,
    AHEAD,
    BEYOND,
    GONE,
    HAND,
    HERE,
    KIND,
    Schema,
    Situation,
    look,
    trial_keys,
    trial_table,
)
from jaxsim.core import cells, fusion, slots

_NO_CELL = Pattern(0, 1)
_EVERY_CELL = Pattern(0, 0)


class Tables(struct.PyTreeNode):
    """The last rule is the one that changes nothing."""

    admits: Array  # uint32 (slots, 256): a bit for each rule whose tests a slot's value passes
    # uint32 (32, places): a byte each for the bits kept, those set, those copied, and from where
    changes: Array
    moves: Array  # int32 (32, 2): the slot that the avatar goes to, or -1; and its turn
    rewards: Array  # float32 (32,)
    paid: Array  # uint8 (MAX_PAYMENTS, 2), patterns
    pay: Array  # float32 (MAX_PAYMENTS,)
    ending: Array  # uint8 (MAX_ENDINGS, 2), patterns
    ending_rewards: Array  # float32 (MAX_ENDINGS + 1,); the last is for the loss of the avatar
    loss_ends: Array  # bool ()
    schema: Schema = struct.field(pytree_node=False)


class Prediction(NamedTuple):
    after: Situation
    reward: Array
    ended: Array
    won: Array
    context: Array


def tables_of(model: Model, width: int | None = None) -> Tables:
    width, codes = width or model.width, np.arange(256)
    rules = [*model.rules, *[Rule((), NOTHING)] * (MAX_RULES + 1 - len(model.rules))]
    admits = np.full((width, 256), 2**32 - 1, np.uint32)
    changes = np.full((len(rules), width - HAND), 255, np.uint32)
    for number, (tests, effect) in enumerate(model.rules):
        for test in tests:
            admits[test.slot, ~test.passes(codes)] &= ~np.uint32(1 << number)
        for slot, mask, value, source in effect.changes:
            new = value << 8 if source is None else mask << 16 | source - HAND << 24
            changes[number, slot - HAND] = changes[number, slot - HAND] & ~np.uint32(mask) | new
    moves = [(-1 if x.goes is None else x.goes - HERE, x.turns) for _, x in rules]
    earned = {x.effect: x.reward for x in model.payments if x.effect}
    paid = [(x.pattern, x.reward) for x in model.payments if x.pattern]
    paid += [(_NO_CELL, 0)] * (MAX_PAYMENTS - len(paid))
    endings = [x for x in model.endings if x.pattern]
    losses = [x.reward for x in model.endings if x.pattern is None]
    spare = MAX_ENDINGS - len(endings)
    arrays: dict[str, Any] = {
        "admits": admits,
        "changes": changes,
        "moves": np.array(moves, np.int32),
        "rewards": np.array([model.step_reward + earned.get(x, 0) for _, x in rules], np.float32),
        "paid": np.array([pattern for pattern, _ in paid], np.uint8),
        "pay": np.array([reward for _, reward in paid], np.float32),
        "ending": np.array([x.pattern for x in endings] + [_EVERY_CELL] * spare, np.uint8),
        "ending_rewards": np.array(
            [*(x[1] for x in endings), *[0] * spare, sum(losses)], "float32"
        ),
        "loss_ends": np.bool_(losses != []),
    }
    return Tables(**jax.device_put(arrays), schema=model.schema)


def predict(tables: Tables, now: Situation, action: Array) -> Prediction:
    context, places = look(tables.schema, now, action, len(tables.admits))
    entries = context.astype(jnp.int32) + 256 * np.arange(len(context), dtype=np.int32)
    passed = jnp.bitwise_and.reduce(cells.look_up(tables.admits.ravel(), entries))
    rule = lax.population_count(~passed & passed - 1).astype(jnp.int32)
    words, (goes, turns) = cells.look_up(tables.changes, rule), cells.look_up(tables.moves, rule)
    kept, given, copied, source = ((words >> x).astype(jnp.uint8) for x in range(0, 32, 8))
    old = context[HAND:]
    theirs = jnp.sum(old * (source[:, None] == np.arange(len(old))), axis=1, dtype=jnp.uint8)
    new = fusion.once(old & kept | given | theirs & copied)

    grid, numbers = now.grid.ravel(), np.arange(now.grid.size, dtype=np.int16)
    for place, flips in zip(*fusion.once((places.astype(jnp.int16), (old ^ new)[1:])), strict=True):
        grid ^= jnp.where(numbers == place, flips, 0)
    grid = fusion.once(grid)
    cell = jnp.sum(places * (goes == np.arange(len(places))), dtype=jnp.int32)
    cell = jnp.where(now.cell == GONE, GONE, jnp.maximum(cell, GONE))
    after = Situation(grid.reshape(now.grid.shape), cell, now.facing + turns & 3, new[0])

    def matches(patterns: Array, codes: Array) -> Array:
        return codes & patterns[:, :1] == patterns[:, 1:]

    change = matches(tables.paid, new[1:]).astype(jnp.int32) - matches(tables.paid, old[1:])
    more = jnp.sum(change, axis=1, dtype=jnp.int32).astype(jnp.float32)
    # Runs of 32 cells vectorize. The last overlaps the one before it.
    runs = (grid[max(min(i, len(grid) - 32), 0) :][:32] for i in range(0, len(grid), 32))
    left = functools.reduce(jnp.logical_or, (matches(tables.ending, run) for run in runs))
    ends = *(slots.union(left.astype(jnp.uint8)) == 0), tables.loss_ends & (cell == GONE)
    bonus: Any = sum(end * reward for end, reward in zip(ends, tables.ending_rewards, strict=True))
    reward = cells.look_up(tables.rewards, rule) + sum(more * tables.pay) + bonus
    return Prediction(after, reward, functools.reduce(jnp.logical_or, ends), bonus > 0, context)


def relevance(model: Model) -> np.ndarray:
    """bool (actions, cell ahead, slot from HAND on): what may bear on an action's outcome."""
    schema = model.schema
    table = trial_table(schema, bool)[..., 0]
    table[:, :, AHEAD - HAND] = True
    # With no rule yet to go by, this is the likeliest other party to an action.
    table[:, 1:, 0 if schema.has_hand else BEYOND - HAND] = True
    actions, codes = np.indices(table.shape[:2])
    values = {KIND: schema.kinds[actions], ACTION: actions, AHEAD: codes}
    for rule in model.rules:
        tests = (x for x in rule.tests if x.slot in values and x.mask != schema.label_mask)
        applies = np.all([codes >= 0, *(test.passes(values[test.slot]) for test in tests)], axis=0)
        touched = {x[0] for x in (*rule.tests, *rule.effect.changes)}
        for slot in (slot for slot in touched if slot >= HAND):
            table[..., slot - HAND] |= applies
    return table


def doubts(model: Model) -> np.ndarray:
    """A `trial_table` of what may bear on an outcome, and was never tried."""
    table = trial_table(model.schema, bool) | relevance(model)[..., None]
    if model.examples:
        contexts = np.array([example.context for example in model.examples], np.uint8)
        table[trial_keys(model.schema, contexts, model.by)] = False
    return table | (model.beyond_it is not None)
