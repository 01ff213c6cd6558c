"""The settings of a synthesis."""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
from pydantic import Field, NonNegativeFloat, PositiveFloat

from jaxsim.core.documents import refusal


def _listed(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


Words = Annotated[list[str], pydantic.BeforeValidator(_listed)]


class Options(pydantic.BaseModel, extra="forbid"):
    proposer: Literal["api", "command"] = "api"
    max_rounds: Annotated[int, Field(ge=1, le=1000)] = 5
    max_cost_usd: PositiveFloat = 2
    proposal_timeout: PositiveFloat = 900  # seconds
    prompts: Path | None = None
    load_dir: Path | None = None  # an earlier run, to score again with no model
    checks: Annotated[int, Field(ge=1, le=1_000_000)] = 2000  # episodes, or random transitions

    model: str = "claude-sonnet-4-6"
    prices: tuple[NonNegativeFloat, NonNegativeFloat] | None = None  # a million tokens in, and out
    max_tokens: Annotated[int, Field(ge=1)] = 16_000  # of one reply
    max_retries: Annotated[int, Field(ge=0)] = 4
    base_url: str | None = None

    command: Words = []
    credentials: Words = []  # the environment variables that the command gets
    mounts: Words = []  # more paths that it may read

    memory_gb: PositiveFloat = 4
    image: str | None = None  # for Docker

    @classmethod
    def of(cls, given: dict[str, Any]) -> Options:
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except pydantic.ValidationError as error:
            raise ValueError(str(refusal(Path("settings"), error))) from None
