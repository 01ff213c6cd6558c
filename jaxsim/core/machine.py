"""What a result was measured on."""

import os
import platform
from importlib import metadata
from typing import Any

import jax

_PACKAGES = (
    "jaxsim-rl",
    "jax",
    "jaxlib",
    "numpy",
    "gymnax",
    "jumanji",
    "rejax",
    "xminigrid",
    "minigrid",
)


def describe_machine() -> dict[str, Any]:
    installed = {package.name: package.version for package in metadata.distributions()}
    return {
        "device": jax.devices()[0].device_kind,
        "processor": platform.machine(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "versions": {name: installed[name] for name in _PACKAGES if name in installed},
    }
