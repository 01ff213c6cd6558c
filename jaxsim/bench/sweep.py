"""Time several environments and their peers over a range of batch sizes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from jaxsim.bench.peers import peer_of
from jaxsim.bench.timing import Subject, Timing, Trial
from jaxsim.core.errors import check_int


@dataclass(frozen=True)
class Row:
    label: str
    timings: list[Timing]  # one for each batch size
    peer: str | None  # the label of the row to compare with

    @property
    def best(self) -> Timing:
        return max(self.timings, key=lambda timing: timing.steps_per_second)


def sweep(
    envs: dict[str, tuple[Any, Any]],
    batches: Sequence[int],
    *,
    peers: bool = False,
    rounds: int = 3,
    on_timing: Callable[[Timing], None] = lambda timing: None,
) -> list[Row]:
    """A row for each labelled (env, params), and then for each peer."""
    check_int("rounds", rounds, 1)
    batches = sorted({check_int("A batch size", batch, 1) for batch in batches})
    if not batches:
        raise ValueError("Give at least one batch size.")
    makers = {label: peer_of(env) if peers else None for label, (env, _) in envs.items()}
    rivals = {make: make() for make in dict.fromkeys(makers.values()) if make}
    subjects = [Subject.of(label, *pair) for label, pair in envs.items()] + list(rivals.values())
    peer_labels = {label: rivals[make].label for label, make in makers.items() if make}
    rows = [Row(subject.label, [], peer_labels.get(subject.label)) for subject in subjects]

    for batch in batches:
        trials = [Trial(subject, batch) for subject in subjects]
        # Taking turns spreads a machine's slow moments over every side.
        for _ in range(rounds):
            for trial in trials:
                trial.time_round()
        for row, trial in zip(rows, trials, strict=True):
            row.timings.append(trial.result())
            on_timing(row.timings[-1])
    return rows
