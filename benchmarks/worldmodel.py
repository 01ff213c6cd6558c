"""How soon a learned model is exact, how well it plans, and how fast it steps."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import tyro
from kinder_agreement import Clumsy

import baselines
import jaxsim
from baselines import worldmodel
from baselines.worldmodel.checking import mistakes
from jaxsim.bench.report import note_result
from jaxsim.bench.sweep import sweep
from jaxsim.envs.babyai.state import BOX, COLOURS, KEY, encode

RESULTS = Path(__file__).parent / "results"
# Larger than the practice levels, which are 7 by 7, or 9 by 9 in BabyAI.
LARGER: dict[str, dict[str, Any]] = {"labyrinth": {"size": 15}, "maze": {"size": 15}}
WORLDS, STEPS = 500, 2000

_note = partial(note_result, RESULTS / "worldmodel.json")


def _transitions(game: worldmodel.Game) -> jaxsim.Batch:
    """A million steps of the real solver with a fifth of its actions random, so that games end."""
    env, params = game.trial, game.trial.default_params
    policy = Clumsy(baselines.solver(env, params), baselines.random_policy(env, params))
    key = jax.random.key(1)
    batch = jaxsim.rollout(env, params, policy, key, num_envs=WORLDS, num_steps=STEPS, keep="state")
    if not game.schema.has_hand:
        return batch
    # The bot never tries a lock with anything but its key, so change what half the worlds hold.
    rng, held = np.random.default_rng(0), np.array(batch.state.carrying)
    shape = held[:, ::2].shape
    held[:, ::2] = encode(rng.integers(KEY, BOX + 1, shape), rng.integers(len(COLOURS), size=shape))
    return batch.replace(state=batch.state.replace(carrying=jax.device_put(held)))


def exact(games: tuple[str, ...], seeds: int = 100) -> None:
    """Learn each game from each seed, and test the result. "maze" starts from a labyrinth."""
    for name in games:
        game, checked, rows = worldmodel.game(name, **LARGER.get(name, {})), {}, []
        batch = _transitions(game)
        for seed in range(seeds):
            sources = [_learned("labyrinth", seed).model] if name == "maze" else []
            agent = worldmodel.Agent(game, seed, sources)
            agent.explore()
            model = agent.model
            # Models with the same rules, in any order, share one check.
            theory = frozenset(model.rules), model.endings, model.payments, model.step_reward
            if theory not in checked:
                checked[theory] = int(mistakes(game, model, batch)[0].sum())
            last = max(agent.learner.revisions, default=0)
            rows.append((np.inf if checked[theory] else last, agent.learner.transitions))
            if (seed + 1) % 10 == 0 or seed + 1 == seeds:
                _note(
                    f"{name}, exact",
                    _summary(rows) | {"endings tested": int(batch.terminated.sum())},
                )


def _summary(rows: list[tuple[float, int]]) -> dict[str, Any]:
    needed, taken = np.transpose(rows)
    result: dict[str, Any] = {"seeds": len(rows), "exact": int(np.isfinite(needed).sum())}
    for label, counts in ("until exact", needed), ("until it stops", taken):
        low = np.percentile(counts, [50, 95], method="inverted_cdf").tolist()
        result[label] = dict(zip(("median", "95%"), low, strict=True))
    return result


def _learned(name: str, seed: int = 0) -> worldmodel.Agent:
    agent = worldmodel.Agent(worldmodel.game(name), seed)
    agent.explore()
    return agent


def solve(games: tuple[str, ...], levels: int = 200) -> None:
    """Plan through one learned model, and play the plans in the real game."""
    for name in games:
        agent, began = _learned(name), time.perf_counter()
        attempts = [agent.play(seed) for seed in range(levels)]
        solved = [len(x.recording.actions) for x in attempts if x.solved]
        result = {"levels": levels, "solved": len(solved), "mean steps": float(np.mean(solved))}
        _note(f"{name}, solved", result | {"seconds": time.perf_counter() - began})


def speed(games: tuple[str, ...]) -> None:
    """Seconds to learn in a new process; and steps per second beside the real game, from a pool."""
    for name in games:
        code = f"from baselines import worldmodel as w; w.Agent(w.game({name!r})).explore()"
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        result = {"seconds to learn": time.perf_counter() - began}
        game = worldmodel.game(name, pool=1000)
        envs = {"real": game.trial, "learned": worldmodel.LearnedEnv(game, _learned(name).model)}
        rows = sweep({label: (env, env.default_params) for label, env in envs.items()}, [1024])
        _note(f"{name}, speed", result | {row.label: row.best.steps_per_second for row in rows})


if __name__ == "__main__":
    commands = exact, solve, speed
    tyro.extras.subcommand_cli_from_dict({command.__name__: command for command in commands})
