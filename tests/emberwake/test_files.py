import jax
import marshes as m
import numpy as np
import pytest
from support import KEY, ROOT, assert_same

import jaxsim
from jaxsim.envs.emberwake.config import PRESETS

pytestmark = pytest.mark.xdist_group("emberwake")
EXAMPLE = ROOT / "examples" / "emberwake" / "causeway.yaml"
LEVEL = "levels:\n- start: [50, 50]\n  beacons: [[500, 400]]\n"


@pytest.fixture
def load(tmp_path):
    def load(text, option="config_path", **options):
        path = tmp_path / "marsh.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return jaxsim.make("Emberwake-v0", **{option: path}, **options)

    return load


def test_a_file_changes_only_what_it_names(load):
    env, params = load("skiff: {speed: 60}\neffects: {pulse: true}", preset="training")
    assert env.config.effects == PRESETS["training"].effects.model_copy(update={"pulse": True})
    assert env.config.gun == PRESETS["training"].gun
    assert m.place(m.run(m.scene(), 30, m.RIGHT, params=params).skiff).tolist() == [380, 240]
    assert env != jaxsim.make("Emberwake-v0", preset="training")[0]


def test_the_manual_lists_every_default(load):
    page = (ROOT / "docs" / "emberwake-config.md").read_text(encoding="utf-8")
    listed = load(page.split("```yaml\n")[1].split("```")[0])[0].config
    assert listed.model_dump(exclude_unset=True) == PRESETS["arcade"].model_dump()


def test_explicit_levels_come_first_and_generated_ones_follow():
    params = jaxsim.make("Emberwake-v0", config_path=EXAMPLE)[1]
    levels = [m.ENV.reset(KEY, params.replace(level=number))[1].level for number in (1, 2, 3)]
    assert [level.start.tolist() for level in levels[:2]] == [[80, 240], [320, 420]]
    assert levels[1].opening.tolist() == [8, 0, 3, 0, 0, 2, 1]
    assert levels[1].current.tolist() == [0, 0, 13]
    assert_same(levels[2], m.ENV.reset(KEY, m.PARAMS.replace(level=3))[1].level)
    won = m.scene().replace(won=np.True_)
    assert_same(m.run(won, params=params).level, jax.device_get(levels[1]))


def test_levels_are_places_to_start(load):
    env, params = load(LEVEL + "- {start: [90, 90], beacons: [[300, 300]]}", "levels")
    assert env.num_levels == 2
    assert env.reset_to(KEY, 1, params)[1].level.start.tolist() == [90, 90]
    with pytest.raises(jaxsim.LevelError, match="flitter: rules need config_path"):
        jaxsim.make("Emberwake-v0", levels=EXAMPLE)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.upper(),
        lambda text: "# My marsh\n\n---\n" + text.replace("\n", "  \n\n") + "gun:\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, change):
    text = EXAMPLE.read_text()
    assert load(change(text))[0] == load(text)[0] != load("# nothing")[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("skif: {speed: 1}", "top level: unknown key 'skif'. Did you mean 'skiff'"),
        ("gun: {sped: 1}", "gun: unknown key 'sped'. Did you mean 'speed'"),
        ("gun: {speed: fast}", r"gun\.speed: .*number, not 'fast'"),
        ("gun: {speed: yes}", r"gun\.speed: .*number, not True"),
        ("gun: {radius: 2.5}", r"gun\.radius: .*integer"),
        ("gun: {speed: .nan}", r"gun\.speed: .*finite"),
        ("gun: {speed: 9000}", r"gun\.speed: .*720"),
        ("gun:\n  speed:", r"gun\.speed: .*not None"),
        ("", "the file is empty"),
        ("puffcap: {speed: 590, radius: 24}", "puffcap: speed would reach 620"),
        ("gun: 5", "gun: should hold keys and values"),
        ("gun: {heat: 5}\nGun: {heat: 6}", "line 2, column 1: .*gun is given twice"),
        ("gun: [", "line 1, column 7: malformed YAML"),
        ("gun: !!python/name:os.getcwd ''", "malformed YAML: could not determine a constructor"),
        (b"gun: \xff", "not UTF-8"),
        ("#" * 1_000_001, "over the limit"),
        ("beacon: {lit: 90}", r"beacon: lit \(90\) must not be over full \(75\)"),
        ("skater: {radius: 3}", "skater: speed is over its own width"),
        (LEVEL + "  creatures: {coil: 5}", r"levels\[0\]\.creatures: coil: 5 are more than fit"),
        (LEVEL + "  creatures: {flitter: 90, skater: 7}", "creatures: 97 in all are more than fit"),
        (LEVEL + "  creatures: {flitters: 1}", "creatures: unknown key 'flitters'"),
        (LEVEL + "  creatures: {reedpipe: 1}", "a reedpipe needs an islet"),
        (LEVEL + "  islets: [[700, 50, 20]]", r"islets: \[700, 50\] is off the"),
        (LEVEL + "  islets: [[300, 50, 99]]", "islets: a radius must be from 16 to 64"),
        (LEVEL + "  islets: [[60, 50, 20]]", r"levels\[0\]\.start: .* too near"),
        (LEVEL + "  islets: [[500, 400, 50]]", r"beacons\[0\]: .* is unreachable"),
        (LEVEL + "  islets: [[140, 30, 40], [125, 105, 40], [45, 140, 44]]", "is unreachable"),
        ("levels: [{start: [50, 50]}]", r"levels\[0\]\.beacons: missing"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_bad_file_is_refused_by_key(load, text, message):
    with pytest.raises(jaxsim.LevelError, match=r"marsh\.yaml: .*" + message):
        load(text)


@pytest.mark.parametrize(
    "option",
    [
        {"level": 0},
        {"lives": 0},
        {"godmode": 1},
        {"frame_skip": 0},
        {"preset": "fast"},
        {"render_mode": "ansi"},
        {"fps": 0},
        {"config_path": 5},
    ],
)
def test_a_bad_option_is_refused_by_name(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        jaxsim.make("Emberwake-v0", **option)
