"""PPO's settings."""

import math
from numbers import Real
from typing import Any

from flax import struct
from jax import Array

from jaxsim.core.errors import check_choice, check_flag, check_int

NETWORKS = ("auto", "mlp", "cnn", "window")


def _static(default: Any) -> Any:
    return struct.field(pytree_node=False, default=default)


class Config(struct.PyTreeNode):
    """Static fields set shapes. The rest are traced, so `vmap` can sweep them in one program."""

    total_steps: int = _static(1_000_000)  # rounded up to whole updates
    num_envs: int = _static(64)
    num_steps: int = _static(32)  # of each world, between updates
    num_minibatches: int = _static(4)  # must divide num_envs
    num_epochs: int = _static(4)

    network: str = _static("auto")  # "cnn" for pictures and "mlp" for the rest
    hidden: tuple[int, ...] = _static((64, 64))  # the layers of the actor, and of the critic
    recurrent: bool = _static(False)  # whether a GRU comes before both
    window_tile: int = _static(0)  # the tile code that the "window" network centres on
    normalize_obs: bool = _static(True)  # float observations only; others have known bounds
    normalize_reward: bool = _static(True)
    anneal: bool = _static(True)  # whether the learning rate falls in a line to zero

    learning_rate: float | Array = 1e-3
    gamma: float | Array = 0.99
    gae_lambda: float | Array = 0.95
    clip: float | Array = 0.2
    entropy_coef: float | Array = 0.01
    value_coef: float | Array = 0.5
    max_grad_norm: float | Array = 0.5

    @property
    def steps_per_update(self) -> int:
        return self.num_envs * self.num_steps

    @property
    def num_updates(self) -> int:
        return -(-self.total_steps // self.steps_per_update)

    def check(self, num_devices: int = 1) -> None:
        """Raise `ValueError` for a setting that cannot work. Traced values are let through."""
        for name in ("num_envs", "num_steps", "num_minibatches", "num_epochs"):
            check_int(name, getattr(self, name), 1)
        check_int("total_steps", self.total_steps, 1, self.steps_per_update * (2**31 - 1))
        if self.num_envs % (self.num_minibatches * num_devices):
            times = f" times the {num_devices} devices" if num_devices > 1 else ""
            raise ValueError(
                f"num_minibatches ({self.num_minibatches}){times} must divide num_envs "
                f"({self.num_envs})."
            )
        check_choice("network", self.network, NETWORKS)
        if not isinstance(self.hidden, tuple) or not self.hidden:
            raise ValueError(f"hidden must be a tuple such as (64, 64), not {self.hidden!r}.")
        for width in self.hidden:
            check_int("Each hidden width", width, 1)
        for name in ("recurrent", "normalize_obs", "normalize_reward", "anneal"):
            check_flag(name, getattr(self, name))
        for name in ("gamma", "gae_lambda"):
            self._check_range(name, 1.0)
        for name in ("learning_rate", "clip", "entropy_coef", "value_coef", "max_grad_norm"):
            self._check_range(name, math.inf)

    def _check_range(self, name: str, high: float) -> None:
        value = getattr(self, name)
        if hasattr(value, "dtype") and not isinstance(value, Real):
            return
        if not isinstance(value, Real) or not 0 <= float(value) <= high:
            raise ValueError(f"{name} must be a number from 0 to {high}, not {value!r}.")
