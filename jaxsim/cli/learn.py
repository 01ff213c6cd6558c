"""`jaxsim learn` and `jaxsim inspect`."""

import itertools
import json
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import pydantic

from jaxsim.cli.common import Pairs, parse_pairs, show
from jaxsim.core.documents import read_yaml, refusal
from jaxsim.core.errors import check_int
from jaxsim.core.files import new_folder, write_text
from jaxsim.render.video import steps_per_frame, write_video
from jaxsim.viewer import games as replays

if TYPE_CHECKING:
    from baselines.worldmodel import Agent
    from baselines.worldmodel.agent import Attempt

FORMAT_VERSION = 1
MAX_LEVELS, MAX_CONFIG_BYTES = 10_000, 1_000_000
LIBRARY = Path("runs") / "library"
Planner = Literal["built-in", "fast-downward"]


class Task(pydantic.BaseModel, extra="forbid"):
    game: str
    transfer: str | None = None  # an earlier task's game, or a model file
    levels: Annotated[int, pydantic.Field(ge=0, le=MAX_LEVELS)] | None = None
    options: dict[str, Any] = {}


class Config(pydantic.BaseModel, extra="forbid"):
    tasks: Annotated[list[Task], pydantic.Field(min_length=1)]
    fast_downward: Path | None = None


def main(
    game: str | None = None,
    transfer: str | None = None,
    config: Path | None = None,
    levels: int = 5,
    budget: int = 20_000,
    seed: int = 0,
    scratch: bool = False,
    library: Path = LIBRARY,
    planner: Planner = "built-in",
    learner: Literal["rules", "llm"] = "rules",
    set: Pairs = (),
    out: Path | None = None,
) -> None:
    """Learn a grid game's rules by playing it, and solve new levels with them.

    Args:
        game: labyrinth, maze, sokoban, sokoban-holes, pickup, unlock-local or unlock.
        transfer: SOURCE:GAME,GAME... learns the source, and starts each other game from its model.
        config: A YAML file with a sequence of tasks.
        levels: How many new levels to solve in each game.
        budget: The most transitions to explore each game for.
        seed: The same seed and library give the same run.
        scratch: Neither read the library nor add to it.
        library: The folder of models that runs share.
        planner: What solves the PDDL.
        learner: With llm, a language model writes the world model as Python.
        set: A setting of that learner, such as max_rounds=3. May be repeated.
        out: A new or empty folder for the run; by default a new one under runs.
    """
    from baselines import worldmodel  # importing an environment starts a JAX backend
    from baselines.synthesis.author import Author
    from baselines.worldmodel import pddl

    plan = _read_tasks(game, transfer, config)
    check_int("levels", levels, 0, MAX_LEVELS)
    check_int("budget", budget, 0)
    check_int("seed", seed, 0, 2**30)
    if set and learner != "llm":
        raise ValueError("--set goes with --learner llm.")
    author = Author(parse_pairs(set), seed, budget) if learner == "llm" else None
    games = [worldmodel.game(task.game, **task.options) for task in plan.tasks]
    names, models = [task.game for task in plan.tasks], {}
    for number, task in enumerate(plan.tasks):
        if task.transfer is not None and task.transfer not in names[:number]:
            models[task.transfer] = worldmodel.load(task.transfer)
    solve: Any = pddl.solve
    if planner == "fast-downward" or plan.fast_downward:
        solve = partial(pddl.solve_with, pddl.find_fast_downward(plan.fast_downward))
    shared = {} if scratch else {x: worldmodel.load(x) for x in sorted(library.glob("*.json"))}

    folder = new_folder(out, "learn")
    for number, (task, world) in enumerate(zip(plan.tasks, games, strict=True), 1):
        sources = [models[task.transfer]] if task.transfer else [*shared.values()]
        place, count = (
            folder / f"{number}-{task.game}",
            levels if task.levels is None else task.levels,
        )
        with ExitStack() as stack:
            if author is None:
                agent = worldmodel.Agent(world, seed, sources)
            else:
                agent = stack.enter_context(author.agent(world, place, task.transfer, sources))
            settled = agent.explore(budget)
            attempts = [agent.play(seed + level, solve) for level in range(count)]
        if author is not None:  # it practised in the written model, which may be wrong
            agent.practice, settled = [], settled and author.passed
        models[task.game] = agent.model
        _write_task(place, agent, task, settled, attempts)
        if settled and not scratch:
            shared[library / f"{task.game}.json"] = agent.model
            worldmodel.save(library / f"{task.game}.json", agent.model)
    show(f"Saved {folder}")


def _read_tasks(game: str | None, transfer: str | None, config: Path | None) -> Config:
    if sum(given is not None for given in (game, transfer, config)) != 1:
        raise ValueError("Give one of --game, --transfer and --config.")
    if config is not None:
        try:
            return Config.model_validate(read_yaml(config, MAX_CONFIG_BYTES))
        except pydantic.ValidationError as error:
            raise refusal(config, error) from None
    if game is not None:
        return Config(tasks=[Task(game=game)])
    source, colon, targets = str(transfer).partition(":")
    if not colon:
        raise ValueError(f"Write --transfer as SOURCE:GAME,GAME, not {transfer!r}.")
    later = (Task(game=name.strip(), transfer=source) for name in targets.split(","))
    return Config(tasks=[Task(game=source), *later])


def _write_task(
    folder: Path, agent: Agent, task: Task, settled: bool, attempts: list[Attempt]
) -> None:
    from baselines.worldmodel import pddl, save

    game, learner = agent.game, agent.learner
    save(folder / "model.json", agent.model)
    write_text(folder / "rules.txt", f"{agent.model}\n")
    write_text(
        folder / "domain.pddl",
        pddl.domain_text(next((x.plans[0].problem for x in attempts if x.plans), None)),
    )
    for number, attempt in enumerate(attempts, 1):
        for plan in attempt.plans[:1]:
            write_text(folder / f"level-{number}.pddl", pddl.problem_text(plan.problem))
    record = {
        "version": FORMAT_VERSION,
        "transitions": learner.transitions,
        "revisions": learner.revisions,
        "settled": settled,
        "source": learner.inheritance
        and dict(zip(("game", "roles"), learner.inheritance[1:], strict=True)),
        "levels": [
            {"solved": x.solved, "plans": [plan.steps for plan in x.plans]} for x in attempts
        ],
    }
    write_text(folder / "plans.json", json.dumps(record) + "\n")
    played = [attempt.recording for attempt in attempts]
    replays.save(folder / "tape.json", game.trial.name, task.options, played)
    if practice := agent.practice:
        replays.save(folder / "practice.json", game.practice.name, game.practice_options, practice)
    if films := played[:3]:
        path, env = folder / "solved.gif", game.trial
        states = (state for x in films for state in replays.states(env, env.default_params, x))
        every = steps_per_frame(path, sum(len(x.actions) for x in films))
        write_video(
            path, map(env.render, itertools.islice(states, 0, None, every)), env.steps_per_second
        )

    start = f", from the model of {learner.inheritance.source}" if learner.inheritance else ""
    explored, solved = sum(len(x.actions) for x in agent.practice), sum(x.solved for x in attempts)
    show(f"{game.name}{start}\n{agent.model}")
    if explored or not learner.transitions:
        unfinished = "" if settled else ", and had not finished"
        show(f"It explored for {explored:,} transitions{unfinished}.")
    show(f"Revisions: {len(learner.revisions)}. New levels solved: {solved} of {len(attempts)}.\n")


def inspect(model: Path, /, seed: int = 0) -> None:
    """Type actions, and see what a model predicts beside what the game does.

    Args:
        model: A model.json file, or the folder that holds it.
        seed: Which level to play.
    """
    from baselines import worldmodel
    from baselines.worldmodel.inspector import Inspector

    loaded = worldmodel.load(model / "model.json" if model.is_dir() else model)
    inspector = Inspector(worldmodel.game(loaded.game), loaded, check_int("seed", seed, 0))
    show(f"{inspector.start()}\nType any of {', '.join(loaded.schema.actions)}. Ctrl-D quits.")
    for word in (word for line in sys.stdin for word in line.lower().split()):
        try:
            show(inspector.step(word))
        except ValueError as error:
            show(str(error))
        if inspector.ended:
            break
