"""A motion planner over any space, from the caller's own functions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

Tree = list[tuple[Any, int]]  # each point, and the place of its parent


@dataclass
class BiRRT:
    """Bidirectional rapidly exploring random trees. Motions must be reversible."""

    sample_fn: Callable[[Any], Any]  # a random point, given the start
    extend_fn: Callable[[Any, Any], Iterable[Any]]  # the points after the first, up to the second
    collision_fn: Callable[[Any], bool]
    distance_fn: Callable[[Any, Any], float]
    rng: np.random.Generator
    num_attempts: int = 10
    num_iters: int = 100
    smooth_amt: int = 50

    def query(self, start: Any, goal: Any) -> list[Any] | None:
        """A free path that has both ends, or None."""
        if self.collision_fn(start) or self.collision_fn(goal):
            return None
        if (straight := self._line(start, goal)) is not None:
            return [start, *straight]
        for _ in range(self.num_attempts):
            if (path := self._join(start, goal)) is not None:
                return self._shorten(path)
        return None

    def _line(self, one: Any, other: Any) -> list[Any] | None:
        points = list(self.extend_fn(one, other))
        return None if any(map(self.collision_fn, points)) else points

    def _join(self, start: Any, goal: Any) -> list[Any] | None:
        trees: list[Tree] = [[(start, -1)], [(goal, -1)]]
        for turn in range(self.num_iters):
            reached, _ = self._grow(trees[turn % 2], self.sample_fn(start))
            met, arrived = self._grow(trees[1 - turn % 2], trees[turn % 2][reached][0])
            if arrived:
                ends = (met, reached) if turn % 2 else (reached, met)
                return _to_root(trees[0], ends[0])[::-1] + _to_root(trees[1], ends[1])[1:]
        return None

    def _grow(self, tree: Tree, target: Any) -> tuple[int, bool]:
        """Where the tree got to on its way to the target, and whether that is the target."""
        last = min(range(len(tree)), key=lambda i: self.distance_fn(tree[i][0], target))
        for point in self.extend_fn(tree[last][0], target):
            if self.collision_fn(point):
                return last, False
            tree.append((point, last))
            last = len(tree) - 1
        return last, True

    def _shorten(self, path: list[Any]) -> list[Any]:
        for _ in range(self.smooth_amt):
            one, other = sorted(self.rng.integers(len(path), size=2))
            line = self._line(path[one], path[other]) if other - one > 1 else None
            if line is not None and len(line) < other - one:
                path = [*path[: one + 1], *line, *path[other + 1 :]]
        return path


def _to_root(tree: Tree, place: int) -> list[Any]:
    points = []
    while place >= 0:
        point, place = tree[place]
        points.append(point)
    return points
