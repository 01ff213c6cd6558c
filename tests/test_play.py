"""The window, its controls, and replays. SDL draws in memory, and the tests post its events."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from support import KEY, MAPS

import jaxsim
from jaxsim.cli import main
from jaxsim.core.registry import representatives
from jaxsim.render import window
from jaxsim.viewer import games, play
from jaxsim.viewer.controls import Pad, controls_for
from jaxsim.viewer.devices import Devices

pytestmark = pytest.mark.xdist_group("emberwake")
pygame = window.import_pygame()


@pytest.fixture(autouse=True)
def no_screen(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    yield
    window.close()


def key(name, down=True):
    kind, code = pygame.KEYDOWN if down else pygame.KEYUP, getattr(pygame, f"KSCAN_{name}")
    return pygame.Event(kind, scancode=code, key=pygame.K_q if name == "Q" else 0)


def tap(name):
    return [key(name), key(name, down=False)]


@pytest.fixture
def sit(monkeypatch):
    """Run `jaxsim play` on a clock of 60 frames a second, with events at the given frames."""

    def sit(command, events):
        shown, show = [], window.Window.show

        def watched(self, frame, display):
            self.fps = 0
            show(self, frame, display)
            shown.append(display)
            assert len(shown) < 1000
            for event in events.get(len(shown), ()):
                pygame.event.post(event)

        monkeypatch.setattr(window.Window, "show", watched)
        monkeypatch.setattr(play, "time", SimpleNamespace(perf_counter=lambda: len(shown) / 59.99))
        main(["play", *command.split(), "--save", "games.json"])
        return shown, games.load(Path("games.json"))

    return sit


def test_emberwake_is_played_at_its_own_pace_saved_and_replayed(sit):
    events = {5: [key("D"), key("I")], 25: [key("D", down=False), key("J")], 45: tap("RETURN")}
    shown, saved = sit("Emberwake-v0 --level 3 --lives 5 --seed 7", events | {50: tap("Q")})
    assert shown[0].banner[0] == "Emberwake" and not shown[10].banner
    assert shown[40].figures[:3] == (("score", "0"), ("level", "3"), ("lives", "5"))
    assert shown[40].gauge.share == pytest.approx(0.3, abs=0.03)
    assert saved.options == {"level": 3, "lives": 5}
    assert [game.seed for game in saved.games] == [7, 8]
    assert saved.games[0].actions == [3 * 9 + 1] * 11 + [8] * 10

    main(["replay", "games.json", "first.gif", "--game", "1"])
    with Image.open("first.gif") as film:
        assert (film.n_frames, film.size) == (22, (640, 480))
    with pytest.raises(SystemExit, match="already exists"):
        main(["play", "Emberwake-v0", "--save", "games.json"])


def test_a_maze_waits_for_each_key_and_a_changed_map_is_noticed(sit, tmp_path):
    path = tmp_path / "map.json"
    data = {"width": 3, "height": 2, "type": "maze", "grid": [["floor"] * 3] * 2, "target": [1, 1]}
    path.write_text(json.dumps(data))
    events = {3: tap("RIGHT"), 30: tap("S"), 50: tap("W"), 60: [pygame.Event(pygame.QUIT)]}
    shown, saved = sit("Maze-v0 --levels map.json", events)
    assert saved.games[0].actions == [3, 1] and shown[-1].banner == ("Solved",)
    assert saved.options == {"levels": [str(path.resolve())]}

    path.write_text(json.dumps(data | {"target": [1, 0]}))
    with pytest.raises(SystemExit, match="Has a level or config file changed"):
        main(["replay", "games.json", "walk.mp4"])
    assert sorted(file.name for file in tmp_path.iterdir()) == ["games.json", "map.json"]


def test_a_gamepad_has_two_sticks_and_face_buttons():
    window.show(np.zeros((8, 8, 3), np.uint8), 0)
    devices = Devices()

    def after(*events):
        for kind, fields in events:
            pygame.event.post(pygame.Event(kind, fields))
        devices.poll()
        return devices.take()

    def axis(name, value):
        number = getattr(pygame, f"CONTROLLER_AXIS_{name}")
        return pygame.CONTROLLERAXISMOTION, {"axis": number, "value": value}

    assert after(axis("LEFTX", 5000), axis("RIGHTY", -30000)) == Pad((0, 0), (0, -1))
    assert after(axis("LEFTY", 30000), axis("RIGHTX", 20000)) == Pad((0, 1), (1, -1))
    west = {"button": pygame.CONTROLLER_BUTTON_X}
    assert after((pygame.CONTROLLERBUTTONDOWN, west)) == Pad((0, 1), (-1, 0))
    assert after((pygame.CONTROLLERDEVICEREMOVED, {})) == Pad()


def test_every_class_has_controls_within_its_action_space():
    for id in representatives():
        env, params = jaxsim.make(id)
        if "3D" in id and id != "Motion3D-v0":  # their controls need a state, which is slow to make
            continue
        controls, state = controls_for(env), env.reset(KEY, params)[1] if "3D" in id else None
        assert controls.action(Pad(), state) is None
        action = np.array(controls.action(Pad((1, -1), (-1, 1), True), state))
        assert env.action_space(params).contains(action), id


def test_the_robots_sticks_and_vacuum():
    controls = controls_for(jaxsim.make("Motion2D-p0-v0")[0])
    assert np.sign(controls.action(Pad((1, -1), (1, -1), True))).tolist() == [1, 1, -1, 1, 1]
    assert controls.action(Pad((1, 0)))[-1] == 1
    assert controls.action(Pad(press=True)) == [0] * 5


def test_render_mode_human_shows_the_frame():
    env, params = jaxsim.make("Emberwake-v0", render_mode="human", fps=1000)
    frame = env.render(games.Game(*jaxsim.make("Emberwake-v0", level=3, lives=5), 0).state, params)
    on_screen = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    np.testing.assert_array_equal(on_screen, frame)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2 needs a newer jaxsim"),
        ({"format": "other"}, "format: "),
        ({"games": []}, "no game was played"),
        ({"games": [{"seed": -1, "actions": [], "reward": 0}]}, r"games\[0\]\.seed"),
        ({"games": [{"seed": 1, "actions": [[0.5]], "reward": 0}]}, "does not suit"),
    ],
)
def test_a_bad_replay_is_refused_by_cause(tmp_path, change, message):
    options = {"levels": str(MAPS / "portal.json")}
    good = {"format": "jaxsim-replay", "version": 1, "id": "Maze-v0", "options": options}
    (tmp_path / "a.json").write_text(json.dumps(good | {"games": []} | change))
    with pytest.raises(SystemExit, match=message):
        main(["replay", "a.json", "a.gif"])


def test_sokoban_and_babyai_have_controls(sit):
    shown, saved = sit("BabyAI-GoToLocal-v0 --seed 1", {3: tap("A"), 20: tap("I"), 40: tap("Q")})
    assert saved.games[0].actions == [0, 3] and shown[0].note.startswith("go to ")
    controls = controls_for(jaxsim.make("Sokoban-v0")[0])
    sticks = (0, 0), (1, 0), (-1, 0), (0, -1), (0, 1)
    assert [controls.action(Pad(stick)) for stick in sticks] == [None, 1, 2, 3, 4]


def test_the_arm_is_raised_straight_up():
    env, params = jaxsim.make("Motion3D-v0")
    game = games.Game(env, params, 0)
    before = game.state.tool[3]
    game.step(controls_for(env).action(Pad(aim=(0, -1)), game.state))
    np.testing.assert_allclose(game.state.tool[3] - before, [0, 0, 0.005], atol=2e-4)
