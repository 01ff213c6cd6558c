"""Read PDDL that was written for us, as a problem for the world model's planners."""

from typing import Any

from baselines.worldmodel.pddl import Atom, Operator, Problem
from jaxsim.core.errors import require

MAX_LENGTH = 200_000
FINISH = "finish-goal"  # an operator of our own, which turns a goal of many parts into one


def read(domain_text: Any, problem_text: Any) -> Problem:
    """STRIPS, with or without types. Raises `ValueError`."""
    domain, problem = _parse("Domain", domain_text), _parse("Problem", problem_text)
    operators = {FINISH: Operator((FINISH,), _all_true(problem.goal), (("goal-met",),))}
    for action in sorted(domain.actions, key=lambda action: action.name):
        head = str(action.name).lower(), *map(_word, action.parameters)
        # A type is a fact like any other, and also binds a parameter that no condition names.
        types = tuple((f"is-{_kind(x)}", _word(x)) for x in action.parameters)
        needs = _all_true(action.precondition) + types
        operators[head[0]] = Operator(head, needs, *_literals(action.effect))
    facts = {atom for fact in problem.init for atom in _all_true(fact)}
    parents = {
        str(kind).lower(): str(parent).lower() for kind, parent in domain.types.items() if parent
    }
    for thing in (*problem.objects, *domain.constants):
        kinds = [_kind(thing)]
        while kinds[-1] in parents and len(kinds) <= len(parents):
            kinds.append(parents[kinds[-1]])
        facts |= {(f"is-{kind}", _word(thing)) for kind in (*kinds, "object")}
    return Problem(frozenset(facts), ("goal-met",), operators)


def _parse(part: str, text: Any) -> Any:
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise ValueError(
            f"The PDDL {part.lower()} must be text, of at most {MAX_LENGTH:,} characters."
        )
    parser = getattr(require(f"pddl.parser.{part.lower()}", "synthesis"), f"{part}Parser")()
    try:
        return parser(text)
    except Exception as error:  # its grammar and its checks raise many kinds
        raise ValueError(f"The PDDL {part.lower()} cannot be read: {str(error)[:1000]}") from None


def _word(term: Any) -> str:
    return str(term).lower()


def _kind(term: Any) -> str:
    return str(min(term.type_tags, default="object")).lower()


def _literals(formula: Any) -> tuple[tuple[Atom, ...], tuple[Atom, ...]]:
    """The atoms that a conjunction asserts, and those that it denies."""
    asserted, denied = list[Atom](), list[Atom]()
    parts = (
        formula.operands if type(formula).__name__ == "And" else [formula] * (formula is not None)
    )
    for part in parts:
        atom, into = (part.argument, denied) if type(part).__name__ == "Not" else (part, asserted)
        if type(atom).__name__ != "Predicate":
            raise ValueError(f"Only STRIPS is supported, and this is not: {part}")
        into.append((str(atom.name).lower(), *map(_word, atom.terms)))
    return tuple(asserted), tuple(denied)


def _all_true(formula: Any) -> tuple[Atom, ...]:
    asserted, denied = _literals(formula)
    if denied:
        raise ValueError(f"A condition, fact or goal may not have a `not`: {formula}")
    return asserted
