"""The PDDL domain of subgoals, and two planners for it: a built-in one, and Fast Downward."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from jaxsim.core.files import write_text

Atom = tuple[str, ...]  # a predicate or an operator, and its arguments
TIMEOUT = 60  # seconds, for either planner


class Operator(NamedTuple):
    """The first of `adds` is the subgoal, which is tested in the model."""

    head: Atom
    needs: tuple[Atom, ...]
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...] = ()


def _operator(head: str, *parts: str) -> Operator:
    atoms = (tuple(tuple(atom.split()) for atom in part.split(",")) for part in parts)
    return Operator(tuple(head.split()), *atoms)


# A place is a region or a gate: a cell that gives way only to the right tool.
OPERATORS = {
    operator.head[0]: operator
    for operator in (
        _operator(
            "fetch ?tool ?place ?old",
            "lies ?tool ?place, reached ?place, holding ?old",
            "holding ?tool",
            "holding ?old",
        ),
        _operator(
            "open ?gate ?tool ?from",
            "fits ?tool ?gate, holding ?tool, joins ?from ?gate, reached ?from",
            "reached ?gate",
        ),
        _operator("enter ?gate ?to", "joins ?to ?gate, reached ?gate", "reached ?to"),
        _operator(
            "advance ?to ?place ?from",
            "stage ?from, next ?from ?to, needs ?to ?place, reached ?place",
            "stage ?to",
            "stage ?from",
        ),
    )
}


class Problem(NamedTuple):
    facts: frozenset[Atom]
    goal: Atom
    operators: dict[str, Operator] = OPERATORS


def text(*atoms: Atom) -> str:
    return " ".join(f"({' '.join(atom)})" for atom in atoms)


def _atoms(operators: dict[str, Operator]) -> list[Atom]:
    return [atom for operator in operators.values() for part in operator[1:] for atom in part]


def _objects(atoms: Iterable[Atom]) -> set[str]:
    return {word for atom in atoms for word in atom[1:] if word[0] != "?"}


def domain_text(problem: Problem | None = None) -> str:
    operators, facts = (problem.operators, sorted(problem.facts)) if problem else (OPERATORS, [])
    arities = {atom[0]: len(atom) - 1 for atom in (*_atoms(operators), *facts)}
    predicates = ((name, *(f"?x{i}" for i in range(arity))) for name, arity in arities.items())
    constants = " ".join(sorted(_objects(_atoms(operators))))
    lines = ["(define (domain subgoals)", "  (:requirements :strips)"]
    lines += [f"  (:constants {constants})"] * bool(constants)
    lines.append(f"  (:predicates {text(*predicates)})")
    for (name, *parameters), needs, adds, deletes in operators.values():
        effects = [text(*adds), *(f"(not {text(atom)})" for atom in deletes)]
        lines += [
            f"  (:action {name}",
            f"    :parameters ({' '.join(parameters)})",
            f"    :precondition (and {text(*needs)})",
            f"    :effect (and {' '.join(effects)}))",
        ]
    return "\n".join(lines) + ")\n"


def problem_text(problem: Problem) -> str:
    objects = sorted(_objects([*problem.facts, problem.goal]) - _objects(_atoms(problem.operators)))
    facts = "".join(f"\n    {text(atom)}" for atom in sorted(problem.facts))
    return (
        f"(define (problem level) (:domain subgoals)\n  (:objects {' '.join(objects)})\n"
        f"  (:init{facts})\n  (:goal {text(problem.goal)}))\n"
    )


def _ground(atoms: tuple[Atom, ...], names: dict[str, str]) -> list[Atom]:
    return [tuple(names.get(word, word) for word in atom) for atom in atoms]


def effects_of(operators: dict[str, Operator], step: Atom) -> list[Atom]:
    """What a step of a plan makes true."""
    operator = operators[step[0]]
    return _ground(operator.adds, dict(zip(operator.head, step, strict=True)))


def _bindings(
    needs: tuple[Atom, ...], facts: list[Atom], names: dict[str, str], deadline: float
) -> Iterator[dict[str, str]]:
    if not needs:
        yield names
        return
    for fact in (x for x in facts if x[0] == needs[0][0] and len(x) == len(needs[0])):
        new = {
            word: name for word, name in zip(needs[0], fact, strict=True) if word[0] == "?"
        } | names
        if _ground(needs[:1], new) == [fact] and time.monotonic() < deadline:
            yield from _bindings(needs[1:], facts, new, deadline)


def solve(problem: Problem, limit: int = 20_000) -> list[Atom] | None:
    """A shortest plan, by breadth-first search over at most `limit` states."""
    queue, seen = deque([(problem.facts, list[Atom]())]), {problem.facts}
    deadline = time.monotonic() + TIMEOUT
    while queue and len(seen) < limit:
        facts, plan = queue.popleft()
        if problem.goal in facts:
            return plan
        for head, needs, adds, deletes in problem.operators.values():
            for names in itertools.islice(_bindings(needs, sorted(facts), {}, deadline), limit):
                new = facts.difference(_ground(deletes, names)).union(_ground(adds, names))
                if new not in seen:
                    seen.add(new)
                    queue.append((new, plan + _ground((head,), names)))
    return None


def find_fast_downward(configured: Path | None = None) -> Path:
    """Its driver: from FAST_DOWNWARD_PATH, `configured`, PATH, or the up-fast-downward package."""
    package = find_spec("up_fast_downward")
    packaged = package and package.origin and Path(package.origin).with_name("downward")
    on_path = shutil.which("fast-downward.py") or shutil.which("fast-downward")
    found = os.environ.get("FAST_DOWNWARD_PATH") or configured or on_path or packaged
    if not found:
        raise ValueError(
            "Fast Downward was not found. Run `pip install up-fast-downward`, put it on PATH, or "
            "name it in FAST_DOWNWARD_PATH."
        )
    path = Path(found).expanduser().absolute()
    path = path / "fast-downward.py" if path.is_dir() else path
    if not path.is_file():
        raise ValueError(f"There is no Fast Downward at {path}.")
    return path


def solve_with(driver: Path, problem: Problem) -> list[Atom] | None:
    """`solve`, by Fast Downward."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_text(folder / "domain.pddl", domain_text(problem))
        write_text(folder / "problem.pddl", problem_text(problem))
        python = [sys.executable] if driver.suffix == ".py" else []
        arguments = "domain.pddl", "problem.pddl", "--search", f"astar(blind(), max_time={TIMEOUT})"
        result = subprocess.run(
            [*python, driver, *arguments], cwd=folder, capture_output=True, text=True
        )
        if result.returncode in (10, 11, 12):  # its codes for no plan
            return None
        if result.returncode:
            said = (result.stderr or result.stdout).strip()[-500:]
            raise ValueError(f"Fast Downward failed with status {result.returncode}: {said}")
        lines = (folder / "sas_plan").read_text().splitlines()
    return [tuple(line.strip("()").split()) for line in lines if line.startswith("(")]
