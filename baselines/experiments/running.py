"""Run one job, from the settings in its folder. As a module, it takes that folder."""

import inspect
import pkgutil
import sys
import time
import traceback
from pathlib import Path
from typing import Any

import filelock
import pydantic

from baselines.experiments import results
from baselines.experiments.job import Job
from baselines.experiments.settings import CONFIG_FILE, MAX_CONFIG_BYTES, Settings
from jaxsim.core.documents import read_json, refusal
from jaxsim.core.errors import check_choice
from jaxsim.core.files import write_text

_APPROACHES = {
    "random": "baselines.experiments.approaches:random",
    "solver": "baselines.experiments.approaches:solver",
    "ppo": "baselines.experiments.approaches:trained",
    "worldmodel": "baselines.experiments.approaches:planned",
    "file": "baselines.experiments.programs:from_file",
    "agentic": "baselines.synthesis.policies:agentic",
}


def run(folder: Path) -> None:
    """Write results.json, or else error.txt."""
    try:
        lock = filelock.FileLock(folder / ".lock", blocking=False).acquire()
    except filelock.Timeout:
        raise ValueError(f"{folder} is in use by another process.") from None
    with lock:
        (folder / results.ERROR_FILE).unlink(missing_ok=True)
        try:
            _run(folder)
        except Exception:
            write_text(folder / results.ERROR_FILE, traceback.format_exc())
            raise


def _run(folder: Path) -> None:
    began, settings = (
        time.perf_counter(),
        read_json(folder / CONFIG_FILE, MAX_CONFIG_BYTES, Settings),
    )
    job, options = Job(settings, folder), dict(settings.approach)
    check_choice("approach", name := options.pop("name"), _APPROACHES)
    approach = pkgutil.resolve_name(_APPROACHES[name])
    outcome = approach(job, **_checked(approach, options))
    record = results.write(folder, settings, outcome, time.perf_counter() - began)
    crashes = record["num_crashed_episodes"]
    print(
        f"{name} on {job.env.name}: solved {record['solve_rate']:.1%} of "
        f"{record['num_eval_tasks']:,}{f', and {crashes:,} crashed' if crashes else ''}. "
        f"Saved {folder / results.RESULTS_FILE}"
    )


def _checked(approach: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The options, each as the type that the approach's signature names."""
    wanted = dict(list(inspect.signature(approach).parameters.items())[1:])
    takes_any = any(each.kind == each.VAR_KEYWORD for each in wanted.values())
    fields: Any = {x: (p.annotation, ...) for x, p in wanted.items() if p.kind != p.VAR_KEYWORD}
    extra = pydantic.ConfigDict(extra="allow" if takes_any else "forbid")
    try:
        return dict(pydantic.create_model("approach", __config__=extra, **fields)(**options))
    except pydantic.ValidationError as error:
        raise refusal(Path("approach"), error) from None


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]))
    except (ValueError, OSError) as error:
        sys.exit(f"jaxsim: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
