import gymnax
import pytest
from support import MAPS

import jaxsim


def test_an_unknown_id_suggests_the_nearest():
    with pytest.raises(ValueError, match="Did you mean 'Maze-large-v0'"):
        jaxsim.make("maze-larg")


def test_an_unknown_option_names_the_valid_ones():
    with pytest.raises(ValueError, match=r"'sise'.*Did you mean 'size'.*levels, pool, obs"):
        jaxsim.make("Maze-perfect-v0", sise=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"obs": "pixel"}, "Did you mean 'pixels'"),
        ({"size": 102}, "size must be a whole number from 2 to 101"),
        ({"size": (3, 4, 5)}, "pair"),
        ({"size": 7.5}, "whole number"),
        ({"wrap": "yes"}, "True or False"),
        ({"grayscale": True}, 'only with obs="pixels"'),
        ({"obs": "pixels", "resolution": 0}, "resolution must be"),
        ({"pool": 0}, "pool must be"),
        ({"pool": 2**31 - 1, "size": 101}, "GB"),
        ({"pool": 3, "levels": MAPS}, "not both"),
        ({"size": 3, "levels": MAPS}, "generated levels"),
        ({"levels": []}, "a file, a folder or a list"),
    ],
)
def test_a_bad_option_is_refused_by_cause(options, message):
    with pytest.raises(ValueError, match=message):
        jaxsim.make("Maze-v0", **options)


def test_robocodes_names_are_accepted():
    assert jaxsim.make("small_maze")[0].name == "Maze-small-v0"
    assert gymnax.make("large_maze", obs="position")[0].name == "Maze-large-v0"
    assert "small_maze" not in jaxsim.registered()


def test_an_id_cannot_be_taken_twice():
    with pytest.raises(ValueError, match="already registered"):
        jaxsim.register("Maze-v0", "some.module:Class")


def test_environments_with_other_options_or_levels_are_unequal():
    makes = [{}, {"obs": "position"}, {"levels": MAPS / "portal.json"}, {"levels": MAPS}]
    assert len({jaxsim.make("Maze-v0", **options)[0] for options in makes}) == len(makes)
    assert jaxsim.make("Maze-v0")[0] != jaxsim.make("Room-v0")[0]
