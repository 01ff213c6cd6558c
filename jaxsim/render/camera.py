"""A pinhole camera that casts a ray for each pixel, against solids, spheres and a tiled ground.

Along a plane, 1 / depth is linear in the pixel's place, so a face costs one multiply and add. Each
pixel keeps one int32: that nearness in the high bits, and what it shows in the low ones. The
greatest wins. Only things in view are drawn.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxsim.core.fusion import interleave
from jaxsim.core.masked import one_by_one
from jaxsim.geometry import planar, solids, spatial
from jaxsim.geometry.frames import dot
from jaxsim.geometry.spatial import Prism, Vec
from jaxsim.render.colours import grey, unpack

_SHADES = 16
_LIGHT = Vec(0.33, 0.82, -0.47)
_SKY, _TILES = 0, 1  # places in the palette. The two tiles are followed by prisms and spheres


class Camera(NamedTuple):
    at: Vec
    right: Vec  # unit vectors
    up: Vec
    forward: Vec
    degrees: float  # the field of view from top to bottom
    far: float  # nothing deeper is drawn


class Capsules(NamedTuple):
    starts: Vec
    ends: Vec
    radii: Array
    colour: int


class Scene(NamedTuple):
    """Colours are 0xRRGGBB. What has a negative colour is left out."""

    prisms: Prism | Array  # (prisms,) upright ones, or any of `geometry.solids`
    prism_colours: Array
    clear: Array  # bool (prisms,), whether it only tints what is behind it
    centres: Vec  # (spheres,)
    radii: Array
    sphere_colours: Array
    ground: float  # its height
    tile: float  # the side of its squares
    backdrop: tuple[int, int, int]  # the colours of the sky and of the two kinds of square
    capsules: Capsules | None = None


def photograph(
    camera: Camera, scene: Scene, resolution: tuple[int, int], grayscale: bool = False
) -> Array:
    """A uint8 (height, width, 3 or 1) picture."""
    height, width = resolution
    pixel = 2 * np.tan(np.radians(camera.degrees) / 2) / height
    # Whole vectors of 8 are much quicker, so a few more columns are drawn and then cut off.
    across = (pixel * (np.arange(width + -width % 8) - (width - 1) / 2)).astype(np.float32)
    upward = (pixel * ((height - 1) / 2 - np.arange(height))).astype(np.float32)[:, None]
    edges = _edges(camera, pixel * width / 2, pixel * height / 2)

    shown = scene.prism_colours >= 0
    if isinstance(scene.prisms, Prism):
        shown &= _prisms_in_view(camera, edges, scene.prisms)
        faces = _faces(camera, *spatial.faces(scene.prisms))
    else:
        faces = _faces(camera, *solids.faces(scene.prisms))
    offsets = scene.centres - camera.at
    seen = scene.sphere_colours >= 0
    for edge in edges:
        seen &= offsets.dot(edge) < scene.radii
    numbers = 3 + len(shown) + np.arange(len(seen), dtype=np.int32)
    discs = *_own(camera, offsets), scene.radii, numbers * _SHADES
    lists = (faces, shown & ~scene.clear), (discs, seen), (faces, shown & scene.clear)
    colours = [jnp.array(scene.backdrop, jnp.int32), scene.prism_colours, scene.sphere_colours]
    tubes, count = None, 3 + len(shown) + len(seen)
    if (capsules := scene.capsules) is not None:
        ends = (_own(camera, end - camera.at).T for end in (capsules.starts, capsules.ends))
        tubes, count = (*ends, capsules.radii), count + 1
        colours.append(jnp.int32([capsules.colour]))
    lens = _Lens(across, upward, camera.far, _SHADES * count)
    draw = one_by_one(partial(_draw, lens, width, grayscale))
    ground = _ground(camera, scene)
    palette = _palette(jnp.concatenate(colours))
    return draw(ground, *(_chosen(*each) for each in lists), tubes, palette)


class _Lens(NamedTuple):
    across: np.ndarray  # a ray is forward + across * right + upward * up
    upward: np.ndarray
    far: float
    palette_size: int

    @property
    def spare(self) -> int:
        return (1 << (self.palette_size - 1).bit_length()) - 1

    def linear(self, terms: Any) -> Array:
        return terms[0] * self.across + (terms[1] * self.upward + terms[2])

    def key(self, nearness: Any, entry: Any) -> Array:
        return _bits(nearness) & ~self.spare | entry


def _bits(values: Any) -> Array:
    """Floats as integers, in the same order if they are positive, and negative if not."""
    return lax.bitcast_convert_type(jnp.float32(values), jnp.int32)


def _own(camera: Camera, vector: Vec) -> Array:
    """A vector in the camera's frame, on a new first axis."""
    return jnp.stack([jnp.float32(vector.dot(axis)) for axis in camera[1:4]])


def _edges(camera: Camera, wide: float, tall: float) -> list[Vec]:
    """Outward unit normals of the view's four sides."""
    return [
        (axis * sign - camera.forward * float(half)) * float((1 + half**2) ** -0.5)
        for axis, half in ((camera.right, wide), (camera.up, tall))
        for sign in (1.0, -1.0)
    ]


def _prisms_in_view(camera: Camera, edges: list[Vec], prisms: Prism) -> Array:
    bottom, top = prisms.heights(-prisms.half_length, prisms.half_length)
    offset, seen = Vec(prisms.x, (bottom + top) / 2, prisms.z) - camera.at, jnp.bool_(True)
    for edge in edges:
        x, z = planar.rotate((edge.x, edge.z), prisms.cos, -prisms.sin)
        reach = abs(x) * prisms.half_width + abs(z) * prisms.half_length
        seen &= offset.dot(edge) < reach + abs(edge.y) * (top - bottom) / 2
    return seen


def _faces(camera: Camera, normals: Vec, limits: Array) -> tuple[Array, Array, Array]:
    """Nearness terms for the four faces that could front the camera, and the six that could not,
    and the palette entries of the four."""
    room = limits - normals.dot(camera.at)
    front = room < 0
    terms = _own(camera, normals) / jnp.where(front, room - 1e-5, room + 1e-5)
    shade = 11.5 + 4.4 * normals.dot(_LIGHT) / normals.length
    entries = _SHADES * (3 + np.arange(room.shape[1], dtype=np.int32)) + shade.astype(jnp.int32)

    def fronts(values: Array, neither: Any) -> Array:
        # Of two parallel faces only one can front the camera. Top and bottom need not be parallel.
        values = jnp.where(front, values, neither)
        sides = jnp.where(front[1:3], values[..., 1:3, :], values[..., 4:6, :])
        return jnp.concatenate([values[..., ::3, :], sides], axis=-2)

    endless = np.array([0, 0, 1e30], np.float32)[:, None, None]
    return fronts(terms, endless), jnp.where(front, 0, terms), fronts(entries, entries[0])


def _ground(camera: Camera, scene: Scene) -> tuple[Array, ...]:
    """Terms for the ground's nearness, and for that times x and z, in pairs of tiles."""
    nearness = _own(camera, Vec(0.0, 1.0, 0.0)) / (scene.ground - camera.at.y)
    axes = (Vec(1.0, 0.0, 0.0), camera.at.x), (Vec(0.0, 0.0, 1.0), camera.at.z)
    return nearness, *((_own(camera, axis) + at * nearness) / scene.tile for axis, at in axes)


def _chosen(things: Any, mask: Array) -> tuple[Any, Array, Array]:
    """Things on a first axis, the numbers of those to draw, and how many they are."""
    ranks, numbers = jnp.cumsum(mask, dtype=jnp.int32), np.arange(len(mask), dtype=np.int32)
    order = jnp.sum(ranks <= numbers[:, None], axis=1, dtype=jnp.int32)
    return jax.tree.map(lambda x: jnp.moveaxis(x, -1, 0), things), order, ranks[-1]


def _palette(colours: Array) -> Array:
    shade = np.arange(1, _SHADES + 1, dtype=np.int32)
    red, green, blue = (part[:, None] * shade // _SHADES for part in unpack(colours))
    return (red << 16 | green << 8 | blue).reshape(-1)


def _each(chosen: Any, paint: Callable[[Any, Array], Array], picture: Array) -> Array:
    things, order, count = chosen

    def one(turn: Array, picture: Array) -> Array:
        return paint(jax.tree.map(lambda x: x[order[turn]], things), picture)

    return lax.fori_loop(jnp.int32(0), count, one, picture)


def _draw(
    lens: _Lens,
    width: int,
    grayscale: bool,
    ground: Any,
    opaque: Any,
    spheres: Any,
    tints: Any,
    capsules: Any,
    palette: Array,
) -> Array:
    limit = 1 / lens.far
    nearness, x, z = map(lens.linear, ground)
    square = jnp.int32(jnp.floor(x / nearness) + jnp.floor(z / nearness)) & 1
    tile, sky = (_TILES + 1 + square) * _SHADES - 1, (_SKY + 1) * _SHADES - 1
    keys = jnp.where(nearness > limit, lens.key(nearness, tile), lens.key(limit, sky))

    def prism(faces: Any) -> Array:
        fronts, backs, entries = faces
        enters, leaves = jnp.int32(2**31 - 1), jnp.int32(0)
        for number, entry in enumerate(entries):
            enters = jnp.minimum(enters, lens.key(lens.linear(fronts[:, number]), entry))
        for terms in backs.T:
            leaves = jnp.maximum(leaves, _bits(lens.linear(terms)))
        return jnp.where(enters > leaves, enters, 0)

    length = lens.across**2 + (lens.upward**2 + 1)

    def sphere(disc: Any) -> Array:
        *centre, radius, entry = disc
        outside = jnp.maximum(sum(x * x for x in centre) - radius**2, 1e-6)
        along = lens.linear(centre)
        inside = along**2 - length * outside
        root = jnp.sqrt(jnp.maximum(inside, 0))
        # It is brightest where it faces the camera.
        facing = jnp.minimum(root * (1 / radius) * (1 / np.sqrt(length)), 1)
        key = lens.key((along + root) * (1 / outside), entry + jnp.int32(9 + 6.9 * facing))
        return jnp.where(inside > 0, key, 0)

    def capsule(keys: Array, tube: Any) -> tuple[Array, None]:
        """Each ray gets the sphere on the axis that it passes nearest. The outline is exact."""
        start, axis, radius = tube[0], tube[1] - tube[0], tube[2]
        slant = lens.linear(axis)
        share = slant * lens.linear(start) - length * dot(start, axis)
        share = jnp.clip(share / (length * dot(axis, axis) - slant**2 + 1e-12), 0, 1)
        centre = (start[i] + share * axis[i] for i in range(3))
        return jnp.maximum(keys, sphere((*centre, radius, lens.palette_size - _SHADES))), None

    keys = _each(opaque, lambda faces, keys: jnp.maximum(keys, prism(faces)), keys)
    keys = _each(spheres, lambda disc, keys: jnp.maximum(keys, sphere(disc)), keys)
    if capsules is not None:
        keys = lax.scan(capsule, keys, capsules)[0]

    def tint(faces: Any, colours: Array) -> Array:
        half = palette[faces[2][0] | (_SHADES - 1)] >> 1 & 0x7F7F7F
        return jnp.where(prism(faces) > keys, (colours >> 1 & 0x7F7F7F) + half, colours)

    colours = palette.at[keys & lens.spare].get(
        mode="promise_in_bounds", wrap_negative_indices=False
    )
    parts = unpack(_each(tints, tint, colours)[:, :width])
    return interleave([part.astype(jnp.uint8) for part in ([grey(*parts)] if grayscale else parts)])
