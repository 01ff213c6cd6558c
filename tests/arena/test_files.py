import re

import jax
import numpy as np
import pytest
from arenas import DATA, EXAMPLES, agent, arena, item, needs_animalai_files, text, vector, write
from support import assert_same

import jaxsim
from jaxsim.envs.arena import files, generator, plans
from jaxsim.envs.arena.recipes import CATEGORIES, RECIPES
from jaxsim.envs.arena.settling import settle

CLEAN = text(arena(agent(yaw=45), item("Cardbox1", (5, 0, 6), (1, 2, 3)), pass_mark=-0.5))


def levels(path):
    return jaxsim.make("Arena-v0", levels=path)[1].levels


def things(tmp_path, *items):
    return settle(files.read(write(tmp_path / "a.yaml", arena(*items))).levels[0][0]).things


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.upper(),
        f"# A title\n\n---\n{CLEAN}\n\n",
        re.sub(r"!\w+", "", CLEAN),
        CLEAN.replace("[45]", "[045]").replace("-0.5", "-.5"),
        CLEAN.replace("Cardbox1", "LightBlock").replace(" t:", " timeLimit:").replace("_m", "M"),
        CLEAN.replace("name: Agent", "name: Agent, sizes: , skins: [pig]"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "clean.yaml").write_text(CLEAN)
    (tmp_path / "saved.YML").write_bytes(saved.encode())
    assert_same(levels(tmp_path / "saved.YML"), levels(tmp_path / "clean.yaml"))


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("- 1", "top level: should hold keys and values"),
        ("arenas: {}", "arenas: .*at least 1 item"),
        (text(arena(item("Wal"))), r"arenas\.0\.items\[0\]\.name: the object 'Wal' .* 'Wall'\?"),
        (text(arena(item("Wall", operations="[]"))), "the key 'operations' is not supported"),
        (text(arena("!GrantReward {}")), "line 6.*the tag !GrantReward is not supported"),
        (text(arena(item("SignBoard", symbolNames="[01/10]"))), "symbol '01/10' is not supported"),
        (text(arena(item("SpawnerButton", rewardNames="[GoodGoal]"))), "rewardWeights needs one"),
        (text(arena(item("Wall", (1, "high", 1)))), r"positions\[0\]\.y: .*'high'"),
        (text(arena(item("Wall", yaw="nan"))), r"rotations\[0\]"),
        (text(arena(t=-1)), r"arenas\.0\.t: "),
        (text(arena(blackouts="[5, 3]")), "blackouts: should increase"),
        (text(arena(mergeNextArena=True)), "no arena follows"),
        (text(arena(item("Wall", yaw="0," * 513))), "513 objects are over the limit of 512"),
        (CLEAN + "\n    t: 5", "t is given twice"),
        (CLEAN + "\n  00: {}", "two arenas have the id 0"),
        ("arenas: !!python/object/apply:os.getcwd []", "could not determine a constructor"),
        pytest.param(BOMB, "over the limit of 500,000 values", id="aliases"),
        ("arenas: &a {0: *a}", "over the limit of 500,000 values"),
        pytest.param("#" * 2_000_001, "over the limit of 2,000,000 bytes", id="large"),
    ],
)
def test_a_bad_file_is_refused_by_name_place_and_cause(tmp_path, content, message):
    (tmp_path / "bad.yaml").write_text(content)
    with pytest.raises(jaxsim.LevelError, match=rf"bad\.yaml: .*{message}"):
        levels(tmp_path / "bad.yaml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "v5"}, "Unknown preset"),
        ({"rays_per_side": -1}, "rays_per_side"),
        ({"ray_max_degrees": 181}, "ray_max_degrees"),
        ({"ray_classes": 7}, "ray_classes"),
        ({"categories": (1, 11)}, "A category"),
        ({"categories": 1, "levels": EXAMPLES}, "not both"),
        ({"obs": "pixels", "resolution": 513}, "from 4 to 512"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        jaxsim.make("Arena-v0", **options)


def test_the_longest_list_sets_the_count_and_the_rest_are_random(tmp_path):
    found = things(tmp_path, item("Wall", (5, 0, 5), (1, 1, 1), yaw="0, 90, -7"))
    assert [thing.fixed for thing in found] == [True, False, False, False]
    assert [(thing.kind.name, thing.item.yaw) for thing in found[2:]] == [
        ("Wall", -1),
        ("Agent", -1),
    ]


def test_a_fixed_object_gives_way_to_the_agent_the_fence_and_earlier_ones(tmp_path):
    places = (20, 0, 5), (10, 0, 10), (11, 0, 10), (12, 0, 10), (39.5, 0, 30), (10, 2, 10)
    walls = [item("Wall", at, (2, 2, 2)) for at in places]
    found = things(tmp_path, *walls, item("HotZone", (10, 0, 10), (9, 0, 9)), agent())
    assert [(thing.kind.name, thing.item.x) for thing in found] == [
        *(("Agent", 20), ("Wall", 10), ("Wall", 12), ("Wall", 10), ("HotZone", 10))
    ]


def test_a_raised_wall_falls_and_an_agent_on_the_edge_moves_in(tmp_path):
    own, wall = things(tmp_path, agent(0, 20), item("Wall", (9, 7, 9), (1, 1, 1)))
    assert (own.item[1:4], wall.item.y) == ((1, 0, 1), 0)


def test_arenas_are_levels_in_the_order_of_their_ids_unless_merged(tmp_path):
    body = text(arena(t=1), arena(t=2, mergeNextArena=True), arena(t=3)).replace(" 0:", " 9:")
    (tmp_path / "a.yaml").write_text(
        body.replace("items:", f"items: [!Item {{name: Agent, positions: [{vector(1, 0, 2)}]}}]")
    )
    assert levels(tmp_path / "a.yaml").stages.terms.budget.tolist() == [[10, 15], [5, 5]]


@needs_animalai_files
def test_animalais_other_files_load():
    assert len(levels(DATA / "other").number) >= 27


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.make.__name__)
def test_a_recipe_is_linear_in_its_numbers_and_its_fixed_objects_fit(recipe):
    shares = np.random.default_rng(0).random((8, generator.PICKS))
    made = [generator.follow(recipe, each) for each in (*shares, shares.mean(0))]
    for plan in made:
        assert len(settle(plan).things) == len(plan.things) <= 17
    for values in jax.tree.leaves(plans.pack([[plan] for plan in made]).stages):
        np.testing.assert_allclose(values[:-1].mean(0), values[-1], atol=1e-4)


def test_the_generator_draws_the_categories_asked_for_equally():
    assert {recipe.category for recipe in RECIPES} == set(range(1, len(CATEGORIES) + 1))
    numbers = jaxsim.make("Arena-v0", categories=(3, 9), pool=256)[1].levels.number
    assert set(numbers.tolist()) == {3, 9}
    assert np.mean(numbers == 3) == pytest.approx(0.5, abs=0.1)
