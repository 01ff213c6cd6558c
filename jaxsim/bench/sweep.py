"""Time several environments and their peers over a range of batch sizes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from jaxsim.bench.outside import Outsider, OutsideTrial
from jaxsim.bench.timing import MAX_SECONDS, SCAN_STEPS, Subject, Timing, Trial
from jaxsim.core.errors import check_int
from jaxsim.core.sharding import WHOLE, Shards


@dataclass(frozen=True)
class Row:
    label: str
    timings: list[Timing]  # by batch size; a slow subject stops once past its peak
    peer: str | None  # the label of the fastest of its peers

    @property
    def best(self) -> Timing:
        return max(self.timings, key=lambda timing: timing.steps_per_second)


def sweep(
    envs: dict[str, tuple[Any, Any]],
    batches: Sequence[int],
    *,
    find_peers: Callable[[Any], Sequence[Any]] = lambda env: (),
    rounds: int = 3,
    shards: Shards = WHOLE,
    on_timing: Callable[[Timing], None] = lambda timing: None,
) -> list[Row]:
    """A row for each labelled (env, params), and then for each peer."""
    check_int("rounds", rounds, 1)
    batches = sorted({check_int("A batch size", batch, 1) for batch in batches})
    if not batches:
        raise ValueError("Give at least one batch size.")
    rivals = {label: find_peers(env) for label, (env, _) in envs.items()}
    subjects: list[Any] = [Subject.of(label, *pair) for label, pair in envs.items()]
    subjects += {peer.label: peer for peers in rivals.values() for peer in peers}.values()
    rows = [Row(subject.label, [], None) for subject in subjects]

    for batch in batches:
        trials: list[tuple[Row, Any]] = []
        for row, subject in zip(rows, subjects, strict=True):
            if isinstance(subject, Outsider):  # its batch sizes are its own, so once is enough
                settings = () if row.timings else subject.settings
                trials += [(row, OutsideTrial(subject, setting)) for setting in settings]
            elif not _past_peak(row, batch):
                trials.append((row, Trial(subject, batch, shards)))
        # Taking turns spreads a machine's slow moments over every side.
        for _round in range(rounds):
            for _, trial in trials:
                trial.time_round()
        for row, trial in trials:
            row.timings.append(trial.result())
            on_timing(row.timings[-1])

    speeds = {row.label: row.best.steps_per_second for row in rows}
    labels = ([peer.label for peer in rivals.get(row.label, ())] for row in rows)
    return [
        replace(row, peer=max(peers, key=speeds.__getitem__, default=None))
        for row, peers in zip(rows, labels, strict=True)
    ]


def _past_peak(row: Row, batch: int) -> bool:
    """Whether larger batches have stopped helping, and this one would be slow to time as well."""
    if not row.timings or row.best is row.timings[-1]:
        return False
    return SCAN_STEPS * batch / row.timings[-1].steps_per_second > MAX_SECONDS
