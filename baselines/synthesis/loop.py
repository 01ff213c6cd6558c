"""Propose, check and revise."""

import string
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from baselines.synthesis.options import Options
from baselines.synthesis.proposers import MAX_CODE_BYTES, Api, Command, Proposal, Proposer, Stop
from baselines.synthesis.sandbox import MARK, Sandbox
from jaxsim.core.documents import read_json
from jaxsim.core.files import read_level_text, write_json, write_text

VERSION = 1
LEDGER_FILE = "synthesis.json"


class Verdict(NamedTuple):
    score: float  # from 0 to 1, which is a pass
    feedback: str


class Task(Protocol):
    kind: str  # the name of its prompt
    game: str
    file: str  # that the code is kept in
    library: dict[str, Path]  # what a coding agent may import, by its place in the sandbox

    def fields(self) -> dict[str, str]:
        """What its prompt is filled in with."""

    def materials(self) -> dict[str, str]:
        """The files of a coding agent's folder."""

    def check(self, path: Path) -> Verdict: ...


def synthesize(
    task: Task, options: Options, sandbox: Sandbox, folder: Path, start: Path | None = None
) -> dict[str, Any]:
    """Leave the best code in the folder, and return the ledger. `start` is tried first."""
    rounds: list[dict[str, Any]] = []
    best, latest, feedback, stopped = -1.0, "", "", "it has used all its rounds"
    proposer = None if options.load_dir else _proposer(task, options, sandbox, folder)
    for number in range(0 if start else 1, 1 + (options.max_rounds if proposer else 0)):
        place, spent = folder / "rounds" / str(number), _total(rounds, "cost_usd") or 0
        try:
            if start and not number:
                proposal = Proposal(reply="", code=read_level_text(start, 2 * MAX_CODE_BYTES))
            else:
                assert proposer
                prompt = _prompt(task, options, proposer, latest, feedback)
                proposal = _ask(proposer, prompt, options.max_cost_usd - spent, place)
        except Stop as reason:
            stopped = str(reason)
            break
        if proposal.code is None:
            verdict = Verdict(0, str(proposal.flaw))
        else:
            latest = proposal.code.removeprefix(MARK)
            write_text(place / task.file, MARK + latest)
            verdict = task.check(place / task.file)
            if verdict.score >= best:
                best = verdict.score
                write_text(folder / task.file, MARK + latest)
        write_text(place / "feedback.txt", (feedback := verdict.feedback) + "\n")
        usage = proposal.model_dump(include={"input_tokens", "output_tokens", "cost_usd"})
        rounds.append({"round": number, "score": verdict.score, **usage})
        _write_ledger(folder, rounds, "it was interrupted")
        print(f"Round {number}: {feedback.partition(chr(10))[0]}", flush=True)
        if verdict.score == 1:
            stopped = "every check passed"
            break
    ledger = _write_ledger(folder, rounds, stopped)
    if best < 0:
        raise ValueError(f"No code was written: {stopped}. See {folder / 'rounds'}")
    return ledger


def _proposer(task: Task, options: Options, sandbox: Sandbox, folder: Path) -> Proposer:
    if options.proposer == "api":
        return Api(options)
    desk = folder / "agent"
    command = Command(options, sandbox, desk / task.file, task.library)
    if not desk.exists():  # once the agent has been in it, a path there may lead anywhere
        for name, text in task.materials().items():
            write_text(desk / name, text)
    return command


def _ask(proposer: Proposer, prompt: str, dollars: float, place: Path) -> Proposal:
    """A job that starts again does not pay twice for a round."""
    if (kept := place / "proposal.json").exists():
        return read_json(kept, 20 * MAX_CODE_BYTES, Proposal)
    if dollars <= 0:
        raise Stop("the budget is spent")
    write_text(place / "prompt.txt", prompt)
    proposal = proposer.propose(prompt, dollars)
    write_text(place / "reply.txt", proposal.reply)
    write_json(kept, {"version": VERSION, **proposal.model_dump()})
    return proposal


def _prompt(task: Task, options: Options, proposer: Proposer, code: str, feedback: str) -> str:
    fields = task.fields() | {
        "file": task.file,
        "code": code or "# None yet.",
        "feedback": feedback,
    }
    names = task.kind, *(["revise"] if feedback else []), proposer.closing
    texts = (_template(name, task.game, options.prompts) for name in names)
    return "\n".join(string.Template(text).safe_substitute(fields) for text in texts)


def _template(name: str, game: str, own: Path | None) -> str:
    """The user's for this game, or the user's for all, or ours."""
    if own is not None and not own.is_dir():
        raise ValueError(f"{own} is not a folder of prompts.")
    for path in (own / game / f"{name}.txt", own / f"{name}.txt") if own else ():
        if path.exists():
            return read_level_text(path, MAX_CODE_BYTES).replace("\r\n", "\n")
    return resources.files(__package__).joinpath("prompts", f"{name}.txt").read_text("utf-8")


def _total(rounds: list[dict[str, Any]], name: str) -> Any:
    known = [each[name] for each in rounds if each[name] is not None]
    return sum(known) if known else None


def _write_ledger(folder: Path, rounds: list[dict[str, Any]], stopped: str) -> dict[str, Any]:
    totals = {name: _total(rounds, name) for name in ("input_tokens", "output_tokens", "cost_usd")}
    ledger = {"version": VERSION, "stopped_because": stopped, **totals, "rounds": rounds}
    write_json(folder / LEDGER_FILE, ledger)
    return ledger
