"""The options of an environment that can be observed as a picture."""

from dataclasses import dataclass
from typing import ClassVar

import jax.numpy as jnp

from jaxsim.core.environment import Box
from jaxsim.core.errors import check_choice, check_flag, check_size
from jaxsim.core.levels import LevelEnvironment


@dataclass(unsafe_hash=True, kw_only=True)
class DrawnEnvironment[State](LevelEnvironment[State]):
    """Adds `obs`, which is one of `obs_kinds`, and the `resolution` and `grayscale` of pixels."""

    max_resolution: ClassVar[int] = 2048

    obs: str | None = None
    resolution: int | tuple[int, int] = 84
    grayscale: bool = False

    def __post_init__(self) -> None:
        self.obs = self.obs_kinds[0] if self.obs is None else self.obs
        check_choice("obs", self.obs, self.obs_kinds)
        check_flag("grayscale", self.grayscale)
        self.resolution = self.pixels
        if self.obs not in ("pixels", "both") and (self.grayscale or self.resolution != (84, 84)):
            raise ValueError('resolution and grayscale apply only with obs="pixels".')
        super().__post_init__()

    @property
    def pixels(self) -> tuple[int, int]:
        """The height and width of an observed picture."""
        return check_size("resolution", self.resolution, 4, self.max_resolution)

    @property
    def pixel_space(self) -> Box:
        return Box(0, 255, (*self.pixels, 1 if self.grayscale else 3), jnp.uint8)
