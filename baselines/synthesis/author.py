"""World models for a sequence of games. Each may start from the code of an earlier one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from baselines.experiments.hosting import Crashed
from baselines.synthesis.coded import Code, CodedAgent
from baselines.synthesis.loop import synthesize
from baselines.synthesis.options import Options
from baselines.synthesis.sandbox import Sandbox
from baselines.synthesis.worlds import WorldTask
from baselines.worldmodel import Game, Model


class Author:
    def __init__(self, settings: dict[str, Any], seed: int, budget: int) -> None:
        self._options, self._seed, self._budget = Options.of(settings), seed, budget
        self._sandbox = Sandbox(self._options.memory_gb, self._options.image)
        self._written: dict[str, Path] = {}  # by game
        self.passed = False  # whether the latest code passed every check

    @contextmanager
    def agent(
        self, game: Game, folder: Path, source: str | None, models: Sequence[Model]
    ) -> Iterator[CodedAgent]:
        """Have the game's model written, and yield an agent that plays by it."""
        options, start = self._options, self._written.get(source or "")
        if options.load_dir is not None:
            start = options.load_dir / folder.name / WorldTask.file
        task = WorldTask(game, self._sandbox, self._seed, self._budget, options.checks)
        ledger = synthesize(task, options, self._sandbox, folder, start)
        options.max_cost_usd -= ledger["cost_usd"] or 0  # one budget covers every game
        self.passed = any(each["score"] == 1 for each in ledger["rounds"])
        self._written[game.name] = path = folder / task.file
        try:
            with Code(path, game.schema, self._sandbox) as code:
                yield CodedAgent(game, code, self._seed, models)
        except (Crashed, TimeoutError) as error:
            cause = str(error) or "It ran out of time."
            raise ValueError(f"The best model written, {path}, does not run.\n{cause}") from None
