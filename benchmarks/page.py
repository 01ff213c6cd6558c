"""Write docs/results.md: the text of page.md, with a table from the JSON in place of each $name."""

import json
import statistics
import string
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from families import FAMILIES, RESULTS

from jaxsim.bench.report import load_results
from jaxsim.bench.report import short_number as short
from jaxsim.core.files import write_text
from jaxsim.render.plots import chart

DOCS = Path(__file__).parents[1] / "docs"
Rows = Iterator[Iterable[Any]]  # the first is the heading
TABLES: dict[str, Callable[[], Rows]] = {}


def table(function: Callable[[], Rows]) -> Callable[[], Rows]:
    TABLES[function.__name__] = function
    return function


def load(name: str, prefix: str = "") -> dict[str, Any]:
    results = load_results(RESULTS / f"{name}.json")
    return {key.removeprefix(prefix): x for key, x in results.items() if key.startswith(prefix)}


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def times(ratio: float) -> str:
    return f"{float(f'{ratio:.3g}'):,g}"


def _timed() -> Iterator[tuple[Any, Any, Any]]:
    """Each of our rows, its best timing, and its peer's."""
    for path in sorted(RESULTS.glob("steps*.json")):
        rows = json.loads(path.read_bytes())["results"]
        best = {x["label"]: max(x["timings"], key=lambda t: t["steps_per_second"]) for x in rows}
        for row in rows:
            if row["label"].split()[0][-3:-1] == "-v":
                yield row, best[row["label"]], best.get(row["peer"])


@table
def speeds() -> Rows:
    yield (
        "Environment",
        "Steps/s",
        "Batch",
        "Compile",
        "Bytes",
        "Peer",
        "Its steps/s",
        "Times as fast",
    )
    for row, own, peer in _timed():
        rival = ("",) * 3
        if peer:
            name = row["peer"].removesuffix(f" {row['label']}")
            rival = name, short(peer["steps_per_second"]), times(row["times_peer"])
        rate, seconds = short(own["steps_per_second"]), f"{own['compile_seconds']:.0f} s"
        size = f"{own['state_bytes']:,} + {own['observation_bytes']:,}"
        yield f"`{row['label']}`", rate, f"{own['batch']:,}", seconds, size, *rival


@table
def families() -> Rows:
    timed = {row["label"]: (row, own) for row, own, _ in _timed()}
    labels = FAMILIES | {"blocks": "Sokoban-v0 levels=boxoban", "arena": "Arena-v0 obs=rays"}
    labels["Emberwake"] = "Emberwake-v0 obs=vector"
    differ, steps = (sum(x[name] for x in load("babyai").values()) for name in ("differ", "steps"))
    arena = load("arena")["agreement"]["all"]
    agreed = {
        "BabyAI": f"{differ} of {steps:,} steps differ from minigrid's",
        "2D robots": f"{_agreement('agreement', 'recorded')} of KinDER's recorded steps",
        "3D robots": f"{_agreement('agreement3d', 'recorded')} of KinDER's recorded steps",
        "arena": f"the same pass or fail as Unity on {percent(arena['same_outcome'])} of files",
    }
    yield "Family", "Timed on", "Steps/s", "Peer", "Times as fast", "Agreement with the reference"
    for family, label in labels.items():
        row, own = timed[label]
        peer = row["peer"].removesuffix(f" {label}")
        yield (
            family,
            f"`{label}`",
            short(own["steps_per_second"]),
            peer,
            times(row["times_peer"]),
            agreed.get(family, "not measured"),
        )


def _agreement(name: str, part: str) -> str:
    counts = [x[part] for x in load(name).values() if part in x]
    return f"{sum(x['agree'] for x in counts) / sum(x['steps'] for x in counts):.2%}"


@table
def learning() -> Rows:
    yield "Family", "Id", "Random", "Solver", "PPO, each seed", "PPO's steps"
    results = load("learning")
    for family in FAMILIES:
        own = results[family]
        rates = [percent(x["solve_rate"]) for x in (own["random"], own["solver"], *own["ppo"])]
        label = " ".join([own["id"], *(f"{k}={x}" for k, x in own["options"].items())])
        yield family, f"`{label}`", *rates[:2], ", ".join(rates[2:]), short(own["steps"])


@table
def batches() -> Rows:
    results, bandwidth = (
        load("interfaces", "steps "),
        load("interfaces")["memory"]["bytes per second"],
    )
    sizes = list(next(iter(results.values()))["rates"])
    yield (
        "Steps/s of",
        *(f"{int(size):,}" for size in sizes),
        f"Share of {bandwidth / 1e9:.0f} GB/s",
    )
    for label, own in results.items():
        share = max(own["rates"].values()) * own["bytes"] / bandwidth
        yield f"`{label}`", *(short(own["rates"][size]) for size in sizes), f"{share:.0%}"


@table
def calls() -> Rows:
    names = {"one world": "Gymnasium steps", "reset": "Resets", "rollout": "`rollout` steps"}
    names |= {"render": "Frames", "solver": "Solver's episodes", "PPO": "PPO's steps"}
    yield "Each second", *names.values()
    for label, own in load("interfaces", "calls ").items():
        yield f"`{label}`", *(short(own[name]) if name in own else "" for name in names)


@table
def commands() -> Rows:
    yield "Command", "First time", "With its compile cache"
    for line, seconds in load("interfaces")["commands"].items():
        yield f"`jaxsim {line}`", *(f"{each:.1f} s" for each in seconds)


@table
def files() -> Rows:
    rates = load("interfaces")["files"]
    yield "", *(f"`{id}`" for id in rates)
    yield "Files read each second", *map(short, rates.values())


@table
def adapters() -> Rows:
    yield "Id", "Worlds", "Steps/s", "Compared with", "Times as fast"
    singles = defaultdict(list)
    for label, own in load("adapters").items():
        (kind, id), rate = label.split(), own["adapter"]
        for name, other in list(own.items())[1:]:
            if name == "kindergarden":
                singles[name].append((rate, rate / other))
            else:
                yield (
                    f"`{id}`",
                    "1,024" if kind == "vector" else 1,
                    short(rate),
                    name,
                    times(rate / other),
                )
    for name, pairs in singles.items():
        (least, lowest), (most, highest) = np.min(pairs, 0), np.max(pairs, 0)
        yield (
            f"all {len(pairs)} 2D ids",
            1,
            f"{short(least)} to {short(most)}",
            name,
            f"{lowest:.0f} to {highest:.0f}",
        )


@table
def protocol() -> Rows:
    yield "Viewer", "Steps/s of an agent on a blocking socket", "On an asyncio client"
    for name, own in load("viewer", "viewer ").items():
        yield name, short(own["blocking"]), short(own["asyncio"])


@table
def gallery() -> Rows:
    yield "Frames/s of", "One episode", "A wall of 16"
    for id, own in load("viewer").items():
        if "wall" in own:
            yield f"`{id}`", f"{own['single']:.0f}", f"{own['wall']:.0f}"


@table
def soak() -> Rows:
    yield "Family", "Steps", "Episodes", "Invalid", "Growth of memory"
    results = load("soak")
    for family in FAMILIES:
        own = results[family]
        yield (
            family,
            short(own["steps"]),
            f"{own['episodes']:,}",
            own["invalid"],
            f"{own['growth_mb']:.1f} MB",
        )


@table
def scores() -> Rows:
    players = "random", "solver", "explorer", "ppo", "ppo, greedy"
    yield "Id", "Random", "Solver", "Explorer", "PPO", "PPO, greedy", "PPO's steps"
    for id, own in load("scores").items():
        found = (own["scores"].get(player) for player in players)
        cells = (
            f"{percent(x['solve_rate'])}, {times(x['mean_steps'])}" if x else "" for x in found
        )
        yield f"`{id}`", *cells, short(own["training"]["steps"]) if "training" in own else ""


@table
def emberwake() -> Rows:
    yield (
        "Player",
        "Training",
        "Levels finished: median (quartiles)",
        "Finish a level",
        "Dense reward",
    )
    for name, own in sorted(load("emberwake").items()):
        if "levels_quartiles" in own:
            training = (
                f"{short(own['steps'])} steps, {own['seconds']:.0f} s" if "steps" in own else ""
            )
            levels = "{1:.0f} ({0:.0f} to {2:.0f})".format(*own["levels_quartiles"])
            reward = f"{own['mean_reward']:.2f} ± {own['standard_error']:.2f}"
            yield name, training, levels, percent(own["finish_a_level"]), reward


@table
def frames() -> Rows:
    yield "Emberwake on", "Batched frames/s", "Window frames/s", "Longest gap between frames"
    for name, own in load("emberwake", "frames, ").items():
        yield (
            name,
            short(own["batched"]),
            f"{own['window']:.0f}",
            f"{own['window_gap_ms_max']:.0f} ms",
        )


@table
def arena() -> Rows:
    results = load("arena")
    seen = {
        "braitenberg": "15 rays",
        "ppo": "15 rays and its body",
        "explorer": "41 rays and its body",
    }
    yield "Player", "Sees", "Competition", "Generated"
    for name, sees in (seen | {"solver": "the state"}).items():
        yield (
            name,
            sees,
            *(percent(results[f"{name}, {x}"]["solve_rate"]) for x in ("competition", "generated")),
        )


@table
def worldmodels() -> Rows:
    results = load("worldmodel")
    yield (
        "Game",
        "Seeds exact",
        "Until exact",
        "Until it stops",
        "New levels solved",
        "Seconds to learn",
        "Steps/s: model, game",
    )
    for game in dict.fromkeys(key.split(",")[0] for key in results):
        exact, solved, speed = (results.get(f"{game}, {x}") for x in ("exact", "solved", "speed"))
        cells = [""] * 6
        if exact:
            counts = (
                "{median:,}, {95%:,}".format(**exact[x]) for x in ("until exact", "until it stops")
            )
            cells[:3] = f"{exact['exact']} of {exact['seeds']}", *counts
        if solved:
            cells[3] = f"{solved['solved']} of {solved['levels']}"
        if speed:
            cells[4:] = (
                f"{speed['seconds to learn']:.0f}",
                f"{short(speed['learned'])}, {short(speed['real'])}",
            )
        yield f"`{game}`", *cells


@table
def minigrid() -> Rows:
    results = load("babyai").values()
    names = {
        "steps": "Steps",
        "won": "Wins",
        "failed": "Failures",
        "timed_out": "Timeouts",
        "differ": "Differ",
    }
    tests = [p for own in results for p in own["p"].values()]
    yield *names.values(), "Tests of levels", "p < 0.01", "Least p"
    yield (
        *(f"{sum(own[name] for own in results):,}" for name in names),
        len(tests),
        sum(p < 0.01 for p in tests),
        f"{min(tests):.4f}",
    )


@table
def unity() -> Rows:
    yield "Files", "Count", "Return equal to the tick", "Within 0.01", "Same pass or fail"
    for name, own in list(load("arena")["agreement"].items())[1:]:
        yield (
            name,
            own["files"],
            *(percent(own[x]) for x in ("to_the_tick", "within_0.01", "same_outcome")),
        )


@table
def kinder2d() -> Rows:
    totals: dict[str, Any] = defaultdict(int)
    for id, own in load("agreement").items():
        counts = []
        for part in (own.get("recorded"), own["fresh"]):
            steps, exact, as_angles = (
                part[x] if part else 0 for x in ("steps", "agree", "agree_as_angles")
            )
            counts += [steps, steps - as_angles, as_angles - exact]
        totals[id.split("-")[0]] += np.array(
            [*counts, own["resets"]["tests"], own["resets"]["below_0.01"]]
        )
    yield (
        "Task",
        "Recorded steps",
        "Differ",
        "Sign of π",
        "Fresh steps",
        "Differ",
        "Sign of π",
        "Reset tests",
        "p < 0.01",
    )
    for task, sums in totals.items():
        yield task, *(f"{count:,}" for count in sums)


@table
def kinder3d() -> Rows:
    yield (
        "Id",
        "Recorded",
        "Near contact",
        "Refused moves",
        "Grasps",
        "Releases",
        "Reset tests",
        "p < 0.01",
    )
    for id, own in list(load("agreement3d").items())[1:]:
        parts = own["recorded"], own["near contact"]
        events = (np.add(*(part[x] for part in parts)) for x in ("refused", "grasps", "releases"))
        cells = (
            f"{percent(both / ours)}, {percent(both / theirs)}" if both else ""
            for ours, theirs, both in events
        )
        yield (
            f"`{id}`",
            *(percent(x["agree"] / x["steps"]) for x in parts),
            *cells,
            own["resets"]["tests"],
            own["resets"]["below_0.01"],
        )


@table
def cartpole() -> Rows:
    yield "", "Median of 5 seeds", "Median of 25", "Steps needed, median of 25", "Compile"
    for name, own in load("cartpole").items():
        medians = (f"{1000 * own[x]:.1f} ms" for x in ("median_of_first_5", "median_of_all"))
        yield (
            name,
            *medians,
            f"{statistics.median(own['steps']):,.0f}",
            f"{own['compile_seconds']:.1f} s",
        )


@table
def versions() -> Rows:
    names = defaultdict(list)
    for path in sorted(RESULTS.glob("*.json")):
        if machine := json.loads(path.read_bytes()).get("machine"):
            setting = machine["device"], machine["python"], machine["versions"]["jax"]
            names[setting].append(path.stem)
    yield "Device", "Python", "jax", "Results"
    for setting, stems in sorted(names.items()):
        yield *setting, ", ".join(stems)


def page() -> str:
    def markdown(rows: Rows) -> str:
        heading, *rest = (list(map(str, row)) for row in rows)
        return "\n".join(
            f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rest)
        )

    template = string.Template(Path(__file__).with_suffix(".md").read_text("utf-8"))
    return template.substitute(
        {name: markdown(TABLES[name]()) for name in template.get_identifiers()}
    )


def draw_curves() -> None:
    results = load("learning")
    with chart(
        DOCS / "images" / "learning.png", "Mean reward in training, for each seed", len(FAMILIES)
    ) as panels:
        for axes, family in zip(panels, FAMILIES, strict=True):
            steps = np.array(results[family]["curve"]["steps"])
            for rewards in np.array(results[family]["curve"]["rewards"], float):
                axes.plot(steps[~np.isnan(rewards)], rewards[~np.isnan(rewards)], linewidth=1)
            axes.set(title=results[family]["id"], xlim=(0, None))
            axes.xaxis.set_major_formatter(lambda count, _: short(count))


if __name__ == "__main__":
    write_text(DOCS / "results.md", page())
    draw_curves()
