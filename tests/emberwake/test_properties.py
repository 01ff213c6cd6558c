"""What holds in every game, checked over seeded random play."""

import jax
import jax.numpy as jnp
import marshes as m
import numpy as np
import pytest
from jax import lax
from marshes import ENV, PARAMS, place
from scipy import ndimage
from support import KEY, keys

import baselines
from jaxsim.core import random
from jaxsim.envs.emberwake import creatures, generator, rules
from jaxsim.envs.emberwake import state as s
from jaxsim.envs.emberwake.config import Rules

pytestmark = pytest.mark.xdist_group("emberwake-properties")
TICKS = 600
LEVELS = [1, 2, 4, 5, 7, 9, 12, 16, 25, 40, 60, 1_000_000]
EXTREME = m.tuned(
    skiff={"speed": 240, "radius": 12},
    gun={"speed": 720, "reload": 0.03, "heat": 1, "life": 300},
    wake={"interval": 0.03, "threshold": 0, "ring": 100, "life": 300},
    generator={"current": 120, "current_from": 1, "pace": 30, "budget": 1000},
    score={"beacon": 10_000, "level": 10_000, "speed": 10_000, "creature": 1000, "par": 300},
    flitter={"speed": 420, "turn": 1800, "drain": 50},
    skater={"speed": 600, "radius": 24},
    puffcap={"radius": 24, "splits": 8, "shrink": 1, "hurry": 60},
    coil={"speed": 480, "top_speed": 480},
    reedpipe={"reload": 0.03, "blast": 100},
    haar={"radius": 120, "speed": 600},
)


@jax.jit
def _play(params, levels):
    """States (TICKS + 1, worlds). Moves are held for a while, so the skiff gets about."""

    def world(key, level):
        def tick(state, key):
            move = random.below(random.fold_in(world_key, state.time // 16), 9)
            return ENV.step_env(key, state, 9 * move + random.below(key, 9), params)[1], state

        world_key, reset_key, play_key = random.split(key, 3)
        first = ENV.reset_env(reset_key, params.replace(level=level, lives=1000))[1]
        return lax.scan(tick, first, random.keys(play_key, TICKS + 1))[1]

    return jax.vmap(world, out_axes=1)(keys(len(levels)), levels)


@pytest.fixture(scope="module", params=[PARAMS, EXTREME], ids=["usual", "extreme"])
def states(request):
    return jax.device_get(_play(request.param, np.int32(LEVELS * 3)))


def test_nothing_leaves_the_field_or_enters_an_islet(states):
    kind, beads = states.creatures.kind, jax.vmap(jax.vmap(creatures.beads))(states)
    skiff = place(states.skiff)[:, :, None]
    things = [  # places, whether each exists, and whether it must keep off land
        (skiff, np.ones(skiff.shape[:3], bool), True),
        (place(states.creatures), kind > 0, (kind != s.REEDPIPE) & (kind != s.HAAR)),
        (place(beads), np.array(beads.life) > 0, True),
        (place(states.bolts), states.bolts.life > 0, True),
        (place(states.embers), states.embers.life > 0, True),
        (place(states.pods), states.pods.life > 0, False),
    ]
    islets = np.moveaxis(states.level.islets, 2, -1)[:, :, None].astype(np.float32)
    for places, exists, afloat in things:
        assert exists.any()
        assert ((places[exists] >= 0) & (places[exists] < (s.WIDTH, s.HEIGHT))).all()
        gaps = np.linalg.norm(np.float32(places[..., None, :]) - islets[..., :2], axis=-1)
        assert (gaps - islets[..., 2])[exists & afloat].min(
            initial=0
        ) > -1.5  # places round to pixels


def test_no_live_slot_is_overwritten(states):
    same_level = (np.diff(states.level.number, axis=0) == 0)[..., None]

    def leaps(things, alive):
        moves = np.linalg.norm(np.diff(place(things), axis=0), axis=-1)
        return moves[same_level & alive[:-1] & alive[1:]].max()

    kind = states.creatures.kind
    assert not (same_level & (kind[:-1] > 0) & (kind[1:] > 0) & (kind[1:] != kind[:-1])).any()
    assert (kind > 0).all(axis=-1).any()
    assert leaps(states.creatures, kind > 0) < 32
    assert leaps(states.bolts, states.bolts.life > 0) < 25
    assert leaps(states.embers, states.embers.life > 0) < 9
    assert leaps(states.pods, states.pods.life > 1) == 0


def test_counters_keep_in_range(states):
    assert (np.diff(states.score, axis=0) >= 0).all()
    assert 0 <= states.skiff.heat.min() <= states.skiff.heat.max() <= s.FULL_HEAT
    assert 0 <= m.heat(states.beacons).min() <= m.heat(states.beacons).max() <= 75
    assert min(states.bounty.min(), states.waiting.min(), states.stirring.min()) >= 0


def test_a_million_steps_of_stalling_overflow_nothing_and_earn_a_bounded_score():
    params = PARAMS.replace(godmode=True)
    kinds = dict.fromkeys(s.CAST, 4)
    first = m.scene(
        beacons=[[320, 240], [30, 30]],
        islets=[[200, 240, 40]],
        creatures=kinds,
        budget=50,
        pace=2.0,
    )

    @jax.jit
    def stall(state):
        def tick(time, carry):
            state, low, high = carry
            # It keeps lighting the near beacon and shooting, and never goes to the far one.
            move, aim = jnp.int16(1 + (time // 9) % 2 * 4), jnp.int16(time // 20 % 9)
            state = rules.tick(
                random.fold_in(KEY, time), state, move, aim, True, Rules(params.rules)
            )
            counters = state.score, state.clock, state.stirring, state.bounty, state.skiff.heat
            timers = state.creatures.timer, state.creatures.speed, state.creatures.heading
            seen = jnp.concatenate([jnp.array(counters), *timers])
            return state, jnp.minimum(low, seen), jnp.maximum(high, seen)

        zeros = jnp.zeros(5 + 3 * s.CREATURES, jnp.int32)
        return lax.fori_loop(0, 1_000_000, tick, (state, zeros, zeros))

    last, low, high = stall(first)
    assert (last.time, last.level.number, last.clock) == (1_000_000, 1, 30_000)
    assert last.score == 50 + 3 * 50  # one beacon, and the budget
    assert low[:5].min() == 0 and low.min() == -30 and high[5:].max() == 1023


def test_the_score_and_the_level_stop_at_their_limit():
    state = m.scene(heat=60, beacons=[[320, 240]])
    state.score[...], state.level.number[...] = rules.MAX_COUNT - 60, rules.MAX_COUNT
    state = m.run(state, 50)
    assert (state.score, state.level.number, state.finished) == (rules.MAX_COUNT,) * 2 + (1,)


@pytest.fixture(scope="module")
def levels():
    numbers = np.int32(np.arange(600) % 30 + 1)
    generate = jax.vmap(lambda key, number: generator.generate(key, number, Rules(PARAMS.rules)))
    return jax.device_get(jax.jit(generate)(keys(600), numbers))


def test_every_generated_level_has_a_clear_start_and_open_water_to_each_beacon(levels):
    y, x = np.ogrid[: s.HEIGHT : 2, : s.WIDTH : 2]
    for start, beacons, islets in zip(levels.start, levels.beacons, levels.islets, strict=True):
        water = (x > 16) & (x < s.WIDTH - 16) & (y > 16) & (y < s.HEIGHT - 16)
        for islet_x, islet_y, radius in islets.T.tolist():
            water &= (x - islet_x) ** 2 + (y - islet_y) ** 2 > (radius + 16) ** 2
        pools = ndimage.label(water)[0]
        beacons = beacons[:, beacons[0] != s.NOWHERE] // 2
        assert {pools[start[1] // 2, start[0] // 2]} == set(pools[beacons[1], beacons[0]]) != {0}


def test_levels_bring_one_new_kind_each_and_grow(levels):
    first = m.at(levels, slice(30))
    assert (first.opening[:7] > 0).tolist() == np.tri(7, dtype=bool).tolist()
    assert (first.beacons[:, 0] > 0).sum(axis=1)[[0, 3, 6, 9, 29]].tolist() == [2, 3, 4, 5, 5]
    assert (first.islets[:, 2] > 0).sum(axis=1)[[0, 2, 8, 29]].tolist() == [0, 1, 6, 6]
    assert first.budget[:3].tolist() == [6, 10, 14] and first.pace[:2].tolist() == [40, 48]
    currents = [(row[:2].any(), row[2] != 0) for row in first.current[:5]]
    assert currents == [(0, 0), (0, 0), (1, 0), (0, 1), (0, 0)]


def test_the_scripted_player_wins_levels_and_random_play_does_not():
    env, params = m.jaxsim.make("Emberwake-v0", reward="sparse")
    scripted, aimless = (
        baselines.evaluate(env, params, make(env, params), KEY, num_episodes=16).rewards
        for make in (baselines.solver, baselines.random_policy)
    )
    assert np.median(scripted) >= 8 and np.median(aimless) == 0
