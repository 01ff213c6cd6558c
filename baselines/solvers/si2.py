"""The maze explorer, as an agent of SI2's protocol."""

from typing import Any

import jax
import numpy as np

from baselines.solvers.maze import Explorer
from jaxsim.envs.maze.state import MOVES
from jaxsim.viewer.agents import Agent
from jaxsim.viewer.web.run import ACTIONS

_WAYS = sorted(ACTIONS, key=ACTIONS.__getitem__)
_act = jax.jit(Explorer.act)


class ExplorerAgent(Agent):
    _carry: Any = None
    _expected: Any = None  # the row and column that the last move leads to

    def reset_memory(self) -> None:
        super().reset_memory()
        self._expected = None

    async def deliberate_maze(self) -> str | None:
        state = self.current_state
        place, shape = state["position"][::-1], (state["height"], state["width"])
        valid = [way in state["valid_actions"] for way in _WAYS]
        obs: Any = np.array([*place, *(state["target"] or (-1, -1))[::-1], *valid], np.int16)
        policy, unused = Explorer(shape), np.zeros(2, np.uint32)
        if place != self._expected:  # a start rewinds the run, and sends no reset
            self._carry = policy.init(unused, obs, None)  # type: ignore[arg-type]
        self._carry, action = _act(policy, self._carry, unused, obs, None)
        self._expected = ((place + MOVES[int(action)]) % shape).tolist()
        return _WAYS[int(action)]

    deliberate_room = deliberate_maze
