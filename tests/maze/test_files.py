import json

import jax
import numpy as np
import pytest
from support import KEY, assert_same, map_data, write_map

import jaxsim

ROWS = ["S#T", "..."]
CLEAN = json.dumps(map_data(ROWS), indent=1)


def load(path, id="Maze-v0"):
    return jaxsim.make(id, levels=path)[1].levels


@pytest.mark.parametrize(
    ("changes", "place", "cause"),
    [
        ({"grid": [["floor"] * 3, ["floor"] * 2]}, "grid[1]", "ragged"),
        ({"grid": [["floor", 1, "floor"], ["floor"] * 3]}, "grid[0][1]", "string"),
        ({"grid": ["...", "..."]}, "grid[0]", "list"),
        ({"grid": None}, "grid", "missing"),
        ({"height": 3}, "grid", "2 rows, but height is 3"),
        ({"width": 102}, "width", "101"),
        ({"width": True}, "width", "number"),
        ({"type": "cave"}, "type", "'maze' or 'room'"),
        ({"type": "room"}, "type", "Room-v0"),
        ({"start": [1, 0]}, "start", "[1, 0] is on an obstacle"),
        ({"start": [-1, 0]}, "start", "outside the 3x2 map"),
        ({"start": [0.5, 0]}, "start[0]", "integer"),
        ({"target": [0, 2]}, "target", "outside"),
        ({"target": [1, 0]}, "target", "on an obstacle"),
        ({"target": None}, "target", "missing"),
        ({"teleport": "maybe"}, "teleport", "boolean"),
        ({"grid": [["floor", "obstacle", "floor"]] * 2}, "target", "unreachable"),
    ],
)
def test_a_bad_map_names_the_file_the_place_and_the_cause(tmp_path, changes, place, cause):
    paths = [
        write_map(tmp_path / "good.json", ROWS),
        write_map(tmp_path / "bad.json", ROWS, **changes),
    ]
    with pytest.raises(jaxsim.LevelError) as caught:
        load(paths)
    assert str(caught.value).startswith(f"{paths[1]}: {place}: ")
    assert cause in caught.value.cause
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1, column 1: malformed JSON"),
        (b'{\n "width": 3\n "height": 2}', "line 3, column 2: malformed JSON"),
        (b"[1, 2]", "one object"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"width": ' + b"9" * 5000 + b"}", "malformed JSON"),
        (b'{"width": 3, "Width": 4}', "given twice"),
        (b'{"width": NaN}', "width: Input should be a finite number"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        (b" " * 4_000_001, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_by_cause(tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(jaxsim.LevelError, match=message):
        load(tmp_path / "a.json")


def test_a_missing_file_and_an_empty_folder(tmp_path):
    with pytest.raises(jaxsim.LevelError, match=r"nothing\.json: cannot be read"):
        load(tmp_path / "nothing.json")
    with pytest.raises(jaxsim.LevelError, match=r"no \.json files"):
        load(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        "\r\n\r\n" + CLEAN.replace("\n", "\r\n") + "\r\n",
        CLEAN.upper(),
        CLEAN.replace('"obstacle"', '" Obstacle "').replace("floor", "grass"),
        json.dumps(map_data(ROWS, title="My map", width="3", height=2.0, start=None)),
        json.dumps(map_data(ROWS) | {"teleport": None}),
    ],
    ids=["bom", "crlf", "upper case", "other words", "title and defaults", "null"],
)
def test_a_map_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    (tmp_path / "saved.json").write_bytes(text.encode())
    assert_same(load(tmp_path / "saved.json"), load(write_map(tmp_path / "clean.json", ROWS)))


def test_a_damaged_map_is_read_or_refused_but_never_crashes(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(300):
        data = bytearray(json.dumps(map_data(ROWS)).encode())
        data[rng.integers(len(data))] = rng.choice(list(b'0123-.e"[]{},: \xff'))
        (tmp_path / "a.json").write_bytes(data)
        try:
            load(tmp_path / "a.json")
        except jaxsim.LevelError:
            refused += 1
    assert 100 < refused < 300


def test_wrapping_can_make_a_target_reachable(tmp_path):
    assert load(write_map(tmp_path / "a.json", ["S#T"], teleport=True)).wrap.all()
    plain = write_map(tmp_path / "b.json", ["S#T"])
    with pytest.raises(jaxsim.LevelError, match="except across the edges"):
        load(plain)
    assert jaxsim.make("Maze-v0", levels=plain, wrap=True)[1].levels.wrap.all()


def test_a_rooms_target_is_ignored(tmp_path):
    levels = load(write_map(tmp_path / "a.json", ["S#"], target=[70000, 0]), "Room-v0")
    assert levels.target.tolist() == [[-1, -1]]


def test_a_folder_is_read_in_name_order_and_padded(tmp_path):
    write_map(tmp_path / "b.JSON", ["S", "T"])
    write_map(tmp_path / "a.json", ["S.T"])
    write_map(tmp_path / "c.json", ["S..."])
    (tmp_path / "notes.txt").write_text("not a map")
    (tmp_path / "._a.json").write_bytes(b"\x00\x05")
    env, params = jaxsim.make("Maze-v0", levels=str(tmp_path))
    assert (env.num_levels, jaxsim.make("Room-v0", levels=tmp_path)[0].num_levels) == (2, 1)
    assert env.reset_to(KEY, 0, params)[0].tolist() == [[3, 0, 2], [1, 1, 1]]
    assert env.reset_to(KEY, 1, params)[0].tolist() == [[3, 1, 1], [2, 1, 1]]
    with pytest.raises(ValueError, match="from 0 to 1"):
        env.reset_to(KEY, 2, params)


def test_level_data_is_traced(tmp_path):
    env, params = jaxsim.make("Maze-v0", levels=write_map(tmp_path / "a.json", ["S.T"]))
    other = jaxsim.make("Maze-v0", levels=write_map(tmp_path / "b.json", ["T.S"]))[1]
    reset = jax.jit(env.reset).lower(KEY, params).compile()
    assert reset(KEY, other)[0].tolist() == [[2, 0, 3]]


def test_generated_levels_have_no_index():
    env, params = jaxsim.make("Maze-v0")
    assert env.num_levels is None
    with pytest.raises(ValueError, match="no stored levels"):
        env.reset_to(KEY, 0, params)
