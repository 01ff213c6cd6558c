"""What the two sticks mean in each family, and what its player is shown."""

import math
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxsim.core.policy import unwrap
from jaxsim.envs.babyai import decode
from jaxsim.envs.babyai import state as babyai
from jaxsim.envs.blocks import state as blocks
from jaxsim.envs.emberwake import state as emberwake
from jaxsim.envs.emberwake.drawing import between
from jaxsim.envs.kinematic3d import forward_kinematics, inverse_kinematics
from jaxsim.envs.kinematic3d.arm import HOME
from jaxsim.render.window import Display, Gauge
from jaxsim.viewer.games import Action, Game

Stick = tuple[int, int]  # right and down, each -1, 0 or 1
_ARM_PACE = 0.02  # metres a step


class Pad(NamedTuple):
    move: Stick = (0, 0)
    aim: Stick = (0, 0)
    press: bool = False  # whether the button has been pressed since the last step

    @property
    def steer(self) -> Stick:
        """For a game that needs one stick, whichever is in use."""
        return self.move if any(self.move) else self.aim


class Controls:
    """For one game."""

    help = ""
    pixels_show_all = True  # whether an observed picture can stand in for `render`

    def __init__(self, env: Any) -> None:
        self.env = env

    def action(self, pad: Pad, state: Any = None) -> Action | None:
        """None lets the world wait for the player."""
        raise NotImplementedError

    def picture(self, game: Game, share: float) -> Any:
        """The frame to show when `share` of the time to the next step has passed."""
        return self.env.render(game.state, game.params)

    def display(self, game: Game) -> Display:
        played = game.recording
        figures = ("steps", f"{len(played.actions):,}"), ("reward", f"{round(played.reward, 2):,g}")
        return Display(
            figures, banner=("Solved" if game.success else "Over",) if game.ended else ()
        )


class MazeControls(Controls):
    help = "WASD or the arrows move"
    up, down, left, right = range(4)

    def action(self, pad: Pad, state: Any = None) -> Action | None:
        across, down = pad.steer
        return (None, self.down, self.up)[down] if down else (None, self.right, self.left)[across]


class BlocksControls(MazeControls):
    up, down, left, right = blocks.UP, blocks.DOWN, blocks.LEFT, blocks.RIGHT


class BabyAIControls(Controls):
    help = "W forward    A D turn    I pick up    K drop    Space open or unpack"
    pixels_show_all = False

    def action(self, pad: Pad, state: Any = None) -> Action | None:
        if pad.press:
            return babyai.TOGGLE
        if pad.aim[1]:
            return babyai.PICK_UP if pad.aim[1] < 0 else babyai.DROP
        across, down = pad.move
        return babyai.FORWARD if down < 0 else (None, babyai.RIGHT, babyai.LEFT)[across]

    def display(self, game: Game) -> Display:
        return super().display(game)._replace(note=decode(game.state.mission.tokens))


class RobotControls(Controls):
    help = "WASD move    J L turn    I K arm    Space vacuum"
    vacuum = False

    def action(self, pad: Pad, state: Any = None) -> Action | None:
        if pad == Pad():
            return None
        self.vacuum ^= pad.press
        shares = pad.move[0], -pad.move[1], -pad.aim[0], -pad.aim[1]
        # Half steps, since a move that would collide is refused whole.
        steps = (
            float(high) * share / 2
            for high, share in zip(self.env.action_space().high, shares, strict=False)
        )
        return [*steps, float(self.vacuum)]

    def display(self, game: Game) -> Display:
        return super().display(game)._replace(gauge=Gauge("vacuum", float(self.vacuum)))


class ArmControls(Controls):
    help = "WASD drive    I K up and down    J L turn the hand    Space grasp or let go"

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        inverse_kinematics(forward_kinematics(HOME), HOME)  # compiled now, so as not to stall later

    def action(self, pad: Pad, state: Any = None) -> Action | None:
        if pad == Pad():
            return None
        task, state, action = unwrap(self.env).task, unwrap(state), np.zeros(11)
        away = np.subtract(task.view[1], task.view[0])[:2]  # the stick's up is into the picture
        across, down = np.array(pad.move) * _ARM_PACE / np.linalg.norm(away)
        action[:2] = across * np.array([away[1], -away[0]]) - down * away
        if pad.aim[1]:
            base, joints = np.split(state.configuration, [3])
            pose = np.array(forward_kinematics(joints, base, task.base_z))
            pose[2] -= pad.aim[1] * _ARM_PACE / 4
            solution = inverse_kinematics(pose, joints, base, task.base_z)
            action[3:10] = solution.found * (solution.joints - joints)
        action[9] -= 0.1 * pad.aim[0]
        action[10] = pad.press * (1 if state.hand.held >= 0 else -1)
        return action.tolist()


class EmberwakeControls(Controls):
    help = "WASD move    IJKL or the arrows fire"
    started = False
    held = 1, 1  # the last move and aim, for `always_move`

    def action(self, pad: Pad, state: Any = None) -> Action | None:
        move, aim = _compass(pad.move), _compass(pad.aim)
        self.started |= bool(move or aim)
        if not self.started:
            return None
        if not self.env.always_move:
            return move * 9 + aim
        self.held = move or self.held[0], aim or self.held[1]
        return (self.held[0] - 1) * 8 + self.held[1] - 1

    def picture(self, game: Game, share: float) -> Any:
        return self.env.render(between(game.previous, game.state, round(16 * share)), game.params)

    def display(self, game: Game) -> Display:
        state = jax.device_get(game.state)
        skiff, level = state.skiff, state.level.number
        figures = (
            ("score", f"{state.score:,}"),
            ("level", str(level)),
            ("lives", "endless" if self.env.godmode else str(state.lives)),
            ("beacons", f"{state.beacons.lit.sum()} of {state.level.has_beacon.sum()}"),
        )
        banner: tuple[str, ...] = ()
        if not self.started:
            banner = "Emberwake", "Fire to make heat, and carry it to every beacon"
        elif game.ended:
            banner = "The lantern is out", f"{state.score:,} points, on level {level}"
        elif state.won:
            banner = (f"Level {level} is alight",)
        label = "gun locked" if skiff.locked else "heat"
        gauge = Gauge(label, skiff.heat / emberwake.FULL_HEAT, bool(skiff.locked))
        clear_of_skiff = 0.3 if emberwake.pixels(skiff)[1] > emberwake.HEIGHT // 2 else 0.72
        return Display(figures, gauge, banner, clear_of_skiff)


class ArenaControls(Controls):
    help = "W S move    A D turn"
    started = False

    def action(self, pad: Pad, state: Any = None) -> Action | None:
        across, down = pad.steer
        self.started |= bool(across or down)
        return 3 * (-down % 3) + across % 3 if self.started else None

    def picture(self, game: Game, share: float) -> Any:
        return np.hstack([self.env.view(game.state), super().picture(game, share)])

    def display(self, game: Game) -> Display:
        state = game.state
        figures = ("reward", f"{state.score:.2f}"), ("pass mark", f"{state.terms.pass_mark:.2f}")
        banner = ("Passed" if game.success else "Not passed",) if game.ended else ()
        return Display(figures, Gauge("health", float(state.health) / 100), banner)


def _compass(stick: Stick) -> int:
    """0 for none, or 1 for up and on clockwise to 8."""
    return round(math.atan2(stick[0], -stick[1]) / (math.pi / 4)) % 8 + 1 if any(stick) else 0


def controls_for(env: Any) -> Controls:
    # Importing an environment starts a JAX backend.
    from jaxsim.envs.arena.env import Arena
    from jaxsim.envs.babyai.env import BabyAI
    from jaxsim.envs.blocks.env import Blocks
    from jaxsim.envs.emberwake.env import Emberwake
    from jaxsim.envs.kinematic2d.env import Kinematic2D
    from jaxsim.envs.kinematic3d.env import Kinematic3D
    from jaxsim.envs.maze.env import Maze

    families = {
        Maze: MazeControls,
        Blocks: BlocksControls,
        BabyAI: BabyAIControls,
        Kinematic2D: RobotControls,
        Kinematic3D: ArmControls,
        Emberwake: EmberwakeControls,
        Arena: ArenaControls,
    }
    for family, controls in families.items():
        if isinstance(unwrap(env), family):
            return controls(env)
    raise ValueError(f"There are no controls for {env.name}.")
