"""What a network must know about an environment, as plain values that can be hashed and saved."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import jax.numpy as jnp
import numpy as np
from jax import Array

from baselines.ppo.config import Config
from jaxsim.core.policy import is_discrete

_MAX_TILE_CODE = 63  # integer arrays with higher values are quantities, not codes


@dataclass(frozen=True)
class Part:
    """One integer array of an observation that has a mission."""

    name: str
    shape: tuple[int, ...]
    highs: tuple[int, ...]  # the largest value of each entry along the last axis


@dataclass(frozen=True)
class Spec:
    """With `parts`, the observation is a dict, and the first three fields describe its image."""

    obs_shape: tuple[int, ...]
    obs_kind: Literal["tiles", "pixels", "integers", "floats"]
    obs_high: int  # the largest magnitude, for all kinds but floats
    action_shape: tuple[int, ...]
    num_choices: int  # 0 if actions are continuous
    action_low: tuple[float, ...]  # flattened; empty if actions are discrete
    action_high: tuple[float, ...]
    encoder: Literal["mlp", "cnn", "window"]
    hidden: tuple[int, ...]
    recurrent: bool
    window_tile: int
    parts: tuple[Part, ...] = ()

    @property
    def shapes(self) -> Any:
        """An observation, with each array's shape in its place."""
        return {part.name: part.shape for part in self.parts} or self.obs_shape

    @property
    def num_outputs(self) -> int:
        return self.num_choices or math.prod(self.action_shape)

    def to_action(self, output: Array) -> Array:
        """A sample of the network as an action. Continuous ones span their bounds from -1 to 1."""
        if self.num_choices:
            return output
        low, high = np.array([self.action_low, self.action_high], np.float32)
        bounded = np.isfinite(low) & np.isfinite(high)
        bottom, top = np.where(bounded, low, -1), np.where(bounded, high, 1)
        action = jnp.clip((bottom + top) / 2 + output * (top - bottom) / 2, low, high)
        return action.reshape(*output.shape[:-1], *self.action_shape)


def describe(env: Any, params: Any, config: Config) -> Spec:
    """The spec of the network that `config` asks for on `env`."""
    seen, acts = env.observation_space(params), env.action_space(params)
    spaces = getattr(seen, "spaces", {})
    parts: tuple[Part, ...] = ()
    if "image" in spaces and "mission" in spaces:
        seen, parts = spaces["image"], tuple(_part(*pair) for pair in sorted(spaces.items()))
    if not hasattr(seen, "shape") or not hasattr(acts, "shape"):
        raise ValueError(
            "PPO needs one array as the action, and as the observation either one array or a dict "
            "with an image and a mission."
        )
    kind, high = _observation_kind(seen)
    encoder: Any = config.network
    if encoder == "auto":
        encoder = "cnn" if kind == "pixels" else "mlp"
    if parts and config.network != "auto":
        raise ValueError('An observation with a mission has its own network. Use network="auto".')
    if encoder == "cnn" and len(seen.shape) < 2:
        raise ValueError(f'network="cnn" needs a grid or a picture, not shape {seen.shape}.')
    if encoder == "window" and (kind != "tiles" or len(seen.shape) != 2):
        raise ValueError('network="window" needs one grid of tile codes, as with obs="grid".')

    def bound(name: str) -> tuple[float, ...]:
        if is_discrete(acts):
            return ()
        return tuple(np.full(acts.shape, getattr(acts, name), float).ravel().tolist())

    return Spec(
        obs_shape=tuple(seen.shape),
        obs_kind=kind,
        obs_high=high,
        action_shape=tuple(acts.shape),
        num_choices=int(acts.n) if is_discrete(acts) else 0,
        action_low=bound("low"),
        action_high=bound("high"),
        encoder=encoder,
        hidden=config.hidden,
        recurrent=config.recurrent,
        window_tile=config.window_tile,
        parts=parts,
    )


def _part(name: str, space: Any) -> Part:
    highs = np.atleast_1d(np.full(space.shape, space.n - 1 if is_discrete(space) else space.high))
    return Part(name, tuple(space.shape), tuple(highs.reshape(-1, highs.shape[-1]).max(0).tolist()))


def _observation_kind(space: Any) -> tuple[Any, int]:
    if is_discrete(space):
        return "tiles", int(space.n) - 1
    if not jnp.issubdtype(space.dtype, jnp.integer):
        return "floats", 0
    low, high = int(np.min(space.low)), int(np.max(space.high))
    if len(space.shape) >= 2 and low >= 0 and high <= _MAX_TILE_CODE:
        return "tiles", high
    return "pixels" if len(space.shape) >= 3 else "integers", max(high, -low, 1)
