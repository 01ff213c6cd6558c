"""BabyAI: missions in words, in a grid of rooms."""

from jaxsim.core.registry import register
from jaxsim.envs.babyai.catalogue import TASKS
from jaxsim.envs.babyai.language import WORDS, decode

__all__ = ["WORDS", "decode"]

for _name, _task in TASKS.items():
    register(
        f"BabyAI-{_name}",
        "jaxsim.envs.babyai.env:BabyAI",
        options={"task": _name},
        summary=_task.summary,
    )
