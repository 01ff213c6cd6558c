"""Animal-AI's low-level Python API, over `Arena-v0`. It needs no Unity and no display."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple, Self

import jax
import numpy as np

from jaxsim.core.errors import check_choice, check_flag, check_int
from jaxsim.core.registry import make
from jaxsim.envs.arena import rays, reflex
from jaxsim.envs.arena.kinds import Label

BEHAVIOR = "AnimalAI?team=0"

# These concern Unity's process, window or clock, and have nothing to act on here.
_UNITY_ONLY = (
    *("additional_args", "base_port", "captureFrameRate", "inference", "log_folder"),
    *("no_graphics", "targetFrameRate", "timeout", "timescale", "use_YAML", "worker_id"),
)


class ActionTuple(NamedTuple):
    continuous: Any = None
    discrete: Any = None  # int32 (1, 2), the move and the turn


class AAIAction(NamedTuple):
    name: str
    action_tuple: ActionTuple

    def __str__(self) -> str:
        return self.name


def _action(number: int) -> AAIAction:
    move, turn = divmod(number, 3)
    words = ("", "forwards", "backwards")[move], ("", "right", "left")[turn]
    pair = ActionTuple(np.zeros((1, 0), np.float32), np.array([[move, turn]], np.int32))
    return AAIAction("&".join(filter(None, words)) or "noop", pair)


class AAIActions:
    """The nine actions, as NOOP, LEFT, FORWARDS, BACKWARDSRIGHT and so on."""

    def __init__(self, no_agents: int = 1) -> None:
        check_int("no_agents", no_agents, 1, 1)
        self.allActions = [_action(3 * move + turn) for move in range(3) for turn in (0, 2, 1)]
        for action in self.allActions:
            setattr(self, action.name.replace("&", "").upper(), action)
        self._random = np.random.default_rng()

    def random(self) -> AAIAction:
        return self.allActions[self._random.integers(len(self.allActions))]


class Braitenberg:
    """The tutorial's agent, or with `version="6.2.0"` that of the `animalai` package."""

    def __init__(self, no_rays: int, version: str = "tutorial") -> None:
        check_choice("version", version, reflex.VERSIONS)
        self.no_rays, self.version, self._previous = check_int("no_rays", no_rays, 1), version, 0

    def get_action(self, raycasts: Any) -> AAIAction:
        self._previous = int(reflex.react(self._labels(raycasts), self._previous, self.version))
        return _action(self._previous)

    def prettyPrint(self, raycasts: Any) -> None:
        """Print what each ray sees, from left to right."""
        order = np.argsort(rays.angles(self.no_rays // 2, 1))
        print(*(Label(label).name.lower() for label in self._labels(raycasts)[order]))

    def _labels(self, raycasts: Any) -> np.ndarray:
        return rays.read(np.asarray(raycasts), self.no_rays)[0]


class ObservationSpec(NamedTuple):
    shape: tuple[int, ...]
    name: str


class ActionSpec(NamedTuple):
    continuous_size: int = 0
    discrete_branches: tuple[int, ...] = (3, 3)


class BehaviorSpec(NamedTuple):
    observation_specs: list[ObservationSpec]
    action_spec: ActionSpec


@dataclass
class Steps:
    """A batch of one agent or none."""

    obs: list[np.ndarray]
    reward: np.ndarray  # since the last report
    interrupted: np.ndarray  # by the step limit of an arena that has no time limit

    @property
    def agent_id(self) -> np.ndarray:
        return np.arange(len(self), dtype=np.int32)

    def __len__(self) -> int:
        return len(self.reward)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __getitem__(self, agent: int) -> Self:
        return type(self)([x[agent] for x in self.obs], self.reward[agent], self.interrupted[agent])


class AnimalAIEnvironment:
    """`preset` and `ray_classes` are those of `Arena-v0`. With no file, arenas are generated."""

    def __init__(
        self,
        file_name: str | None = None,
        arenas_configurations: str | PathLike[str] = "",
        seed: int = 0,
        play: bool = False,
        useCamera: bool = True,
        useRayCasts: bool = False,
        raysPerSide: int = 2,
        rayMaxDegrees: float = 60,
        resolution: int = 150,
        grayscale: bool = False,
        decisionPeriod: int = 3,
        preset: str = "v4",
        ray_classes: int | None = None,
        **unity: Any,
    ) -> None:
        if play:
            raise ValueError("To play by hand, run: jaxsim play Arena-v0 --levels FILE")
        if unity.pop("side_channels", None):
            raise ValueError("side_channels are not supported.")
        for name in unity:
            check_choice("argument", name, _UNITY_ONLY)
        check_flag("useCamera", useCamera)
        check_flag("useRayCasts", useRayCasts)
        self.useCamera, self.useRayCasts = useCamera, useRayCasts
        self._options: dict[str, Any] = {
            "rays_per_side": raysPerSide,
            "ray_max_degrees": rayMaxDegrees,
            "decision_period": decisionPeriod,
            "preset": preset,
            "ray_classes": ray_classes,
        }
        if useCamera:
            self._options |= {"obs": "both", "resolution": resolution, "grayscale": grayscale}
        self._random = np.random.default_rng(check_int("seed", seed, 0))
        self._state: Any = None
        self._load(arenas_configurations)
        self.reset()

    @property
    def behavior_specs(self) -> dict[str, BehaviorSpec]:
        names = ["camera"] * self.useCamera + ["rays"] * self.useRayCasts + ["vector"]
        shapes = (x.shape[1:] for x in self._latest.obs)
        return {
            BEHAVIOR: BehaviorSpec(
                list(map(ObservationSpec, shapes, names, strict=True)), ActionSpec()
            )
        }

    def reset(self, arenas_configurations: str | PathLike[str] = "") -> None:
        """Start the file's next arena, or the first of a new file."""
        if arenas_configurations:
            self._load(arenas_configurations)
        self._report(self._begin(), 0.0)

    def step(self) -> None:
        """Run to the next decision or the episode's end. After an end, a new episode starts."""
        if self._ended:
            self._begin()
        step = self._env.step_env(self._key(), self._state, self._action, self._params)
        obs, self._state, reward, terminated, _ = step
        truncated = int(self._state.time) >= self._env.time_limit
        self._report(obs, float(reward), bool(terminated), truncated)

    def get_steps(self, behavior_name: str) -> tuple[Steps, Steps]:
        """The agent that needs a decision, and the one whose episode has ended."""
        check_choice("behavior", behavior_name, (BEHAVIOR,))
        latest = self._latest
        none = Steps([x[:0] for x in latest.obs], latest.reward[:0], latest.interrupted[:0])
        return (none, latest) if self._ended else (latest, none)

    def set_actions(self, behavior_name: str, action: Any) -> None:
        check_choice("behavior", behavior_name, (BEHAVIOR,))
        pair = np.asarray(getattr(action, "discrete", None))
        if self._ended and pair.shape == (0, 2):
            return
        if pair.shape != (1, 2) or not np.isin(pair, (0, 1, 2)).all():
            raise ValueError(f"An action's discrete is [[move, turn]], each 0, 1 or 2, not {pair}.")
        self._action = np.int32(3 * pair[0, 0] + pair[0, 1])

    def get_obs_dict(self, obs: list[np.ndarray]) -> dict[str, Any]:
        vector = obs[-1][0]
        return {
            "camera": obs[0][0] if self.useCamera else [],
            "rays": obs[-2][0] if self.useRayCasts else [],
            "health": vector[0],
            "velocity": vector[1:4],
            "position": vector[4:],
        }

    def close(self) -> None:
        """There is no process to end."""

    def _load(self, path: str | PathLike[str]) -> None:
        self._env: Any
        self._env, params = make("Arena-v0", levels=path or None, **self._options)
        self._params, self._unplayed = jax.device_put(params), list[int]()

    def _key(self) -> np.ndarray:
        return self._random.integers(2**32, size=2, dtype=np.uint32)

    def _begin(self) -> Any:
        env = self._env
        if env.num_levels is None:
            obs, self._state = env.reset(self._key(), self._params)
            return obs
        if not self._unplayed:
            order = self._random.permutation if env.origins[0].shuffled else np.arange
            self._unplayed = order(env.num_levels).tolist()
        index = self._unplayed.pop(0)
        # Unlike `reset_to`, this reuses what was compiled for other files of a like size.
        level = jax.tree.map(lambda x: x[index], env.default_params.levels)
        obs, self._state = env.begin(self._key(), level, self._params)
        return obs

    def _report(self, obs: Any, reward: float, ended: bool = False, cut: bool = False) -> None:
        flat = np.array(obs["rays"] if self.useCamera else obs)
        seen = [np.asarray(obs["pixels"]) / np.float32(255)] if self.useCamera else []
        seen += [flat[: -rays.BODY]] * self.useRayCasts + [flat[-rays.BODY :]]
        batch = (
            [x[None] for x in seen],
            np.array([reward], np.float32),
            np.array([cut and not ended]),
        )
        self._latest, self._ended, self._action = Steps(*batch), ended or cut, np.int32(0)
