"""One job's settings, checked."""

from typing import Annotated, Any, Literal

import pydantic
from pydantic import Field

from jaxsim.core.documents import versioned
from jaxsim.core.episodes import MAX_SEED

VERSION = 1
CONFIG_FILE = "config.json"
MAX_CONFIG_BYTES = 10_000_000
MAX_TASKS = 1_000_000

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]


class Settings(pydantic.BaseModel, extra="forbid"):
    version: Annotated[int, versioned(VERSION)] = VERSION
    environment: dict[str, Any]  # an id, and options of `make`
    approach: dict[str, Any]  # a name, and that approach's settings
    primitives: list[Literal["check_action_collision", "BiRRT", "plan_motion"]]
    seed: Seed
    replicate_seed: Seed
    eval_seed: Seed
    num_eval_tasks: Annotated[int, Field(ge=1, le=MAX_TASKS)]
    max_steps: Annotated[int, Field(ge=1, lt=2**31)] | None
    eval_timeout: Annotated[float, Field(gt=0, le=10**6)]
    render_videos: bool
    devices: int | Literal["all"] | None
    experiment_id: str | int | None

    @property
    def options(self) -> dict[str, Any]:
        return {k: x for k, x in self.environment.items() if k != "id" and x is not None}
