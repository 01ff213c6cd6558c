"""The task of writing a policy, and the `agentic` approach."""

import inspect
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

import jaxsim
from baselines.experiments import programs, views
from baselines.experiments.guest import rrt
from baselines.experiments.hosting import Crashed
from baselines.experiments.job import Job
from baselines.experiments.results import Episode, Outcome
from baselines.solvers.kinematic2d import planner
from baselines.synthesis.loop import Verdict, synthesize
from baselines.synthesis.options import Options
from baselines.synthesis.sandbox import LIBRARY, Sandbox
from jaxsim.core.registry import lookup

ENOUGH_FAILURES, SHOWN = 20, 3  # to stop a check at, and to describe
_UNREAD = "__init__", "drawing", "files", "sprites", "water", "schema", "notation", "recipes"
_PRIMITIVES = {
    "check_action_collision": ("(state, action) says whether the move would be refused.", views),
    "plan_motion": (
        "(state, (x, y, theta, arm, vacuum)) gives a list of actions that reach that pose with "
        "whatever is held, or None. The vacuum changes on arrival.",
        planner,
    ),
    "BiRRT": (
        "(sample_fn, extend_fn, collision_fn, distance_fn, rng).query(start, goal) gives a list of "
        "points, or None. sample_fn gets the start. "
        "extend_fn(a, b) gives the points after a, up to b.",
        rrt,
    ),
}


def agentic(job: Job, **given: Any) -> Outcome:
    options = Options.of(given)
    sandbox, extra = Sandbox(options.memory_gb, options.image), {}
    if options.load_dir is None:
        ledger = synthesize(PolicyTask(job, sandbox, options.checks), options, sandbox, job.folder)
        extra = {"agent_cost_usd": ledger["cost_usd"], "synthesis": ledger}
    path = programs.find_program(options.load_dir or job.folder)
    try:
        outcome = programs.score(job, path, sandbox.launch)
    except Crashed as error:
        outcome = Outcome([Episode.crash(seed, str(error)) for seed in job.seeds], False)
    return outcome._replace(extra=extra)


class PolicyTask:
    kind, file = "policy", programs.PROGRAM_FILE

    def __init__(self, job: Job, sandbox: Sandbox, count: int) -> None:
        # Training episodes are not filmed, and their seeds are none of those that are scored.
        self._job = Job(job.settings.model_copy(update={"render_videos": False}), job.folder)
        drawn = np.random.default_rng([job.settings.replicate_seed, 1]).integers(2**63, size=count)
        self._seeds, self._sandbox = np.setdiff1d(drawn, job.seeds, True).tolist(), sandbox
        self._primitives = list(views.primitives_for(job.env, job.settings.primitives))
        self.game, self.library = job.env.name, {f"{LIBRARY}/jaxsim": Path(jaxsim.__path__[0])}

    def fields(self) -> dict[str, str]:
        source = (f"# {name}\n{text}" for name, text in self._source().items())
        lines = [f'primitives["{name}"]{_PRIMITIVES[name][0]}' for name in self._primitives]
        return {
            "description": self._description(),
            "primitives": "\n".join(lines) or "It is empty.",
            "source": "\n".join(source),
            "timeout": f"{self._job.settings.eval_timeout:g}",
        }

    def materials(self) -> dict[str, str]:
        files = {f"source/{name}": text for name, text in self._source().items()}
        files |= {
            f"primitives/{x}.py": inspect.getsource(_PRIMITIVES[x][1]) for x in self._primitives
        }
        return files | {"environment.md": self._description() + "\n"}

    def check(self, path: Path) -> Verdict:
        played, failures = 0, list[tuple[int, Episode]]()
        try:
            with closing(
                programs.play(self._job, path, self._seeds, self._sandbox.launch)
            ) as episodes:
                for episode in episodes:
                    failures += [] if episode.solved else [(played, episode)]
                    played += 1
                    if len(failures) == ENOUGH_FAILURES or episode.timed_out:
                        break
        except Crashed as error:
            return Verdict(0, f"The file could not be loaded.\n{error}")
        wins = played - len(failures)
        lines = [
            f"It solved {wins:,} of {played:,} episodes.",
            *(self._story(*x) for x in failures[:SHOWN]),
        ]
        return Verdict(wins / played, "\n\n".join(lines))

    def _story(self, number: int, episode: Episode) -> str:
        if episode.timed_out:
            return "An episode ran out of computing time. Is there an endless loop?"
        ending = episode.error or f"It ended unsolved after {episode.num_steps:,} steps."
        return f"From this start:\n{self._start(number, int(episode.seed or 0))}\n{ending}"

    def _start(self, number: int, seed: int) -> str:
        with np.printoptions(precision=4, suppress=True, threshold=2000, linewidth=200):
            return str(views.state_for(self._job.world, self._job.reset(number, seed)[0]))

    def _description(self) -> str:
        job, env = self._job, self._job.env
        notes = (
            inspect.cleandoc(x.__doc__)
            for x in type(env).__mro__
            if x.__doc__ and ".envs." in x.__module__
        )
        lines = [f"# {env.name}", f"{lookup(env.name).summary}.", *notes]
        lines.append(f"It is made by jaxsim.make({env.name!r}, **{job.settings.options}).")
        lines.append(f"An episode has at most {int(job.params.max_steps_in_episode):,} steps.")
        lines += [
            f"Actions: {job.world.action_space}",
            f"Observations: {job.world.observation_space}",
        ]
        if names := getattr(env, "feature_names", None):
            lines.append(f"An observation's entries: {', '.join(names)}")
        return "\n\n".join([*lines, f"A first state:\n{self._start(0, self._seeds[0])}"])

    def _source(self) -> dict[str, str]:
        """The family's rules and this task's own, without its pictures and file readers."""
        env = self._job.env
        home = Path(inspect.getfile(type(env))).parent
        paths = [path for path in sorted(home.glob("*.py")) if path.stem not in _UNREAD]
        if not isinstance(task := getattr(env, "task", ""), str):
            paths.append(Path(inspect.getfile(type(task))))
        return {str(path.relative_to(home)): path.read_text("utf-8") for path in paths}
