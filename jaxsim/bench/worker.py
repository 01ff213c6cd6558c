"""Runs KinDER or EnvPool, in a Python that need not have JAX.

A request is a line of JSON: a function of this file and its arguments. The reply is another.
"""

import json
import os
import sys
import time
from functools import cache
from typing import Any

import numpy as np

TIME_LIMIT = 1000


@cache
def _make(id: str) -> Any:
    import kinder

    if not kinder.ENV_CLASSES:
        kinder.register_all_environments()
    return kinder.make(f"kinder/{id}").unwrapped


def play(id: str, seed: int, steps: int) -> tuple[float, int, int]:
    """Random play with resets. Returns seconds, episodes ended, and an observation's bytes."""
    env = _make(id)
    space, rng = env.action_space, np.random.default_rng(seed)
    actions = rng.uniform(space.low, space.high, (steps, *space.shape)).astype(np.float32)
    obs, _ = env.reset(seed=seed)
    began, age, episodes = time.perf_counter(), 0, 0
    for action in actions:
        age += 1
        if env.step(action)[2] or age == TIME_LIMIT:
            env.reset()
            age, episodes = 0, episodes + 1
    return time.perf_counter() - began, episodes, obs.nbytes


def resets(id: str, count: int) -> list[list[float]]:
    return [_make(id).reset(seed=seed)[0].tolist() for seed in range(count)]


def transitions(id: str, observations: list, actions: list) -> list[tuple[list, float, bool]]:
    """The next observation, the reward and the ending of one step from each observation."""
    env, results = _make(id), []
    for obs, action in zip(observations, actions, strict=True):
        env.reset(options={"init_state": np.array(obs, np.float32)})
        after, reward, ended, *_ = env.step(np.array(action, np.float32))
        results.append((after.tolist(), reward, bool(ended)))
    return results


def tool_poses(id: str, observations: list) -> list[list[float]]:
    env, poses = _make(id), []
    for obs in observations:
        env.reset(options={"init_state": np.array(obs, np.float32)})
        pose = env._object_centric_env.robot.arm.get_end_effector_pose()
        poses.append([*pose.position, *pose.orientation])
    return poses


def pool(id: str, batch: int, worlds: int, seed: int, steps: int) -> tuple[float, int, int]:
    """Like `play`, in EnvPool. With more worlds than the batch it runs asynchronously."""
    import envpool

    env = envpool.make_gymnasium(id, num_envs=worlds, batch_size=batch, seed=seed)
    actions = np.random.default_rng(seed).integers(env.action_space.n, size=(steps // batch, batch))
    env.async_reset()
    for _ in range(worlds // batch):  # off the clock, since a first reset is slow
        env.send(actions[0], env.recv()[-1]["env_id"])
    began, episodes = time.perf_counter(), 0
    for action in actions:
        obs, _, terminated, truncated, info = env.recv()
        env.send(action, info["env_id"])
        episodes += int(np.count_nonzero(terminated | truncated))
    seconds = time.perf_counter() - began
    for _ in range(worlds // batch):  # leave no thread at work during another side's turn
        env.recv()
    parts = obs.values() if isinstance(obs, dict) else [obs]
    return seconds, episodes, sum(part[0].nbytes for part in parts)


if __name__ == "__main__":
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # its libraries print greetings, even from C
    offered = play, resets, transitions, tool_poses, pool
    functions: dict[str, Any] = {each.__name__: each for each in offered}
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(functions[name](*arguments)), file=replies, flush=True)
