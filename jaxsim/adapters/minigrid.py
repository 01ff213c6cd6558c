"""Start one of our BabyAI episodes from a level that minigrid drew. It does not import minigrid."""

from typing import Any

import jax
import numpy as np

from jaxsim.envs.babyai import language, missions, verbs
from jaxsim.envs.babyai import state as s
from jaxsim.envs.babyai.state import BabyAIState

SLOTS = 40  # more than the things of any registered level

_VERBS = {
    "GoToInstr": verbs.GO,
    "PickupInstr": verbs.PICK,
    "OpenInstr": verbs.OPEN,
    "PutNextInstr": verbs.PUT,
}
_begin = jax.jit(missions.begin, static_argnums=1)
_holding_subject = jax.jit(missions.holding_subject)


def state_from_minigrid(env: Any) -> BabyAIState:
    """The state of a BabyAI environment of minigrid's that has just been reset."""
    env = env.unwrapped
    if getattr(env, "instrs", None) is None or env.step_count:
        raise ValueError("This needs one of minigrid's BabyAI environments, straight after reset.")
    state = _begin(_scene(env), env.room_size, _sentence(env.instrs), env.max_steps)
    return state if env.carrying is None else _holding_subject(state)


def _scene(env: Any) -> missions.Scene:
    contents = list(env.grid.grid)
    if env.carrying is not None:  # the mission was read while it still lay on the floor
        x, y = env.carrying.init_pos
        contents[y * env.width + x] = env.carrying
    grid, things = np.full(len(contents), s.EMPTY, np.uint8), []
    for cell, thing in enumerate(contents):
        if thing is None:
            continue
        if thing.type not in ("wall", *s.KINDS):
            raise ValueError(f"BabyAI has no {thing.type}.")
        grid[cell] = s.encode(*thing.encode())
        while thing is not None and thing.type != "wall":
            things.append((s.encode(*thing.encode()[:2]), cell))
            thing, cell = thing.contains, int(s.BOXED)
    if len(things) > SLOTS:
        raise ValueError(f"The level has {len(things)} doors and objects; the limit is {SLOTS}.")
    codes, cells = np.array(things + [(0, s.NOWHERE)] * (SLOTS - len(things)), np.int16).T
    pose = np.int16(env.agent_pos[1] * env.width + env.agent_pos[0]), np.int32(env.agent_dir)
    arrays: Any = grid.reshape(env.height, -1), codes.astype(np.uint8), cells, *pose
    return missions.Scene(*arrays)


def _sentence(instruction: Any) -> language.Sentence:
    form = type(instruction).__name__
    in_sequence = form in ("BeforeInstr", "AfterInstr")
    groups = (instruction.instr_a, instruction.instr_b) if in_sequence else (instruction,)
    rows = np.zeros((4, 4), np.int32)
    for row, group in zip(np.split(rows, 2), groups, strict=False):
        clauses = (group.instr_a, group.instr_b) if hasattr(group, "instr_a") else (group,)
        row[: len(clauses)] = [_clause(clause) for clause in clauses]
    arrays: Any = rows[:, 0], rows[:, 1:3], np.bool_(form == "AfterInstr"), rows[:, 3] != 0
    return language.Sentence(*arrays)


def _clause(clause: Any) -> tuple[int, int, int, bool]:
    verb = _VERBS[type(clause).__name__]
    about = (clause.desc_move, clause.desc_fixed) if verb == verbs.PUT else (clause.desc,) * 2
    return verb, _description(about[0]), _description(about[1]), getattr(clause, "strict", False)


def _description(about: Any) -> int:
    kind = s.KINDS.get(about.type, language.ANY_KIND)
    colour = (*s.COLOURS, None).index(about.color)
    return language.describe(kind, colour, language.PLACES.index(about.loc))
