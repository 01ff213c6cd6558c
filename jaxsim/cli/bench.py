"""`jaxsim bench`."""

import shlex
import sys
from pathlib import Path
from typing import Any

import jax

from jaxsim.bench import report
from jaxsim.bench.outside import ENVPOOL_PYTHON, KINDER_PYTHON, Worker
from jaxsim.bench.peers import peers_of
from jaxsim.bench.sweep import sweep
from jaxsim.bench.timing import Timing
from jaxsim.cli.cluster import ONE_DEVICE, ClusterFlags
from jaxsim.cli.common import NO_OPTIONS, OptionFlags, Options, parse_pairs, show
from jaxsim.core.registry import matching, representatives
from jaxsim.core.sharding import Shards
from jaxsim.core.trees import num_bytes


def main(
    ids: tuple[str, ...] = (),
    /,
    options: OptionFlags = NO_OPTIONS,
    batches: tuple[int, ...] = (),
    peers: bool = False,
    kinder_python: Path = KINDER_PYTHON,
    envpool_python: Path = ENVPOOL_PYTHON,
    rounds: int = 3,
    json: Path | None = None,
    plot: Path | None = None,
    cluster: ClusterFlags = ONE_DEVICE,
) -> None:
    """Measure steps per second.

    Args:
        ids: The environments, or patterns such as "Motion2D-*"; by default one of each kind.
            Each may carry options: "Maze-v0 obs=position".
        batches: The numbers of worlds to try; by default a range that suits the device.
        peers: Time the nearest environment of another library too.
        kinder_python: A Python that has kindergarden, the peer of the kinematic tasks.
        envpool_python: A Python that has envpool, the peer of BabyAI and of pictures.
        rounds: How many timings to take the median of.
        json: Write every timing to this file.
        plot: Draw the sweep to this .png, .svg or .pdf file.
    """
    shards = Shards.of(cluster.join())
    if plot is not None and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"{plot}: a plot's name must end in .png, .svg or .pdf.")
    envs = dict(pair for text in ids or representatives() for pair in _make(text, options))
    batches = batches or tuple(shards.count * batch for batch in _default_batches(envs))
    with Worker.kinder(kinder_python) as kinder, Worker.envpool(envpool_python) as envpool:
        rows = sweep(
            envs,
            batches,
            find_peers=lambda env: peers_of(env, kinder, envpool) if peers else (),
            rounds=rounds,
            shards=shards,
            on_timing=_log,
        )
    if not shards.leads:
        return
    show(report.table(rows))
    if json is not None:
        report.write_json(json, rows)
    if plot is not None:
        report.write_plot(plot, rows)


def _make(text: str, shared: Options) -> list[tuple[str, tuple[Any, Any]]]:
    pattern, *pairs = shlex.split(text) or [text]
    own = parse_pairs(pairs)
    words = []
    for name, value in (own | shared.for_make()).items():
        if name == "levels":
            paths = value if isinstance(value, list | tuple) else [value]
            value = ",".join(Path(str(path)).name for path in paths)
        words.append(f"{name}={value}")
    return [(" ".join([id, *words]), shared.make(id, **own)) for id in matching(pattern)]


def _default_batches(envs: dict[str, tuple[Any, Any]]) -> tuple[int, ...]:
    """The four largest whose observations fit a CPU's cache. Larger ones are slower."""
    key = jax.random.key(0)
    sizes = [num_bytes(jax.eval_shape(env.reset, key, params)[0]) for env, params in envs.values()]
    batches = tuple(n for n in (4**i for i in range(2, 9)) if n * max(sizes) <= 2**22)[-4:] or (4,)
    return batches if jax.default_backend() == "cpu" else tuple(32 * batch for batch in batches)


def _log(timing: Timing) -> None:
    rate = report.short_number(timing.steps_per_second)
    print(f"{timing.label}, {timing.batch:,} worlds: {rate} steps/s", file=sys.stderr)
