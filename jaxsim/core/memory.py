"""A refusal that comes before the machine runs out of memory."""

from pathlib import Path
from typing import Any

import jax
import psutil

from jaxsim.core.sharding import WHOLE, Shards

_CGROUPS, _OWN_CGROUP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def check_fits(
    what: str, size: int, setting: str, batch: int, shards: Shards = WHOLE, multiple: int = 1
) -> None:
    """Refuse `size` bytes on each device if it has fewer. They grow with the setting `batch`."""
    limit = _limit(shards)
    if size <= limit:
        return
    step = multiple * shards.count
    fits = int(0.9 * batch * limit / size) // step * step
    remedy = f"Lower {setting} to {fits:,} or less." if fits else f"No {setting} is small enough."
    raise ValueError(
        f"{what} needs {size / 1e9:,.1f} GB, and the device has {limit / 1e9:,.1f} GB. {remedy}"
    )


def program_bytes(compiled: Any) -> int:
    """The most that a compiled function holds on one device."""
    usage = compiled.memory_analysis()
    held = usage.argument_size_in_bytes + usage.output_size_in_bytes + usage.temp_size_in_bytes
    return held - usage.alias_size_in_bytes


def _limit(shards: Shards) -> int:
    devices = shards.mesh.local_devices if shards.mesh else jax.local_devices()[:1]
    if limit := (devices[0].memory_stats() or {}).get("bytes_limit"):
        return limit
    return min([psutil.virtual_memory().total, *_quotas()]) // len(devices)


def _quotas() -> list[int]:
    """What a container or a Slurm job may use, which psutil does not report."""
    if not _OWN_CGROUP.exists():
        return []
    own = Path(_OWN_CGROUP.read_text().rpartition("0::/")[2].strip())
    files = (_CGROUPS / group / "memory.max" for group in (own, *own.parents))
    texts = (file.read_text().strip() for file in files if file.exists())
    return [int(text) for text in texts if text.isdigit()]
