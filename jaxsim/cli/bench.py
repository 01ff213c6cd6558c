"""`jaxsim bench`."""

import math
import shlex
import sys
from pathlib import Path
from typing import Any

import jax

import jaxsim
from jaxsim.bench import report
from jaxsim.bench.sweep import sweep
from jaxsim.bench.timing import Timing
from jaxsim.cli.common import NO_OPTIONS, OptionFlags, Options, parse_pairs, show


def main(
    ids: tuple[str, ...] = (),
    /,
    options: OptionFlags = NO_OPTIONS,
    batches: tuple[int, ...] = (),
    peers: bool = False,
    rounds: int = 3,
    json: Path | None = None,
    plot: Path | None = None,
) -> None:
    """Measure steps per second.

    Args:
        ids: The environments; all by default. One may carry options: "Maze-v0 obs=position".
        batches: The numbers of worlds to try; by default a range that suits the device.
        peers: Time the nearest environment of another library too.
        rounds: How many timings to take the median of.
        json: Write every timing to this file.
        plot: Draw the sweep to this .png, .svg or .pdf file.
    """
    if plot is not None and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"{plot}: a plot's name must end in .png, .svg or .pdf.")
    envs = dict(_make(text, options) for text in ids or jaxsim.registered())
    batches = batches or _default_batches(envs)
    rows = sweep(envs, batches, peers=peers, rounds=rounds, on_timing=_log)
    show(report.table(rows))
    if json is not None:
        report.write_json(json, rows)
    if plot is not None:
        report.write_plot(plot, rows)


def _make(text: str, shared: Options) -> tuple[str, tuple[Any, Any]]:
    id, *pairs = shlex.split(text) or [text]
    own = parse_pairs(pairs)
    words = [id]
    for name, value in (own | shared.for_make()).items():
        if name == "levels":
            paths = value if isinstance(value, list | tuple) else [value]
            value = ",".join(Path(str(path)).name for path in paths)
        words.append(f"{name}={value}")
    return " ".join(words), shared.make(id, **own)


def _default_batches(envs: dict[str, tuple[Any, Any]]) -> tuple[int, ...]:
    """Pictures and large grids are quickest in small batches; large ones take minutes."""
    largest = max(math.prod(env.observation_space(params).shape) for env, params in envs.values())
    batches = (256, 1024, 4096, 16384) if largest < 1000 else (8, 32, 128)
    return batches if jax.default_backend() == "cpu" else tuple(32 * batch for batch in batches)


def _log(timing: Timing) -> None:
    rate = report.short_number(timing.steps_per_second)
    print(f"{timing.label}, {timing.batch:,} worlds: {rate} steps/s", file=sys.stderr)
