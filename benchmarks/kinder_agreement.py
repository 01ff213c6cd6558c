"""Compare the 2D kinematic tasks with kindergarden: single steps, and the spread of resets."""

import json
from pathlib import Path
from typing import Any

import jax
import numpy as np
import tyro
from scipy import stats

import baselines
import jaxsim
from jaxsim.bench.outside import KINDER_PYTHON, Worker
from jaxsim.core import random
from jaxsim.core.files import atomic_path, write_text
from jaxsim.core.registry import lookup

ROOT = Path(__file__).parents[1]
TOLERANCE = 1e-4
PERCENTILES = np.arange(5, 100, 5)


class Clumsy(jaxsim.Policy):
    """A solver with every fifth action random, so that it bumps, drops things and picks them up."""

    solver: jaxsim.Policy
    noise: jaxsim.Policy

    def init(self, key: jax.Array, obs: Any, state: Any) -> Any:
        return self.solver.init(key, obs, state)

    def act(self, carry: Any, key: jax.Array, obs: Any, state: Any) -> tuple[Any, jax.Array]:
        solver_key, noise_key, coin_key = random.split(key, 3)
        carry, action = self.solver.act(carry, solver_key, obs, state)
        slip = self.noise.act((), noise_key, obs, state)[1]
        return carry, jax.numpy.where(random.below(coin_key, 5) == 0, slip, action)


def compare_steps(env: Any, steps: Any) -> dict[str, int]:
    """Count the transitions that agree: as numbers, and when -pi and pi are the same angle."""

    def step(obs: jax.Array, action: jax.Array) -> Any:
        state = env.state_from_obs(obs)
        obs, _, reward, terminated, _ = env.step_env(None, state, action)
        return obs, reward, terminated, env.is_refused(state, action), state.held.any()

    results = jax.jit(jax.vmap(step))(steps["obs"], steps["action"])
    obs, reward, terminated, refused, carrying = map(np.asarray, results)
    same_end = (reward == steps["reward"]) & (terminated == steps["terminated"])
    if "blocked" in steps:
        same_end &= refused == steps["blocked"]
    error = np.abs(obs - steps["next_obs"])
    is_angle = np.char.endswith(env.feature_names, ".theta")
    round_error = np.where(is_angle, np.minimum(error, np.abs(error - 2 * np.pi)), error)
    return {
        "steps": len(obs),
        "agree": int(np.sum(same_end & (error.max(1) <= TOLERANCE))),
        "agree_as_angles": int(np.sum(same_end & (round_error.max(1) <= TOLERANCE))),
        "refused": int(refused.sum()),
        "carrying": int(carrying.sum()),
    }


def fresh_steps(kinder: Worker, env: Any, params: Any, worlds: int, steps: int) -> dict[str, Any]:
    """States and actions from our own play, and what kindergarden makes of each."""
    policy = Clumsy(baselines.solver(env, params), baselines.random_policy(env, params))
    batch = jaxsim.rollout(env, params, policy, jax.random.key(0), num_envs=worlds, num_steps=steps)
    obs, action = (np.reshape(x, (worlds * steps, -1)) for x in (batch.obs, batch.action))
    return replies_to(kinder, env, obs, action)


def replies_to(kinder: Worker, env: Any, obs: np.ndarray, action: np.ndarray) -> dict[str, Any]:
    replies = kinder.call("transitions", env.name, obs.tolist(), action.tolist())
    after, reward, terminated = map(np.array, zip(*replies, strict=True))
    return {
        "obs": obs,
        "action": action,
        "next_obs": after,
        "reward": reward,
        "terminated": terminated,
    }


def measures(env: Any, observations: Any) -> np.ndarray:
    """Every feature, and then each object's distance from the robot and the first two objects."""
    observations = np.asarray(observations, float)
    xs = np.flatnonzero([name.endswith((".x", ".x1", ".pose_x")) for name in env.feature_names])
    places = observations[:, xs] + 1j * observations[:, xs + 1]
    apart = [np.abs(places[:, i + 1 :] - places[:, i : i + 1]) for i in range(min(3, len(xs)))]
    return np.hstack([observations, *apart]).round(5)


def our_resets(env: Any, count: int) -> np.ndarray:
    keys = jax.random.split(jax.random.key(0), count)
    return measures(env, jax.jit(jax.vmap(env.generate))(keys))


def compare_resets(ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
    """A two-sample Kolmogorov-Smirnov test of each measure that varies."""
    varies = np.ptp(theirs, axis=0) > TOLERANCE
    p = stats.ks_2samp(ours[:, varies], theirs[:, varies], method="asymp").pvalue
    return {
        "reference_resets": len(theirs),
        "constants_agree": bool(np.abs(ours - theirs[0])[:, ~varies].max() <= TOLERANCE),
        "tests": len(p),
        "below_0.01": int(np.sum(p < 0.01)),
        "least_p": float(p.min()),
    }


def main(
    kinder_python: Path = KINDER_PYTHON, traces: Path | None = None, resets: int = 1000
) -> None:
    """Write results/agreement.json, and the percentiles of kindergarden's resets for the tests.

    Args:
        kinder_python: A Python that has kindergarden 0.2.5.
        traces: A folder of recorded transitions to compare with too, as RoboCode-name.npz.
        resets: How many of kindergarden's to draw for each id. We draw ten times as many.
    """
    results: dict[str, Any] = {}
    percentiles: dict[str, Any] = {}
    with Worker.kinder(kinder_python) as kinder:
        for id in (id for id in jaxsim.registered() if "2D-" in id):
            env, params = jaxsim.make(id)
            theirs = measures(env, kinder.call("resets", id, resets))
            percentiles[id] = np.percentile(theirs, PERCENTILES, axis=0).astype(np.float32)
            results[id] = {
                "resets": compare_resets(our_resets(env, 10 * resets), theirs),
                "fresh": compare_steps(env, fresh_steps(kinder, env, params, 10, 200)),
            }
            for name in lookup(id).aliases if traces else ():
                results[id]["recorded"] = compare_steps(env, np.load(f"{traces}/{name}.npz"))
            print(id, results[id], flush=True)
    report = json.dumps({"version": 1, "results": results}, indent=1)
    write_text(ROOT / "benchmarks/results/agreement.json", report + "\n")
    with atomic_path(ROOT / "tests/data/kinder-percentiles.npz") as path:
        np.savez_compressed(path, **percentiles)


if __name__ == "__main__":
    tyro.cli(main)
