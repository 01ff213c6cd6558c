import random

import numpy as np
import pytest
from support import BOXOBAN, KEY, ROOT, needs_boxoban

import jaxsim
from jaxsim.envs.blocks import files, from_lurd
from jaxsim.envs.blocks import state as s

SMALL = "#####\n#@$.#\n#####\n"
RAGGED = "  ####\n###  #\n#+$* #\n#    #\n######\n"


@pytest.fixture
def read(tmp_path):
    def read(content, game=s.CLASSIC):
        path = tmp_path / "levels.sok"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return files.read(path, game)

    return read


def test_a_ragged_board_is_walled_in(read):
    assert read(RAGGED)[0].tiles.tolist() == [
        [6, 6, 6, 6, 6, 6],
        [6, 6, 6, 0, 0, 6],
        [6, 5, 2, 3, 0, 6],
        [6, 0, 0, 0, 0, 6],
        [6, 6, 6, 6, 6, 6],
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + RAGGED.replace("\n", "\r\n").encode(),
        RAGGED.replace("\n", "\r"),
        b"Author: Andr\xe9\n\n" + RAGGED.strip("\n").encode(),
        "".join(f"    {row}  \n" for row in RAGGED.splitlines()),
        RAGGED.translate(str.maketrans(" +$*", "_PbB")),
        "2-4#|3#2-#|#+$*-#|#4-#|2(3#)|",
        f"Set #2, by #me\n; ###\n:: #@#\n\n\n{RAGGED}Comment:\n#####\n#@ #\nComment-End:\n",
        f"{RAGGED}Comment:\n",
    ],
)
def test_a_level_as_people_save_it_reads_like_a_clean_one(read, content):
    (puzzle,) = read(content)
    np.testing.assert_array_equal(puzzle.tiles, read(RAGGED)[0].tiles)


@pytest.mark.parametrize(
    "content",
    [
        f"; A\n{SMALL}\n; B\n{RAGGED}",
        f"My set\n\nA\n\n{SMALL}\nB\nAuthor: me\n\n{RAGGED}",
        f"Title: My set\n\n{SMALL}Title: A\nAuthor: me\n\n{RAGGED}\nTITLE: B",
        f"Title: My set\n\nTitle: A\n{SMALL}\nTitle: B\n\n{RAGGED}",
        f"; A\n{SMALL}; B\n{RAGGED}",
    ],
)
def test_titles_come_before_or_after(read, content):
    assert [puzzle.title for puzzle in read(content)] == ["A", "B"]


def test_solutions_that_follow_a_board_solve_it(read):
    assert read(f"{SMALL}Solution: lR\n2l\n\nr\n")[0].solutions == ("lR2l", "r")
    env, params = jaxsim.make("Sokoban-v0", levels=ROOT / "examples" / "sokoban")
    assert env.num_levels == 3
    for index, puzzle in enumerate(env.puzzles):
        state = env.reset_to(KEY, index, params)[1]
        for action in from_lurd(puzzle.solutions[0]):
            _, state, _, _, _, info = env.step(KEY, state, action, params)
        assert info["success"]


def test_legal_oddities_are_read(read):
    decorated, solved = read("##  *\n#####\n#@$.#\n#####\n-\n### #*#\n\n####\n#@*#\n####\n")
    assert decorated.tiles.shape == (6, 7)
    assert s.level_of(solved.tiles, s.CLASSIC).left == 0


@pytest.mark.parametrize(
    ("board", "line", "cause"),
    [
        ("#####\n# $.#\n#####", 6, "one player, not 0"),
        ("#####\n#@$.#\n#@  #\n#####", 8, "one player, not 2"),
        ("#####\n#@  #\n#####", 6, "no boxes"),
        ("######\n#@$$.#\n######", 6, r"boxes \(2\) and goals \(1\)"),
        ("#####\n#@$.#\n## ##", 8, "walk off"),
        ("#####\n#@$.#\n#\t#\n#####", 8, "a tab"),
        ("#####\n#@$x#\n#####", 7, "'x' in column 4"),
        ("#######\n#@.#$ #\n#######", 7, "a box is out of"),
        ("101#|#@$.#|5#", 6, "limit of 100 cells"),
        ("9999999999#", 6, "limit of 20,000"),
    ],
)
def test_a_bad_level_is_refused_with_its_title_and_line(read, board, line, cause):
    with pytest.raises(jaxsim.LevelError, match=f"levels.sok: 'Bad one', line {line}: .*{cause}"):
        read(f"{SMALL}\n; Bad one\n{board}\n\n{SMALL}")


@pytest.mark.parametrize(
    ("content", "cause"), [("", "no board"), (SMALL.encode("utf-16"), "save it as UTF-8")]
)
def test_a_file_with_no_levels_is_refused(read, content, cause):
    with pytest.raises(jaxsim.LevelError, match=cause):
        read(content)


def test_a_damaged_collection_is_refused_or_loses_no_level(read):
    rng, whole, outcomes = random.Random(0), f"; A\n{RAGGED}\n; B\n{SMALL}\n; C\n{RAGGED}", set()
    for _ in range(500):
        at = rng.randrange(len(whole))
        try:
            outcomes.add(len(read(whole[:at] + rng.choice("#@$. x3(|\n;") + whole[at + 1 :])))
        except jaxsim.LevelError:
            outcomes.add("refused")
    assert outcomes == {3, "refused"}


@needs_boxoban
def test_boxoban_is_read_to_its_last_level():
    env, params = jaxsim.make("Sokoban-v0", levels=BOXOBAN)
    assert (env.num_levels, env.shape(), params.max_steps_in_episode) == (2000, (10, 10), 120)
    assert env.puzzles[-1].title == "999"
