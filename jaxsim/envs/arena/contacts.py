"""How a sphere moves among the floor, the fence and the slabs. The agent and the balls share it."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from jaxsim.core import slots
from jaxsim.core.masked import select
from jaxsim.envs.arena.shapes import SOLID
from jaxsim.envs.arena.state import FAR, FLOOR, SIDE, TICK, Blocks, Shove, Slabs, Sphere
from jaxsim.geometry.spatial import Vec, offset, squared_distance

FRICTION = 0.6
BLOCK_FRICTION = (0.25 + FRICTION) / 2
STILL = Vec(0.0, 0.0, 0.0)

_CLOSING = 0.8  # the share of a gap that a tick may close, which gives Unity's recorded landing
_SLOP = 5e-4  # an overlap that is let be
_JAMMED = 0.03  # and one that is too deep to accept
_ROUNDS, _BLOCK_ROUNDS = 6, 3


def press(
    sphere: Sphere,
    normal: Vec,
    surface: Vec = STILL,
    *,
    allowed: Any = 0.0,
    share: Any = 1.0,
    friction: Any = FRICTION,
) -> Sphere:
    """Stop the sphere closing on a surface faster than `allowed`, with friction and no bounce.

    `surface` is that surface's velocity, and `share` how much of the change falls to the sphere.
    """
    relative = sphere.velocity - surface
    closing = -relative.dot(normal)
    push, slip = share * jnp.maximum(closing - allowed, 0), relative + normal * closing
    if sphere.spin is not None:
        # In a solid ball, 5/7 of the change at the point of contact comes from spin.
        slip = (slip + normal.cross(sphere.spin)) * (2 / 7)
    grip = (slip * share).at_most(friction * push)
    spin = None if sphere.spin is None else sphere.spin + normal.cross(grip) * 2.5
    return sphere._replace(velocity=sphere.velocity + normal * push - grip, spin=spin)


def move(sphere: Sphere) -> Sphere:
    """Go on for a tick, within the floor and the fence."""
    at, radius = sphere.at, sphere.radius
    x, z = (jnp.where(place < SIDE / 2, jnp.float32(1), -1) for place in (at.x, at.z))
    limits = (
        (Vec(0.0, 1.0, 0.0), at.y - FLOOR),
        (Vec(x, 0.0, 0.0), jnp.minimum(at.x, SIDE - at.x)),
        (Vec(0.0, 0.0, z), jnp.minimum(at.z, SIDE - at.z)),
    )
    for normal, distance in limits:
        sphere = press(
            sphere, normal, allowed=jnp.maximum(distance - radius, 0) * (_CLOSING / TICK)
        )
    return sphere._replace(at=_within(at + sphere.velocity * TICK, radius))


def _within(at: Vec, radius: Any) -> Vec:
    x, z = (jnp.clip(place, radius, SIDE - radius) for place in (at.x, at.z))
    return Vec(x, jnp.maximum(at.y, FLOOR + radius), z)


class Contact(NamedTuple):
    sphere: Sphere
    gap: Array  # to the nearest solid slab
    slab: Array  # which that is
    rounds: Array  # how many overlaps were undone
    grounded: Array  # whether one of them pushed upwards
    shove: Shove | None


def collide(before: Vec, sphere: Sphere, slab_table: Array, block_table: Array) -> Contact:
    """Push a sphere that has moved from `before` out of the slabs, the deepest first.

    The agent pushes back on blocks. Balls are too light to.
    """
    slabs, pushes = Slabs.of(slab_table), sphere.spin is None

    def search(at: Vec, rounds: Any) -> tuple[Array, Array]:
        # Fixed things have the last word, so that no block can press a sphere through one.
        counts = (slabs.traits & SOLID > 0) & ((slabs.block < 0) | (rounds < _BLOCK_ROUNDS))
        squared, slab = slots.nearest(jnp.where(counts, squared_distance(slabs.shape, at), FAR))
        return jnp.sqrt(squared) - sphere.radius, slab

    def resolve(contact: Contact) -> Contact:
        slab = Slabs.of(slab_table.at[:, contact.slab].get(mode="promise_in_bounds"))
        moved, normal, shove = _leave(before, contact.sphere, slab, block_table, contact.shove)
        rounds, grounded = contact.rounds + 1, contact.grounded | (normal.y > 0.01)
        return Contact(moved, *search(moved.at, rounds), rounds, grounded, shove)

    none = Shove(jnp.int32(-1), *[jnp.float32(0)] * 3) if pushes else None
    first = Contact(sphere, *search(sphere.at, 0), jnp.int32(0), jnp.bool_(False), none)
    last = lax.while_loop(lambda c: (c.gap < -_SLOP) & (c.rounds < _ROUNDS), resolve, first)
    stuck = last.sphere._replace(at=before, velocity=STILL)
    return last._replace(sphere=select(last.gap < -_JAMMED, stuck, last.sphere))


def _leave(
    before: Vec, sphere: Sphere, slab: Slabs, block_table: Array, shove: Shove | None
) -> tuple[Sphere, Vec, Shove | None]:
    # A fast sphere's centre may end inside a slab, or past it, so look from part of the way.
    probe = before + (sphere.at - before).at_most(0.9 * sphere.radius)
    away = offset(slab.shape, probe) + Vec(0.0, 1e-7, 0.0)
    normal = away * (1 / away.length)
    point = probe - away
    if block_table.size:
        on_block = slab.block >= 0
        block = Blocks(*jnp.where(on_block, block_table.at[:, slab.block].get(mode="clip"), 0))
        arm = point.x - block.x, point.z - block.z
        lever = arm[0] * normal.z - arm[1] * normal.x
        yields = block.give * (1 - normal.y**2 + lever**2 / (block.spread + 1e-9))
        after = press(
            sphere,
            normal,
            block.velocity_at(point.x, point.z),
            share=1.0 if shove is None else 1 / (1 + yields),
            friction=jnp.where(on_block, jnp.float32(BLOCK_FRICTION), FRICTION),
        )
        if shove is not None:
            x, _, z = sphere.velocity - after.velocity
            old = (jnp.where(shove.block == slab.block, value, 0) for value in shove[1:])
            new = (a + b for a, b in zip(old, (x, z, arm[0] * z - arm[1] * x), strict=True))
            shove = select(on_block, Shove(slab.block, *new), shove)
    else:
        after = press(sphere, normal)
    at = sphere.at + (after.velocity - sphere.velocity) * TICK
    # Friction acted for the whole tick, but the sphere did reach the surface.
    at += normal * (sphere.radius - (at - point).dot(normal))
    return after._replace(at=_within(at, sphere.radius)), normal, shove
