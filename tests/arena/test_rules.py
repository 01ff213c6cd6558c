"""Hand-worked scenes. They all play in one batch, so that one program serves every test."""

from itertools import pairwise

import jax
import numpy as np
import pytest
from arena_scenes import RANDOM, REPEATED, SCENES
from arenas import write
from jax import lax
from support import keys

import jaxsim
from jaxsim.envs.arena import rays
from jaxsim.envs.arena.kinds import Label
from jaxsim.envs.arena.shapes import SOLID
from jaxsim.geometry import spatial

pytestmark = pytest.mark.xdist_group("arena rules")

STEPS, WILD_WORLDS = 420, 12


@pytest.fixture(scope="module")
def plays(tmp_path_factory):
    """By scene: the state, observation, reward, ending and success of each world and step."""
    folder = tmp_path_factory.mktemp("scenes")
    files = [write(folder / f"{i}.yaml", *scene[1:]) for i, scene in enumerate(SCENES.values())]
    env, params = jaxsim.make("Arena-v0", levels=files)
    assert env.buckets
    levels = np.repeat(range(len(SCENES)), [WILD_WORLDS if x in REPEATED else 1 for x in SCENES])
    held = np.array([scene[0] for scene in SCENES.values()])[levels, None]
    # Long runs forwards reach top speed.
    wild = np.random.default_rng(0).choice([3, 3, 3, 4, 5, 6, 1], (len(levels), STEPS // 20))
    actions = np.where(held == RANDOM, np.repeat(wild, 20, axis=1), held)

    def play(key, level, actions):
        def step(state, inputs):
            obs, state, reward, ended, info = env.step_env(inputs[0], state, inputs[1], params)
            return state, (state, obs, reward, ended, info["success"])

        return lax.scan(step, env.reset_to(key, level, params)[1], (keys(STEPS), actions))[1]

    results = jax.device_get(jax.jit(jax.vmap(play))(keys(len(levels)), levels, actions))
    return {
        name: jax.tree.map(lambda x, i=i: x[levels == i], results) for i, name in enumerate(SCENES)
    }


class Play:
    """One world. Each array has the step as its first axis, or its last in a table."""

    def __init__(self, results, world=0):
        state, self.obs, self.rewards, ended, success = jax.tree.map(lambda x: x[world], results)
        tables = ("slab_table", "ball_table", "block_table")
        self.state = state.replace(**{x: np.moveaxis(getattr(state, x), 0, -1) for x in tables})
        self.steps = int(ended.argmax()) + 1 if ended.any() else None
        self.total, self.passed = self.rewards.sum(dtype=float), bool(success[-1])
        self.agent, self.balls, self.blocks = state.agent, self.state.balls, self.state.blocks


@pytest.fixture
def play(plays):
    return lambda name: Play(plays[name])


def near(value, tolerance=1e-3):
    return pytest.approx(value, abs=tolerance)


def test_an_idle_episode_lasts_five_ticks_for_each_unit_of_time(play):
    idle = play("idle")
    assert (idle.steps, idle.total, idle.passed) == (417, near(-1, 1e-5), False)
    assert idle.rewards[416] == near(-2 / 1250, 1e-7)  # it ends in mid-step
    assert idle.obs[99, -7:] == near([76, 0, 0, 0, 20, 0.49, 5])
    assert (play("endless").steps, play("endless").total) == (None, 0)


def test_speeds_follow_unitys_recorded_trace(play):
    speed = play("dash").agent.velocity.z
    assert speed[:3] == near([0, 2.2927, 4.5591], 2e-4)  # ticks 3, 6 and 9
    for before, after in pairwise(speed[3:20]):
        for _ in range(3):
            before = 0.968 * (before + 1 - 0.11772)
        assert after == near(before)
    assert play("dash").agent.at.z[-1] == near(39.5)


def test_turns_and_the_agents_own_frame(play):
    assert play("right").agent.yaw[:3].tolist() == [0, 6, 12]
    backing = play("back left")
    assert backing.agent.yaw[1] == 354
    right, _, forward = backing.obs[8, -6:-3]
    assert forward < -5
    assert right < -1  # it skids to the outside of the turn


def test_an_action_out_of_range_does_nothing(play):
    np.testing.assert_array_equal(play("bad action").obs, play("idle").obs)


def test_a_frozen_agent_neither_moves_nor_pays(play):
    frozen = play("frozen")
    assert (frozen.agent.at.z[19], frozen.rewards[:20].any(), frozen.obs[19, -7]) == (5, False, 100)
    assert frozen.agent.at.z[20] > 5
    assert frozen.rewards[20] == near(-3 / 1250, 1e-7)


def test_rays_are_swept_spheres_in_the_reference_order(play):
    cast = play("sight").obs[5, :-7]
    label, distance = rays.read(cast, 5)
    assert label.tolist() == [Label.GOOD, Label.ARENA, Label.ARENA, Label.IMMOVABLE, Label.ARENA]
    assert cast[:14] == near([0, 0, 0, 1, *[0] * 9, 0.0200025], 1e-6)
    slant = np.sin(np.radians(60))
    assert distance[1:] == near([19.5 / slant, 19.5 / slant, 9.0005 / slant, 19.5 / slant])
    assert play("idle").obs[5, 13] == near(34.5 / 200, 1e-6)


def test_a_zone_hides_what_is_beyond_it(play):
    label, distance = rays.read(play("hidden").obs[5, :-7], 5)
    # The sphere meets the zone's top edge, 0.39 below its centre.
    assert (label[0], distance[0]) == (Label.HOT_ZONE, near(4.001 - (0.25 - 0.39025**2) ** 0.5))


@pytest.mark.parametrize(
    ("scene", "worth", "passed"),
    [
        ("green", 1.998, True),
        ("not enough", 1.998, False),
        ("red", -0.4995, False),
        ("decoy", 0, False),
        ("last yellow", 0.999, True),
        ("death", -1, False),
    ],
)
def test_what_ends_an_episode(play, scene, worth, passed):
    played = play(scene)
    ticks = (worth - played.total) * 1250
    assert played.steps < 12
    assert (ticks, -(-round(ticks) // 3), played.passed) == (
        near(round(ticks), 0.01),
        played.steps,
        passed,
    )


def test_eating_restores_health_up_to_the_cap(play):
    yellow = play("yellow")
    eaten = yellow.rewards.argmax()
    assert yellow.rewards[eaten] == near(0.999 - 3 / 1250, 1e-6)
    assert 99.8 < yellow.obs[eaten, -7] <= 100
    assert yellow.steps is None


def test_a_hot_zone_costs_ten_times_more_on_top(play):
    assert play("hot").rewards[5] == near(-3 * 11 / 1250, 1e-7)


def test_walls_stop_the_agent_at_top_speed(play):
    thin = play("thin wall").agent
    assert thin.velocity.z.max() > 25
    assert thin.at.z.max() == near(37.45)
    # The gap is as wide as the agent where the walls' middles are 0.555 from the centre line.
    assert play("wedge").agent.at.z.max() == near(30 + 0.445 / np.tan(np.radians(8)), 0.3)


def test_a_ramp_leads_up_from_its_low_edge_only(play):
    assert [place[-1] for place in play("ramp").agent.at] == near([20, 2.488, 39.5])
    assert play("ramp's back").agent.at.z.max() == near(5.503)


def test_the_smallest_tunnel_lets_the_agent_through_along_its_axis(play):
    assert play("tunnel").agent.at.z[-1] == near(39.5)
    assert play("tunnel's side").agent.at.z.max() < 8


def test_a_launched_ball_slows_to_what_its_spin_allows(play):
    speed = play("launch").balls.velocity.x[0]
    assert speed[0] > 9.5
    assert speed[30] == near(7 * 0.4995, 0.1)


def test_a_ball_knocks_another_on(play):
    first, second = play("knock").balls.at.z[:2]
    assert second[0] == 14
    assert second[30] > 16
    assert (second - first).min() > 0.95


def test_a_fast_ball_lands_on_a_thin_slab_and_sleeps(play):
    dropped = play("drop")
    assert dropped.balls.at.y[0, 25] == near(20.26 - 9.81 * 1.56 * 1.58 / 2, 0.01)
    assert dropped.balls.at.y[0, -1] == near(0.0899 + 0.24975)
    assert dropped.state.ball_room[-1, 0] >= 0


def test_a_plank_on_uneven_posts_slopes_and_a_ball_rolls_down_it(play):
    plank = play("plank")
    assert np.abs(plank.state.slabs.shape.top_slope[2, 0]) == near(0.2, 0.01)
    assert plank.balls.at.x[0, -1] > 22
    assert plank.balls.at.y[0, -1] == near(0.4895)


def test_a_light_block_is_quicker_to_push(play):
    light, heavy = (play(name).blocks for name in ("push", "push heavy"))
    assert 11 < heavy.z[0, 25] < light.z[0, 25] - 1
    assert (light.z[0, -1], light.x[0, -1], light.angle[0, -1]) == near((39, 20, 0), 0.02)


def test_a_block_turns_when_pushed_at_one_end_and_then_stops(play):
    pushed = play("push an end")
    assert pushed.blocks.angle[0, 20] > 0.3
    assert not pushed.state.blocks_moving[-1]


def test_a_thin_wall_stops_a_fast_block(play):
    pushed = play("push to a wall")
    assert pushed.blocks.vz[0].max() > 15
    assert (pushed.blocks.z[0, -1], pushed.agent.at.z[-1]) == near((35.7, 34.95), 0.03)


def test_blocks_fall_off_edges_and_onto_each_other(play):
    assert play("push off").blocks.y[0, [3, -1]] == near([1.988, -0.01])
    assert play("overhang").blocks.y[0, -1] == near(-0.01)
    assert play("stack").blocks.y[:3, -1] == near([-0.01, 0.989, 1.988])


def test_a_block_pushes_a_ball(play):
    pushed = play("push a ball")
    assert pushed.balls.at.z[0].max() == near(39.5, 0.01)


def test_hooks_have_their_bars_and_a_built_in_quarter_turn(play):
    shape = play("hooks").state.slabs.shape
    expected = [(20, 10), (25.5, 9.4), (14.5, 9.4), (20, 20), (14.5, 19.4), (20, 30), (14.5, 30.6)]
    np.testing.assert_allclose(
        np.transpose([shape.x[:7, -1], shape.z[:7, -1]]), expected, atol=0.01
    )


def test_a_hollow_box_catches_a_ball(play):
    assert play("hollow").balls.at.y[0, -1] == near(-0.01 + 0.044 + 0.3996)


def test_food_changes_on_its_schedule(play):
    decay = play("decay")
    assert decay.state.food.worth[[9, 19, -1], 0] == near([3, 2.7, 1])
    assert set(decay.balls.radius[0]) == {1.5}
    assert play("ripen").state.food.worth[[49, 149, -1], 0] == near([0.5, 2, 2.5])
    for name, last in (("shrink", 1), ("grow", 4)):
        played = play(name)
        sizes = played.state.food.worth[-1, 0], 2 * played.balls.radius[0, -1]
        assert (*sizes, played.balls.at.y[0, -1]) == near((last, last, last / 2 - 0.01))
    assert play("cramped").state.food.worth[-1, 0] == near(1.5, 0.03)


def test_a_trees_fruit_ripens_and_then_drops(play):
    tree = play("tree")
    assert tree.state.food.present.sum(1)[[0, 65, 67, 134, -1]].tolist() == [1, 1, 2, 3, 3]
    assert tree.state.food.worth[[49, 101], 0] == near([0.6, 1], 0.01)
    assert tree.balls.at.y[0, [98, 130]] == near([3.536, 0.49])


def test_a_dispenser_holds_its_food_until_the_door_opens(play):
    played = play("dispenser")
    assert played.balls.at.z[0, :166].max() < 10.3
    assert played.state.food.present[-1].sum() == 2
    assert played.balls.at.z[:2, -1].min() > 11


def test_a_press_of_the_button_gives_one_ball_later(play):
    played = play("button")
    touch, food = (played.agent.at.z > 8.83).argmax(), played.state.food
    assert food.present.any(1).argmax() - touch == near(1.1 / 0.06, 1)
    assert food.label[-1][food.present[-1]].tolist() == [Label.GOOD_MULTI]
    assert [place[0, -1] for place in played.balls.at] == near([5, 0.49, 30])


@pytest.mark.parametrize("scene", ["blackouts", "blinks"])
def test_lights_change_at_five_ticks_a_unit(plays, scene):
    states = jax.tree.map(lambda x: x[0, 3:28:5], plays[scene][0])
    expected = [True, False, True, False, scene == "blinks"]
    assert jax.vmap(lambda state: state.lit)(states).tolist() == expected


def test_passing_a_merged_arena_leads_to_the_next_in_the_same_episode(play):
    merged = play("merged")
    assert (merged.total, merged.passed, merged.agent.at.x[-1]) == (near(2.997, 0.06), True, 10)
    assert (play("not merged").total, play("not merged").passed) == (near(0.999, 0.03), False)


def first_states(plays, name):
    return [jax.tree.map(lambda x, i=i: x[i, 0], plays[name][0]) for i in range(WILD_WORLDS)]


def test_random_objects_find_room_and_never_displace_fixed_ones(plays):
    for state in first_states(plays, "crowd"):
        shape = spatial.Prism(*state.slab_table[:10, state.slabs.traits > 0])
        assert (shape.x[0], shape.z[0]) == (20, 20)
        assert 2 < len(shape.x) < 21
        depth = spatial.beside(shape, spatial.Prism(*np.array(shape)[..., None]).plan)[0]
        assert np.all((depth < 1e-3) | np.eye(len(depth), dtype=bool))
        assert spatial.squared_distance(shape, state.agent.at).min() > 0.47**2


def test_seeds_and_listed_starts(plays):
    assert len({state.balls.at.x[0] for state in first_states(plays, "seeded")}) == 1
    assert {state.agent.at.x for state in first_states(plays, "two starts")} == {5, 9}


@pytest.mark.parametrize("scene", ["pen", "jumble"])
def test_wild_play_stays_finite_and_out_of_the_walls(plays, scene):
    state = plays[scene][0]
    assert all(np.isfinite(x).all() for x in jax.tree.leaves(state))
    for world in range(WILD_WORLDS):
        played = Play(plays[scene], world)
        slabs, at = played.state.slabs, played.agent.at
        fixed = (slabs.traits & SOLID > 0) & (slabs.block < 0)
        assert spatial.squared_distance(slabs.shape, at)[fixed].min() > 0.46**2
        if scene == "pen":
            assert np.all((abs(at.x - 20) < 5.4) & (abs(at.z - 20) < 17.5))
            assert np.all(
                (abs(played.blocks.x[0] - 20) < 5) & (abs(played.blocks.z[0] - 20) < 17.2)
            )
