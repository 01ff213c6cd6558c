import gymnax
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats
from support import KEY, ROOT, assert_same, keys
from toy_tasks import Aim, Recall, Spot, TwoRooms

import baselines
import jaxsim
from baselines import ppo
from baselines.ppo import training
from baselines.ppo.collect import advantages
from baselines.ppo.distributions import Categorical, Gaussian
from baselines.ppo.update import minibatches
from jaxsim.core.contract import assert_close
from jaxsim.wrappers import FrameStack

SMALL = ppo.Config(
    total_steps=30_000,
    num_envs=32,
    num_steps=8,
    num_minibatches=2,
    hidden=(16,),
    learning_rate=0.01,
    normalize_obs=False,
    normalize_reward=False,
)


def train(env, config, key=KEY):
    return ppo.train(env, env.default_params, config, key)


def score(env, policy):
    return baselines.evaluate(env, env.default_params, policy, keys(1, 99)[0], num_episodes=500)


def test_advantages_on_a_hand_worked_rollout():
    # Step 1 runs out of time in a state worth 8, step 2 terminates, and step 3 is cut by the batch.
    reward, values = jnp.array([1.0, 2, 3, 4]), jnp.array([10.0, 20, 30, 40, 50])
    ended, final_value = jnp.array([False, True, True, False]), jnp.array([0.0, 8, 0, 0])
    result = advantages(reward, values, ended, final_value, 0.5, 0.5)
    assert result.tolist() == [(1 + 10 - 10) + 0.25 * -14, 2 + 4 - 20, 3 - 30, 4 + 25 - 40]


@pytest.mark.parametrize(
    ("env", "values"),
    [
        (TwoRooms(limit=3), [1, 2]),
        (TwoRooms(lasts=2), [0.5, 1]),
        (TwoRooms(limit=2, lasts=2), [0.5, 1]),
    ],
    ids=["truncation bootstraps", "termination does not", "termination wins"],
)
def test_the_critic_learns_the_true_values(env, values):
    policy, _ = train(env, SMALL.replace(gamma=0.5))
    np.testing.assert_allclose(jax.vmap(policy.value)(jnp.eye(2)), values, atol=0.02)


def test_a_recurrent_critic_bootstraps_on_truncation_too():
    policy, _ = train(TwoRooms(limit=3), SMALL.replace(gamma=0.5, recurrent=True))
    # It never trains on the memory it bootstraps from, so it is rougher. No bootstrap gives 0.75.
    assert policy.value(jnp.array([1.0, 0])) == pytest.approx(1, abs=0.15)


def test_only_a_recurrent_network_can_recall():
    env = Recall()
    assert score(env, train(env, SMALL.replace(recurrent=True))[0]).solve_rate > 0.97
    assert score(env, train(env, SMALL)[0]).solve_rate < 0.6


def test_continuous_actions_find_their_targets_within_bounds():
    policy, _ = train(Aim(), SMALL)
    act = jax.vmap(
        lambda policy, key, obs: policy.act(jnp.zeros((1, 0)), key, obs, None)[1], (None, 0, 0)
    )
    best = act(policy.replace(greedy=True), keys(2), jnp.eye(2))
    np.testing.assert_allclose(
        (best - np.array([[12, -0.5], [18, 0.5]])) / np.array([5, 1]), 0, atol=0.08
    )
    wild = act(policy, keys(2), 100 * jnp.eye(2))
    assert np.all((wild >= np.array([10, -1])) & (wild <= np.array([20, 1])))


def test_a_cnn_learns_from_stacked_pictures():
    env = FrameStack(Spot(), 2)
    policy, _ = train(env, SMALL.replace(total_steps=3000, num_envs=16, learning_rate=0.002))
    assert policy.spec.encoder == "cnn"
    assert score(env, policy).solve_rate > 0.95


def test_the_maze_preset_learns_short_routes_on_unseen_mazes():
    env, _ = jaxsim.make("Maze-large-v0")
    config = ppo.preset(env).replace(total_steps=200_000, num_envs=128, num_steps=16)
    policy, curve = train(env, config)
    result = score(env, policy)
    assert result.solve_rate > 0.95
    assert result.mean_steps < 40  # random play takes over 300
    assert curve.steps[-1] == 98 * 2048


def test_cartpole_is_learned():
    env, _ = gymnax.make("CartPole-v1")
    config = ppo.Config(total_steps=500_000, normalize_obs=False)
    assert score(env, train(env, config)[0]).mean_reward > 475


def test_seeds_and_hyperparameters_can_be_mapped_over():
    env = Recall()

    def run(rate, key):
        return train(env, SMALL.replace(learning_rate=rate, recurrent=True), key)[1].mean_reward

    rewards = jax.vmap(jax.vmap(run, (None, 0)), (0, None))(jnp.array([0, 0.01]), keys(2))
    assert np.all(rewards[0, :, -1] < 0.75)
    assert np.all(rewards[1, :, -1] > 0.95)
    assert np.any(rewards[1, 0] != rewards[1, 1])


def test_fit_shows_progress_and_learns_what_train_does(capsys):
    env, config = TwoRooms(limit=3), SMALL.replace(total_steps=2000)
    watched = ppo.fit(env, env.default_params, config, KEY)
    assert "100%" in capsys.readouterr().err
    assert_same(train(env, config), train(env, config))
    assert_close(watched, train(env, config))
    assert watched[1].mean_reward.tolist() == [2] * 8
    assert watched[1].episodes.sum() == 32 * (8 * 8 // 3)


def test_memory_does_not_grow_with_the_run():
    def memory(total_steps):
        run = jax.jit(lambda key: train(Recall(), SMALL.replace(total_steps=total_steps), key))
        usage = run.lower(KEY).compile().memory_analysis()
        return usage.temp_size_in_bytes + usage.output_size_in_bytes

    assert memory(10**11) <= 1.01 * memory(10**5)


def test_x64_mode_keeps_training_in_float32():
    with jax.enable_x64():
        for env in (Aim(), jaxsim.make("Maze-small-v0")[0]):
            config = ppo.preset(env).replace(recurrent=True)
            result = jax.eval_shape(lambda env=env, config=config: train(env, config))
            assert {leaf.dtype.name for leaf in jax.tree.leaves(result)} == {"float32"}


@pytest.mark.parametrize("recurrent", [False, True])
def test_an_epoch_uses_each_sample_once(recurrent):
    plan = np.asarray(minibatches(SMALL.replace(recurrent=recurrent), KEY))
    for time in range(SMALL.num_steps):
        assert sorted(plan[:, time].ravel()) == list(range(SMALL.num_envs))
    assert (plan == plan[:, :1]).all() == recurrent


def test_distributions_agree_with_scipy():
    chances = np.array([0.1, 0.6, 0.3])
    choice = Categorical(jnp.log(chances) + 3)
    counts = np.bincount(jax.vmap(choice.sample)(keys(20_000)))
    assert stats.chisquare(counts, chances * 20_000).pvalue > 1e-3
    assert choice.log_prob(jnp.int32(2)) == pytest.approx(np.log(0.3), rel=1e-5)
    assert choice.entropy() == pytest.approx(stats.entropy(chances), rel=1e-5)

    normal, reference = Gaussian(jnp.array([1.0]), jnp.log(jnp.array([2.0]))), stats.norm(1, 2)
    assert stats.kstest(jax.vmap(normal.sample)(keys(20_000))[:, 0], reference.cdf).pvalue > 1e-3
    assert normal.log_prob(jnp.array([0.0])) == pytest.approx(reference.logpdf(0), rel=1e-5)
    assert normal.entropy() == pytest.approx(reference.entropy(), rel=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"num_minibatches": 5}, "must divide num_envs"),
        ({"gamma": 1.5}, "gamma must be"),
        ({"learning_rate": "fast"}, "learning_rate must be"),
        ({"network": "cnn"}, "needs a grid or a picture"),
        ({"network": "mpl"}, "Did you mean 'mlp'"),
        ({"num_envs": 2**22, "num_steps": 2**22}, "GB"),
    ],
)
def test_a_bad_setting_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        train(Recall(), SMALL.replace(**changes))


def test_a_saved_policy_loads_whole_and_a_damaged_one_is_refused(tmp_path):
    env, path = Aim(), tmp_path / "policy.npz"
    config = SMALL.replace(recurrent=True, normalize_obs=True)
    policy = training.start(env, env.default_params, config, KEY).policy.replace(greedy=True)
    ppo.save(path, policy)
    assert_same(ppo.load(path), policy)

    whole = path.read_bytes()
    with pytest.raises(ValueError, match="batch of policies"):
        ppo.save(path, jax.tree.map(lambda x: x[None], policy))
    assert path.read_bytes() == whole

    middle = whole.index(np.asarray(jax.tree.leaves(policy.weights)[1]).tobytes())
    for damaged in (b"", b"text", whole[:-99], whole[:middle] + b"oops" + whole[middle + 4 :]):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"policy\.npz: not a policy file, or a damaged one"):
            ppo.load(path)
    np.savez(path, header='{"format": "jaxsim-ppo-policy", "version": 2}')
    with pytest.raises(ValueError, match="newer jaxsim"):
        ppo.load(path)


def test_a_policy_file_of_version_1_still_plays():
    result = score(jaxsim.make("Maze-large-v0")[0], ppo.load(ROOT / "tests/data/policy-v1.npz"))
    assert result.solve_rate > 0.95
    assert result.mean_steps < 40


def test_ppo_learns_to_follow_a_mission_and_its_policy_is_saved(tmp_path):
    env, params = jaxsim.make("BabyAI-GoToLocalS5N2-v0")
    params = params.replace(max_steps_in_episode=6)  # too few to try both objects
    config = ppo.preset(env).replace(total_steps=150_000, num_envs=64, num_steps=16)
    ppo.save(tmp_path / "policy.npz", ppo.train(env, params, config, KEY)[0])
    policy = ppo.load(tmp_path / "policy.npz")
    assert baselines.evaluate(env, params, policy, KEY, num_episodes=500).solve_rate > 0.85
