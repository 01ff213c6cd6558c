"""How each sort of level is drawn. The order of the moves matters: it sets the odds.

The objects of one `add` are alike in every respect, so the first is as good as a random one.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxsim.envs.babyai import missions
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.draft import Draft, say
from jaxsim.envs.babyai.language import Sentence, describe
from jaxsim.envs.babyai.state import BALL, BOX, DOOR, KEY, LOCKED, colour_of, encode, kind_of
from jaxsim.envs.babyai.verbs import GO, NO_CLAUSE, OPEN, PICK, PUT
from jaxsim.geometry.grids import EAST, NORTH, WEST

_SIDES = np.arange(4, dtype=np.int32)
_MIDDLE = 4  # of nine rooms


def _scatter(d: Draft, count: int) -> Array:
    """The agent, doors and `count` objects, anywhere."""
    d.place_agent()
    d.connect()
    return d.add(d.any_objects(count))


def _key_to(door: Array) -> Array:
    return encode(KEY, colour_of(door))


def _side_with_neighbour(d: Draft, room: Array) -> Array:
    return d.choose(jnp.asarray(d.rooms.wall_at)[room] >= 0)


# One object to reach or to take


def fetch(d: Draft, verb: int = GO, count: int = 8, doors_open: bool = False) -> Sentence:
    objects = _scatter(d, count)
    d.require(d.all_in_reach())
    if doors_open:
        d.open_doors()
    return say((verb, objects[0]))


def unblock(d: Draft) -> Sentence:
    objects = _scatter(d, 20)
    d.require(~d.all_in_reach())
    return say((PICK, objects[0]))


def red_ball(d: Draft, count: int = 7, grey: bool = False) -> Sentence:
    d.place_agent()
    others = d.any_objects(count)
    others = encode(kind_of(others), s.GREY) if grey else others
    objects = d.add(jnp.append(encode(BALL, s.RED), others))
    d.require(d.all_in_reach())
    return say((GO, objects[0]))


def red_or_blue_ball(d: Draft) -> Sentence:
    d.place_agent()
    others = d.any_objects(7)
    d.require(jnp.all((others != encode(BALL, s.RED)) & (others != encode(BALL, s.BLUE))))
    objects = d.add(jnp.append(encode(BALL, s.BLUE * d.below(2)), others))
    d.require(d.all_in_reach())
    return say((GO, objects[0]))


def one_ball(d: Draft) -> Sentence:
    d.add(encode(BALL, d.colour()))
    d.place_agent()
    return say((PICK, describe(BALL)))


def pick_among(d: Draft, strict: bool = False) -> Sentence:
    target = d.add(d.new_objects(5))[0]
    d.place_agent()
    ways = jnp.array([describe(kind_of(target)), describe(colour=colour_of(target)), target])
    return say((PICK, ways[d.below(3)]), strict=strict)


def pick_above(d: Draft) -> Sentence:
    target = d.add(d.any_objects(1), 1)[0]
    d.add_door(_MIDDLE, NORTH, d.colour())
    d.place_agent(_MIDDLE)
    d.connect()
    return say((PICK, target))


def find(d: Draft) -> Sentence:
    target = d.add(d.any_objects(1))[0]
    d.place_agent(_MIDDLE)
    d.connect()
    return say((PICK, describe(kind_of(target))))


# Doors


def go_to_door(d: Draft) -> Sentence:
    doors = d.add_door(_MIDDLE, _SIDES, d.colour(4), s.CLOSED + d.below(2, 4))
    d.place_agent(_MIDDLE)
    return say((GO, doors[d.below(4)]))


def go_to_object_or_door(d: Draft) -> Sentence:
    d.place_agent(_MIDDLE)
    objects = d.add(d.any_objects(8), _MIDDLE)
    doors = d.add_door(_MIDDLE, _SIDES, d.colour(4), s.CLOSED + d.below(2, 4))
    d.require(d.all_in_reach())
    return say((GO, jnp.append(objects, doors)[d.below(12)]))


def act_on_object_or_door(d: Draft) -> Sentence:
    objects = d.add(d.new_objects(5), _MIDDLE)
    doors = d.add_door(_MIDDLE, _SIDES, d.colour(4))
    d.place_agent(_MIDDLE)
    target = jnp.append(objects, doors)[d.below(9)]
    return say((jnp.where(d.below(2), GO, jnp.where(kind_of(target) == DOOR, OPEN, PICK)), target))


def open_in_maze(d: Draft) -> Sentence:
    _scatter(d, 18)
    d.require(d.all_in_reach())
    return say((OPEN, describe(DOOR, colour_of(d.doors[d.choose(d.doors != 0)]))))


def open_red_door(d: Draft) -> Sentence:
    door = d.add_door(0, EAST, s.RED)
    d.place_agent(0)
    return say((OPEN, door))


def open_door(d: Draft, by: str | None = None, strict: bool = False) -> Sentence:
    doors = d.add_door(_MIDDLE, _SIDES, d.shuffled(6)[:4])
    d.place_agent(_MIDDLE)
    by_place = d.below(2) == 0 if by is None else by == "place"
    door = jnp.where(by_place, describe(DOOR, place=1 + d.below(4)), doors[EAST])
    return say((OPEN, door), strict=strict)


def open_two_doors(d: Draft, red_and_blue: bool = False, strict: bool = False) -> Sentence:
    colours = np.array([s.RED, s.BLUE]) if red_and_blue else d.shuffled(6)[:2]
    doors = d.add_door(_MIDDLE, np.array([WEST, EAST]), colours)
    d.place_agent(_MIDDLE)
    return say((OPEN, doors[0]), (OPEN, doors[1]), strict=(strict, False))


def open_in_order(d: Draft, count: int, strict: bool = False) -> Sentence:
    doors = d.add_door(_MIDDLE, d.shuffled(4)[:count], d.shuffled(6)[:count])
    d.place_agent(_MIDDLE)
    form = d.below(3)
    second = jnp.where(form == 0, NO_CLAUSE, OPEN), doors[1]
    return say((OPEN, doors[0]), second, after=form == 2, strict=strict)


# Putting things next to others


def put_local(d: Draft, count: int = 8) -> Sentence:
    d.place_agent()
    objects = d.add(d.new_objects(count))
    d.require(d.all_in_reach())
    return say((PUT, objects[0], objects[1]))


def _two_sides(d: Draft, count: int) -> Array:
    """(2, count) objects, in the two halves of a long room."""
    d.place_agent(0)
    objects = d.add(d.new_objects(2 * count), np.repeat([0, 1], count))
    d.remove_wall(0, EAST)
    return objects.reshape(2, count)


def put_across(d: Draft, count: int) -> Sentence:
    objects, side = _two_sides(d, count)[:, 0], d.below(2)
    return say((PUT, objects[side], objects[1 - side]))


def put_two_across(d: Draft, count: int) -> Sentence:
    left, right = _two_sides(d, count)
    return say((PUT, left[0], right[0]), (PUT, right[1], left[1]))


# Keys


def _locked_maze(d: Draft, each: int, may_spare_colour: bool) -> tuple[Array, Array]:
    """A locked room and its door. The key, the agent and `each` object a room are outside."""
    room, count = d.below(d.rooms.count), d.rooms.count
    door = d.add_door(room, _side_with_neighbour(d, room), d.colour(), LOCKED)
    spared = may_spare_colour * d.below(2)
    d.connect(room, (colour_of(door) + spared + d.below(6 - spared, len(d.doors))) % 6)
    others = (room + np.repeat(np.arange(1, count, dtype=np.int32), each)) % count
    objects = jnp.append(_key_to(door), d.any_objects(len(others)))
    d.add(objects, jnp.append(d.other_room(room), others))
    d.place_agent(d.other_room(room))
    d.require(d.all_in_reach())
    return room, door


def unlock(d: Draft) -> Sentence:
    return say((OPEN, _locked_maze(d, 3, may_spare_colour=True)[1]))


def go_to_locked_in(d: Draft) -> Sentence:
    room = _locked_maze(d, 2, may_spare_colour=False)[0]
    return say((GO, d.add(d.any_objects(1), room)[0]))


def unlock_local(d: Draft, count: int = 0, boxed: bool = False) -> Sentence:
    key = _key_to(d.add_door(_MIDDLE, d.below(4), d.colour(), LOCKED))
    d.add(encode(BOX, d.colour()) if boxed else key, _MIDDLE)
    if boxed:
        d.put(key, s.BOXED)
    if count:
        d.add(d.new_objects(count), _MIDDLE)
    d.place_agent(_MIDDLE)
    return say((OPEN, describe(DOOR)))


def unlock_and_pick(d: Draft, count: int = 0, blocked: bool = False) -> Sentence:
    box = d.add(encode(BOX, d.colour()), 1)
    door = d.add_door(0, EAST, d.colour(), LOCKED)
    if blocked:
        d.put(encode(BALL, d.colour()), d.before_door(0, EAST))
    d.add(_key_to(door), 0)
    if count:
        d.add(d.new_objects(count))
    d.place_agent(0)
    return say((PICK, describe(BOX) if blocked else box))


def unlock_twice(d: Draft) -> Sentence:
    doors = d.add_door(1, np.array([WEST, EAST]), d.shuffled(6)[:2], LOCKED)
    d.add(jnp.append(_key_to(doors), encode(BALL, d.colour())), np.array([2, 1, 0]))
    d.place_agent(1)
    return say((PICK, describe(BALL)))


def key_corridor(d: Draft) -> Sentence:
    rows = d.rooms.rows
    for row in range(1, rows):
        d.remove_wall(3 * row + 1, NORTH)
    room = 3 * d.below(rows) + 2
    door = d.add_door(room, WEST, d.colour(), LOCKED)
    objects = jnp.array([encode(BALL, d.colour()), _key_to(door)])
    d.add(objects, jnp.array([room, 3 * d.below(rows)]))
    d.place_agent(d.rooms.middle)
    d.connect(room)
    return say((PICK, describe(BALL)))


# The whole grammar


def synthetic(
    d: Draft,
    count: int = 18,
    lock_chance: float = 0.5,
    verbs: tuple[int, ...] = (GO, PICK, OPEN, PUT),
    compound: bool = True,
    places: bool = True,
    blockers: bool = True,
    behind_lock: bool = True,  # whether all that a description matches may be in the locked room
) -> Sentence:
    room, key = _maybe_lock(d, lock_chance) if lock_chance else (-1, 0)
    d.connect(room)
    d.add(d.any_objects(count))
    d.place_agent(jnp.where(room < 0, d.below(d.rooms.count), d.other_room(room)))
    if not blockers:
        d.require(d.all_in_reach())

    said = jnp.array(verbs, jnp.int32)[d.below(len(verbs), 4 if compound else 1)]
    after = jnp.bool_(False)
    if compound:
        form, pairs = d.below(3), d.below(2, 2) == 0  # a clause, an "and", or a sequence
        joined = jnp.where(form == 2, pairs[0], form == 1)
        said *= jnp.array([True, joined, form == 2, (form == 2) & pairs[1]])
        after = (form == 2) & (d.below(2) == 0)
    descriptions = _descriptions(d, said, places, -1 if behind_lock else room)
    sentence = Sentence(said, descriptions, after, jnp.zeros(len(said), bool))
    if lock_chance:
        d.require(~jnp.any(sentence.used & (descriptions & encode(7, 7) == key)))
    return sentence


def _maybe_lock(d: Draft, chance: float) -> tuple[Array, Array]:
    """The locked room and its key, or -1 and 0."""
    locks = d.below(1000) < 1000 * chance
    room, side = jnp.divmod(d.choose(jnp.asarray(d.rooms.wall_at >= 0).ravel()), 4)
    key = _key_to(d.add_door(room, side, d.colour(), LOCKED)) * locks
    d.doors *= locks
    return jnp.where(locks, room, -1), d.add(key, d.other_room(room))


def _descriptions(d: Draft, verbs: Array, places: bool, shunned_room: Any) -> Array:
    """(C, 2) descriptions that suit the verbs, each with a match outside the shunned room."""
    # No place is as likely as all four together.
    spots = (0, 0, 0, 0, 1, 2, 3, 4) if places else (0,)
    kinds = s.KINDS.values()
    options = np.array([describe(k, c, p) for k in kinds for c in range(7) for p in spots], "int32")
    scene = d.scene
    shunned = jnp.asarray(d.rooms.cells)[shunned_room] == scene.cells[:, None, None]
    outside = ~shunned.any((1, 2)) | (shunned_room < 0)
    found = jnp.any(missions.matches(scene, d.rooms.size, jnp.asarray(options)) & outside, axis=1)
    verbs = verbs[:, None]
    suits = jnp.where(kind_of(options) == DOOR, (verbs != PICK) & (verbs != PUT), verbs != OPEN)
    allowed = jnp.stack(jnp.broadcast_arrays(found & suits, found), axis=1)
    return jnp.asarray(options)[d.choose(allowed)]
