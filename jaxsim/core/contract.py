"""What every environment promises, as checks that can be run on one's own."""

import copy
from functools import cached_property
from typing import Any

import jax
import numpy as np

from jaxsim.core.policy import is_discrete, random_policy, unwrap
from jaxsim.core.trees import digest

WORLDS, STEPS, TIME_LIMIT = 12, 10, 3


def check_env(env: Any, params: Any = None) -> None:
    """Run every check of `Contract`. The first that fails raises an error that names it."""
    contract = Contract(env, params)
    for name in CHECKS:
        try:
            getattr(contract, name)()
        except Exception as error:
            raise AssertionError(f"{env.name} fails the check {name}: {error}") from error


class Contract:
    """The checks share one short game, of a few worlds and with a time limit of three steps."""

    def __init__(self, env: Any, params: Any = None) -> None:
        params = env.default_params if params is None else params
        self.env, self.params = env, params.replace(max_steps_in_episode=TIME_LIMIT)

    def inputs(self, new_key: Any = jax.random.key) -> tuple[Any, Any, Any]:
        """Keys to reset with (WORLDS,), and keys and actions to step with (STEPS, WORLDS)."""
        keys = jax.random.split(new_key(7), (STEPS + 1, WORLDS))
        policy = random_policy(self.env, self.params)
        draw = jax.vmap(jax.vmap(lambda key: policy.act((), key, None, None)[1]))
        return keys[0], keys[1:], draw(jax.random.split(new_key(8), (STEPS, WORLDS)))

    def play(self, new_key: Any = jax.random.key) -> list[Any]:
        """What reset returned, and what each step returned."""
        reset, step = jax.vmap(self.env.reset, (0, None)), jax.vmap(self.env.step, (0, 0, 0, None))
        return self._play(reset, step, *self.inputs(new_key))

    @cached_property
    def results(self) -> list[Any]:
        return self.play()

    def _play(self, reset: Any, step: Any, first_key: Any, keys: Any, actions: Any) -> list[Any]:
        results = [reset(first_key, self.params)]
        for key, action in zip(keys, actions, strict=True):
            results.append(step(key, results[-1][1], action, self.params))
        return jax.device_get(results)

    def _play_alone(self, world: int, steps: int = STEPS) -> list[Any]:
        first_keys, keys, actions = self.inputs()
        own = first_keys[world], keys[:steps, world], actions[:steps, world]
        return self._play(self.env.reset, self.env.step, *own)

    def reset_and_step_agree_in_type(self) -> None:
        def types(tree: Any) -> Any:
            return jax.tree.map(lambda x: (x.shape, x.dtype, x.weak_type), tree)

        key, action = jax.random.key(0), self.inputs()[2][0, 0]
        first = jax.eval_shape(self.env.reset, key, self.params)
        for path, leaf in jax.tree.leaves_with_path(first):
            name = jax.tree_util.keystr(path[1:]) or "the observation"
            assert not leaf.weak_type, f"{name} is weakly typed. Give it a dtype."
            assert not jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key), f"{name} is a key."
        for step in (self.env.step_env, self.env.step):
            obs, state, reward, *flags, info = jax.eval_shape(
                step, key, first[1], action, self.params
            )
            assert types((obs, state)) == types(first), f"{(obs, state)} is unlike {first}."
            assert types(reward) == ((), np.float32, False), "The reward must be one float32."
            for flag in (*flags, info["success"]):
                assert types(flag) == ((), bool, False), "Endings and success must be single bools."

    def equal_environments_share_compiled_code(self) -> None:
        twin = copy.deepcopy(self.env)
        assert (twin, hash(twin)) == (self.env, hash(self.env)), "Use @dataclass(unsafe_hash=True)."

    def a_repeat_gives_the_same_bits(self) -> None:
        assert digest(self.play()) == digest(self.results), "The same keys gave another game."

    def observations_lie_in_their_space(self) -> None:
        def check(space: Any, obs: np.ndarray) -> None:
            found, wanted = (obs.shape[1:], obs.dtype), (space.shape, space.dtype)
            assert found == wanted, f"An observation is {found}, and its space says {wanted}."
            low, high = (0, space.n - 1) if is_discrete(space) else (space.low, space.high)
            assert np.all((low <= obs) & (obs <= high)), "An observation is out of bounds."

        space = self.env.observation_space(self.params)
        finals = [step[5]["final_observation"] for step in self.results[1:]]
        for obs in [result[0] for result in self.results] + finals:
            jax.tree.map(check, getattr(space, "spaces", space), obs)

    def successive_episodes_differ(self) -> None:
        for world in range(WORLDS):
            first, *steps = _slot(self.results, world)
            starts = [first[1]] + [step[1] for step in steps if step[3] or step[4]]
            assert len(starts) > 3, "The time limit was not kept. Count steps in state.time."
            levels = {digest(unwrap(state)) for state in starts}
            assert len(levels) > 2 or self.env.num_levels, "Episodes start alike."

    def the_final_observation_is_that_of_a_step_without_reset(self) -> None:
        _, keys, actions = self.inputs()
        advance = jax.jit(jax.vmap(self.env.advance, (0, 0, 0, None)))
        for time, (before, after) in enumerate(zip(self.results, self.results[1:], strict=False)):
            obs, state, _, terminated, truncated, info = after
            bare = jax.device_get(advance(keys[time], before[1], actions[time], self.params)[0])
            going = ~(terminated | truncated)
            assert_close((info["final_observation"], _slot(obs, going)), (bare, _slot(bare, going)))
            assert not state.time[~going].any(), "A new episode's time must be 0."

    def batched_equals_single(self) -> None:
        for world in range(WORLDS):
            assert_close(self._play_alone(world), _slot(self.results, world))

    def jit_equals_eager(self) -> None:
        with jax.disable_jit():
            eager = self._play_alone(0, TIME_LIMIT)
        assert_close(eager, _slot(self.results[: len(eager)], 0))

    def one_trace_serves_every_step(self) -> None:
        traces = []

        @jax.jit
        def step(*arguments: Any) -> Any:
            traces.append(1)
            return self.env.step(*arguments)

        first_keys, keys, actions = self.inputs()
        state = self.env.reset(first_keys[0], self.params)[1]
        for time, (key, action) in enumerate(zip(keys[:, 0], actions[:, 0], strict=True)):
            params = self.params.replace(max_steps_in_episode=2 + time % 2)
            state = step(key, state, action, params)[1]
        assert len(traces) == 1, f"The step was traced {len(traces)} times."

    def x64_mode_changes_no_type(self) -> None:
        _, keys, actions = self.inputs()
        inputs = keys[0, 0], _slot(self.results[0][1], 0), actions[0, 0], self.params
        with jax.enable_x64():
            wide = jax.jit(self.env.step).lower(*inputs).out_info
        found, wanted = jax.tree.map(lambda x: x.dtype, (wide, self.results[1]))
        assert found == wanted, f"{found} is unlike {wanted}. Give each array a dtype."

    def x64_mode_changes_no_value(self) -> None:
        usual = self.results
        with jax.enable_x64():
            assert_close(self.play(), usual)

    def both_kinds_of_key_give_the_same_bits(self) -> None:
        assert digest(self.play(jax.random.PRNGKey)) == digest(self.results), "The games differ."

    def render_gives_a_picture(self) -> None:
        frame = jax.jit(self.env.render)(_slot(self.results[0][1], 0), self.params)
        found = frame.dtype, frame.ndim, frame.shape[-1]
        assert found == (np.uint8, 3, 3), "A picture is uint8 (height, width, 3)."
        assert frame.min() < frame.max(), "The picture is blank."

    def the_step_lowers_for_a_gpu_with_no_host_calls(self) -> None:
        _, keys, actions = self.inputs()
        step = jax.jit(jax.vmap(self.env.step, (0, 0, 0, None)))
        traced = step.trace(keys[0], self.results[0][1], actions[0], self.params)
        text = traced.lower(lowering_platforms=("cuda",)).as_text()
        assert "callback" not in text, "The step calls back to the host."
        assert "f64" not in text, "The step uses float64."


CHECKS = [x for x in vars(Contract) if x[0] != "_" and x not in ("inputs", "play", "results")]


def assert_close(one: Any, other: Any) -> None:
    """Integers agree to the bit. Floats may round differently in different programs."""

    def check(a: Any, b: Any) -> None:
        if np.issubdtype(np.asarray(a).dtype, np.floating):
            np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-4, strict=True)
        else:
            np.testing.assert_array_equal(a, b, strict=True)

    jax.tree.map(check, one, other)


def _slot(tree: Any, world: Any) -> Any:
    return jax.tree.map(lambda x: x[world], tree)
