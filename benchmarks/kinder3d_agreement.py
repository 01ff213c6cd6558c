"""Compare the 3D kinematic tasks with kindergarden: the tool's pose, single steps, and resets."""

from pathlib import Path
from typing import Any

import jax
import numpy as np
import tyro
from kinder_agreement import compare_resets, measures, our_resets, replies_to

import baselines
import jaxsim
from jaxsim.bench.outside import KINDER_PYTHON, Worker
from jaxsim.bench.report import note_result
from jaxsim.core.registry import lookup, matching
from jaxsim.envs.kinematic3d import forward_kinematics

RESULTS = Path(__file__).parent / "results" / "agreement3d.json"
TOLERANCE, FINGER_TOLERANCE = 1e-3, 0.05
_FINGER, _HOLDING = 10, 11


def _errors(names: Any, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For each feature, with a quaternion and its negative counted as one."""
    errors = np.abs(ours - theirs)
    for start in (i for i, name in enumerate(names) if name.endswith("qx")):
        part = np.s_[:, start : start + 4]
        flipped = np.abs(ours + theirs)[part].max(1, keepdims=True)
        errors[part] = np.minimum(errors[part].max(1, keepdims=True), flipped)
    return errors


def _events(steps: Any, after: np.ndarray) -> dict[str, np.ndarray]:
    before, asked = steps["obs"], np.abs(steps["action"][:, :10]).max(1) > TOLERANCE
    return {
        "refused": asked & (np.abs(after - before)[:, :10].max(1) < 1e-6),
        "grasps": after[:, _HOLDING] > before[:, _HOLDING],
        "releases": after[:, _HOLDING] < before[:, _HOLDING],
    }


def compare_steps(env: Any, steps: Any) -> dict[str, Any]:
    """Count the steps that agree, and each event: in ours, in theirs, and in both."""
    step = jax.jit(jax.vmap(lambda x, action: env.step_env(None, env.state_from_obs(x), action)))
    obs, _, reward, terminated, _ = jax.device_get(step(steps["obs"], steps["action"]))
    limits = np.where(np.arange(obs.shape[1]) == _FINGER, FINGER_TOLERANCE, TOLERANCE)
    agree = np.all(_errors(env.feature_names, obs, steps["next_obs"]) <= limits, axis=1)
    agree &= (reward == steps["reward"]) & (terminated == steps["terminated"])
    ours, theirs = _events(steps, obs), _events(steps, steps["next_obs"])
    counts = {x: np.sum([ours[x], theirs[x], ours[x] & theirs[x]], 1).tolist() for x in ours}
    return {"steps": len(obs), "agree": int(agree.sum())} | counts


def near_contact(kinder: Worker, env: Any, params: Any, count: int) -> dict[str, Any]:
    """The solver's steps, a third of them grasps and releases, with noise in every action."""
    policy, rng = baselines.solver(env, params), np.random.default_rng(0)
    batch = jaxsim.rollout(env, params, policy, jax.random.key(0), num_envs=32, num_steps=300)
    obs, action = (np.reshape(x, (batch.reward.size, -1)) for x in (batch.obs, batch.action))
    grips = action[:, -1] != 0
    odds = np.where(grips, 1 / max(grips.sum(), 1), 2 / (~grips).sum())
    chosen = rng.choice(len(obs), count, p=odds / odds.sum())
    obs, action = obs[chosen], action[chosen]
    noise = rng.uniform(-1, 1, action.shape) * 10 ** rng.uniform(-2.5, -0.5, (count, 1))
    noise[:, -1] = np.where(grips[chosen], 0, rng.uniform(-1, 1, count))
    high = env.action_space().high
    steps = replies_to(kinder, env, obs, np.clip(action + noise, -high, high).astype(np.float32))
    if "target.z" in env.feature_names:  # kindergarden loses it when a state is restored
        steps["next_obs"][:, -1] = obs[:, -1]
    return steps


def tool_error(kinder: Worker, count: int = 1000) -> float:
    """The worst difference in the tool's position or quaternion, over random configurations."""
    obs = np.zeros((count, 22), np.float32)
    obs[:, :10] = np.random.default_rng(0).uniform(-2.2, 2.2, (count, 10))
    theirs = np.array(kinder.call("tool_poses", "BaseMotion3D-v0", obs.tolist()))
    ours = np.asarray(forward_kinematics(obs[:, 3:10], obs[:, :3]))
    return float(_errors(["x", "y", "z", "qx"], ours, theirs).max())


def main(
    ids: str = "*3D*", kinder_python: Path = KINDER_PYTHON, traces: Path | None = None
) -> None:
    """Print the results for RoboCode's configs and BaseMotion3D, and save them.

    Args:
        ids: A pattern for the ids to compare. The saved results of the others stay.
        kinder_python: A Python that has kindergarden 0.2.5.
        traces: A folder of recorded transitions to compare with too, as RoboCode-name.npz.
    """
    with Worker.kinder(kinder_python) as kinder:
        note_result(RESULTS, "tool", {"worst error": tool_error(kinder)})
        for id in (id for id in matching(ids) if lookup(id).aliases and id != "Motion3D-v0"):
            env, params = jaxsim.make(id)
            theirs = measures(env, kinder.call("resets", id, 1000))
            result = {
                "resets": compare_resets(our_resets(env, 10_000), theirs),
                "near contact": compare_steps(env, near_contact(kinder, env, params, 1000)),
            }
            if traces:
                recorded = np.load(traces / f"{lookup(id).aliases[0]}.npz")
                result["recorded"] = compare_steps(env, recorded)
            note_result(RESULTS, id, result)


if __name__ == "__main__":
    tyro.cli(main)
