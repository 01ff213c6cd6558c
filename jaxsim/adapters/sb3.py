"""Many worlds as a Stable-Baselines3 `VecEnv`. It needs the `sb3` extra."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common import vec_env

from jaxsim.adapters.vector import VectorEnv


class VecEnv(vec_env.VecEnv):
    """Takes the arguments of `VectorEnv`. Wrap it in `VecMonitor` for episode statistics."""

    def __init__(self, env: Any, num_envs: int = 1, **options: Any) -> None:
        self.worlds = worlds = VectorEnv(env, num_envs, AutoresetMode.SAME_STEP, **options)
        super().__init__(num_envs, worlds.single_observation_space, worlds.single_action_space)
        self.metadata = worlds.metadata

    def reset(self) -> Any:
        options = {name: [own[name] for own in self._options] for name in self._options[0]}
        obs, info = self.worlds.reset(seed=self._seeds, options=options)
        self.reset_infos = self._by_world(info)
        self._reset_seeds()
        self._reset_options()
        return obs

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        obs, reward, terminated, truncated, info = self.worlds.step(self._actions)
        final_obs, final_info = info.pop("final_obs", None), info.pop("final_info", {})
        infos, ended = self._by_world(info), terminated | truncated
        for world in np.flatnonzero(ended):
            own = {name: x[world].tolist() for name, x in final_info.items() if name[0] != "_"}
            self.reset_infos[world] = infos[world]
            infos[world] = own | {
                "terminal_observation": final_obs[world],
                "TimeLimit.truncated": bool(truncated[world] and not terminated[world]),
                "is_success": own["success"],
            }
        return obs, reward, ended, infos

    def close(self) -> None:
        self.worlds.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.worlds.render() or [None] * self.num_envs

    # The worlds are one object, so these act on it once, and answer for each.

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.worlds, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self._check_all(indices)
        setattr(self.worlds, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list:
        self._check_all(indices)
        return [getattr(self.worlds, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _check_all(self, indices: Any) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError("The worlds share their attributes and methods. Leave out indices.")

    def _by_world(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        columns = {name: values.tolist() for name, values in info.items() if name[0] != "_"}
        return [{name: x[i] for name, x in columns.items()} for i in range(self.num_envs)]
