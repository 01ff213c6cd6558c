"""A learned model as an environment. Levels, observations and pictures are the real game's."""

from dataclasses import dataclass, field
from typing import Any

import jax.numpy as jnp
from flax import struct
from jax import Array

from baselines.worldmodel.dynamics import Tables, doubts, predict, tables_of
from baselines.worldmodel.games import Game
from baselines.worldmodel.model import Model
from baselines.worldmodel.situations import KIND, Situation, trial_keys
from jaxsim.core.environment import Environment, Params, Step
from jaxsim.core.errors import check_one_action


class ModelParams(Params):
    tables: Tables | None = None
    doubts: Any = None
    by: int = struct.field(pytree_node=False, default=KIND)


class ModelState(struct.PyTreeNode):
    now: Situation
    start: Any  # the real game's first state, for its mission
    ended: Array
    time: Array


@dataclass(unsafe_hash=True)
class LearnedEnv(Environment[ModelState]):
    """`info["unsure"]` is true if the step was unlike any that the model was learned from."""

    game: Game
    model: Model = field(compare=False)  # it travels in the params, so all share compiled code

    def __post_init__(self) -> None:
        if self.model.schema != self.game.schema:
            raise ValueError(f"This model is of {self.model.game}, not of {self.game.name}.")

    @property
    def name(self) -> str:
        return f"{self.game.trial.name}, as learned"

    @property
    def num_levels(self) -> int | None:
        return self.game.trial.num_levels

    @property
    def default_params(self) -> ModelParams:
        real = self.game.trial.default_params
        tables, table = tables_of(self.model), jnp.asarray(doubts(self.model))
        return ModelParams(real.max_steps_in_episode, real.levels, tables, table, self.model.by)

    def from_real(self, state: Any) -> ModelState:
        """The model's state for one of the real game's."""
        return ModelState(self.game.encode(state), state, jnp.bool_(False), state.time)

    def reset_env(self, key: Array, params: Params) -> tuple[Any, ModelState]:
        obs, state = self.game.trial.reset_env(key, params)
        return obs, self.from_real(state)

    def reset_to(self, key: Array, index: Any, params: Any = None) -> tuple[Any, ModelState]:
        obs, state = self.game.trial.reset_to(key, index, params)
        return obs, self.from_real(state)

    def step_env(self, key: Array, state: ModelState, action: Any, params: Any) -> Step[ModelState]:
        check_one_action(action)
        schema, time = self.game.schema, state.time + 1
        known = jnp.logical_and(action >= 0, action < len(schema.actions))
        action = jnp.where(known, action, self.game.idle_action).astype(jnp.int32)
        after, reward, ended, won, context = predict(params.tables, state.now, action)
        if self.game.has_mission:
            won, reward = self.game.judge(after, state.start.replace(time=time), params)
            ended = won
        state = ModelState(after, state.start, ended, time)
        unsure = params.doubts[trial_keys(schema, context, params.by)].any() | ~known
        return self.get_obs(state), state, reward, ended, {"success": won, "unsure": unsure}

    def is_terminated(self, state: ModelState, params: Any = None) -> Array:
        return state.ended

    def is_truncated(self, state: ModelState, params: Params) -> Array:
        return self.game.trial.is_truncated(state.start.replace(time=state.time), params)

    def get_obs(self, state: ModelState, params: Any = None, key: Any = None) -> Any:
        return self.game.trial.get_obs(self.game.decode(state.now, state.start))

    def render(self, state: ModelState, params: Any = None) -> Array:
        return self.game.trial.render(self.game.decode(state.now, state.start))

    def action_space(self, params: Any = None) -> Any:
        return self.game.trial.action_space(params)

    def observation_space(self, params: Any = None) -> Any:
        return self.game.trial.observation_space(params)
