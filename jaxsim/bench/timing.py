"""Time one jitted scan of a vmapped step, with random actions and every observation written out."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from jaxsim.core import random
from jaxsim.core.memory import check_fits, program_bytes
from jaxsim.core.policy import Policy, random_policy
from jaxsim.core.sharding import BY_STEP_AND_WORLD, BY_WORLD, COPIED, WHOLE, Shards
from jaxsim.core.trees import num_bytes

SCAN_STEPS = 128
MIN_STEPS = 1024  # for each world, so that time limits and their resets fall inside the timing
MAX_SECONDS = 5  # of one round; it cuts MIN_STEPS short for a slow subject
MAX_OUTPUT_BYTES = 2**30  # of one scan; large observations get a shorter one


@dataclass(frozen=True)
class Subject:
    """An environment of any library, in the form that is timed."""

    label: str
    reset: Callable[[Array, Any], tuple[Any, Any]]  # key, params -> obs, state
    step: Callable[..., Any]  # key, state, action, params -> obs, state, reward, ended
    params: Any
    policy: Policy

    @classmethod
    def of(cls, label: str, env: Any, params: Any) -> Subject:
        """From a jaxsim or gymnax environment."""

        def step(*args: Any) -> tuple[Any, Any, Array, Array]:
            obs, state, reward, terminated, truncated, _ = env.step(*args)
            return obs, state, reward, terminated | truncated

        return cls(label, env.reset, step, params, random_policy(env, params))


@dataclass(frozen=True)
class Timing:
    label: str
    batch: int
    steps_per_second: float  # the median of the rounds
    compile_seconds: float  # reset and step together, tracing included
    state_bytes: int  # for one world
    observation_bytes: int
    episodes: int  # how many ended while the clock ran


class Trial:
    """One subject at one batch size: compiled once, then timed in rounds."""

    def __init__(self, subject: Subject, batch: int, shards: Shards = WHOLE) -> None:
        self.subject, self.batch, self.shards = subject, batch, shards
        self._each = shards.share("A batch", batch)
        self._key = jax.random.key(0)
        self._rates: list[float] = []
        self._episodes = 0

        # Otherwise a trial would profit from the tracing that an earlier one did.
        jax.clear_caches()
        began = time.perf_counter()
        reset = jax.jit(shards.map(self._reset, COPIED, BY_WORLD)).lower(self._key, subject.params)
        obs, state = reset.out_info
        self._sizes = num_bytes(state) // batch, num_bytes(obs) // batch
        self._steps = max(1, min(SCAN_STEPS, shards.count * MAX_OUTPUT_BYTES // num_bytes(obs)))
        check = partial(
            check_fits, f"A batch of {batch:,}", setting="it", batch=batch, shards=shards
        )
        check(2 * num_bytes((obs, state)) // shards.count)
        layouts = (BY_WORLD, COPIED, COPIED), (BY_WORLD, COPIED, BY_STEP_AND_WORLD)
        run = jax.jit(shards.map(self._scan, *layouts), donate_argnums=0)
        scan = run.lower(state, self._key, subject.params)
        self._run, run_reset = scan.compile(), reset.compile()
        self._compile_seconds = time.perf_counter() - began
        check(max(map(program_bytes, (self._run, run_reset))))

        self._state = run_reset(self._key, subject.params)[1]
        self._call()

    def time_round(self, seconds: float = 0.3, most: float = MAX_SECONDS) -> None:
        """Time MIN_STEPS steps of each world, and at least `seconds`. The worlds carry on."""
        steps, elapsed = 0, 0.0
        while elapsed < seconds or (steps < MIN_STEPS and elapsed < most):
            spent, episodes = self._call()
            steps, elapsed = steps + self._steps, elapsed + spent
            self._episodes += episodes
        self._rates.append(steps * self.batch / elapsed)

    def result(self) -> Timing:
        rate = statistics.median(self._rates)
        label = self.subject.label
        return Timing(label, self.batch, rate, self._compile_seconds, *self._sizes, self._episodes)

    def _call(self) -> tuple[float, int]:
        began = time.perf_counter()
        result = jax.block_until_ready(self._run(self._state, self._key, self.subject.params))
        spent = time.perf_counter() - began
        self._state, self._key, (_, _, ended) = result
        return self.shards.largest(spent)[0], int(jnp.count_nonzero(ended))

    def _reset(self, key: Array, params: Any) -> tuple[Any, Any]:
        return jax.vmap(self.subject.reset, (0, None))(self.shards.keys(key, self._each), params)

    def _scan(self, state: Any, key: Array, params: Any) -> tuple[Any, Array, Any]:
        def draw(key: Array) -> Array:
            return self.subject.policy.act((), key, None, None)[1]

        def step(state: Any, inputs: tuple[Array, Array]) -> tuple[Any, Any]:
            key, actions = inputs
            step_all = jax.vmap(self.subject.step, (0, 0, 0, None))
            obs, state, reward, ended = step_all(
                self.shards.keys(key, self._each), state, actions, params
            )
            return state, (obs, reward, ended)

        key, action_key, step_key = random.split(key, 3)
        actions = jax.vmap(draw)(self.shards.keys(action_key, self._steps * self._each))
        actions = actions.reshape(self._steps, self._each, *actions.shape[1:])
        state, outputs = lax.scan(step, state, (random.keys(step_key, self._steps), actions))
        return state, key, outputs
