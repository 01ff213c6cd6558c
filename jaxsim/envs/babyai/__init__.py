"""BabyAI: missions in words, in a grid of rooms."""

from typing import TYPE_CHECKING

import lazy_loader

from jaxsim.core.registry import register
from jaxsim.envs.babyai.catalogue import TASKS

if TYPE_CHECKING:
    from jaxsim.envs.babyai.language import WORDS, decode
else:
    __getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"language": ["WORDS", "decode"]})

__all__ = ["WORDS", "decode"]

for _name, _task in TASKS.items():
    register(
        f"BabyAI-{_name}",
        "jaxsim.envs.babyai.env:BabyAI",
        options={"task": _name},
        summary=_task.summary,
    )
