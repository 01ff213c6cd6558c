"""A benchmark's results as a table, JSON and a plot."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jax
from rich.table import Table
from rich.text import Text

from jaxsim.bench.sweep import Row
from jaxsim.core import files
from jaxsim.core.machine import describe_machine
from jaxsim.render.plots import chart

FORMAT_VERSION = 1


def short_number(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= 0.9995 * size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.3g}"


def table(rows: list[Row]) -> Table:
    """Each row at its best batch size."""
    result = Table(box=None, caption="bytes: state + observation, for one world")
    result.add_column("environment", overflow="fold")
    for name in ("steps/s", "batch", "compile", "bytes", "x peer"):
        result.add_column(name, justify="right", no_wrap=True)
    for row in rows:
        best, ratio = row.best, _ratio(row, rows)
        result.add_row(
            Text(row.label),
            short_number(best.steps_per_second),
            f"{best.batch:,}",
            f"{best.compile_seconds:.1f} s",
            f"{best.state_bytes:,} + {best.observation_bytes:,}",
            "" if ratio is None else f"{ratio:,.1f}",
        )
    return result


def write_json(path: Path, rows: list[Row]) -> None:
    save_results(path, [asdict(row) | {"times_peer": _ratio(row, rows)} for row in rows])


def load_results(path: Path) -> dict[str, Any]:
    """What `save_results` wrote, so that a benchmark can be run again in part."""
    return json.loads(path.read_bytes())["results"] if path.exists() else {}


def save_results(path: Path, results: Any) -> None:
    report = {"version": FORMAT_VERSION, "machine": describe_machine(), "results": results}
    files.write_json(path, report)


def write_plot(path: Path, rows: list[Row]) -> None:
    peers = {row.peer for row in rows}
    with chart(path, f"Random play on {jax.devices()[0].device_kind}", legend=True) as (axes,):
        for row in rows:
            batches = [timing.batch for timing in row.timings]
            rates = [timing.steps_per_second for timing in row.timings]
            axes.loglog(batches, rates, "s--" if row.label in peers else "o-", label=row.label)
        axes.set(xlabel="worlds in the batch", ylabel="steps per second")
        batches = sorted({timing.batch for row in rows for timing in row.timings})
        axes.set_xticks(batches, [f"{batch:,}" for batch in batches])
        axes.set_xticks([], minor=True)
        axes.yaxis.set_major_formatter(lambda rate, _: short_number(rate))


def _ratio(row: Row, rows: list[Row]) -> float | None:
    peer = next((other for other in rows if other.label == row.peer), None)
    return None if peer is None else row.best.steps_per_second / peer.best.steps_per_second


def note_result(path: Path, name: str, result: dict[str, Any]) -> None:
    """Print one result, and save it beside the others in the file."""
    print(name, {key: value for key, value in result.items() if key != "curve"}, flush=True)
    save_results(path, load_results(path) | {name: result})
