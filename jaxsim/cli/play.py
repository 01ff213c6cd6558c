"""`jaxsim play` and `jaxsim replay`."""

import itertools
import secrets
from contextlib import closing
from pathlib import Path

import jaxsim
from jaxsim.cli.common import NO_OPTIONS, Id, OptionFlags, show
from jaxsim.core.episodes import MAX_SEED
from jaxsim.core.errors import check_int
from jaxsim.render.video import check_video_path, steps_per_frame, write_video
from jaxsim.render.window import Window, check_options
from jaxsim.viewer import games
from jaxsim.viewer.play import play


def main(
    id: Id,
    /,
    options: OptionFlags = NO_OPTIONS,
    level: int | None = None,
    lives: int | None = None,
    godmode: bool = False,
    fps: int = 60,
    speed: float = 1,
    seed: int | None = None,
    save: Path | None = None,
) -> None:
    """Play in a window, with the keyboard or a gamepad.

    Args:
        id: The environment.
        level: The level of Emberwake to start on.
        lives: Emberwake's lives; by default 3.
        godmode: Let nothing in Emberwake hurt you.
        fps: How many frames the window shows each second. It does not change the game's speed.
        speed: The game's speed, where 1 is normal.
        seed: The same seed gives the same game; by default a new one.
        save: Record the games to this new .json file, for `jaxsim replay`.
    """
    check_options(fps)
    if not 0.05 <= speed <= 10:
        raise ValueError(f"speed must be from 0.05 to 10, not {speed}.")
    seed = secrets.randbelow(10**9) if seed is None else check_int("seed", seed, 0, MAX_SEED)
    if save is not None and save.exists():
        raise ValueError(f"{save} already exists. Choose a new name.")
    flags = {"level": level, "lives": lives, "godmode": godmode or None}
    flags = {name: value for name, value in flags.items() if value is not None}
    env, params = options.make(id, **flags)
    params = params.replace(max_steps_in_episode=options.max_steps or games.NO_TIME_LIMIT)
    played: list[games.Recording] = []

    def keep(*recordings: games.Recording) -> None:
        played.extend(recordings)
        if save is not None:
            games.save(save, env.name, flags | options.portable(), played)

    with closing(Window(env.name, fps)) as window:
        if window.is_unseen:
            raise ValueError("There is no screen to play on. Run this on a desktop.")
        keep()  # a file that cannot be written should fail now, not after a good game
        show("Compiling. The window opens in a few seconds.")
        play(env, params, window, seed, speed, keep)
    for number, game in enumerate(played, 1):
        outcome = f"{len(game.actions):,} steps, reward {game.reward:,.2f}"
        show(f"Game {number}, seed {game.seed}: {outcome}")
    if save is not None:
        show(f"Saved {save}")


def replay(file: Path, video: Path, /, game: int | None = None) -> None:
    """Film the games that `jaxsim play --save` recorded.

    Args:
        file: The recording.
        video: The .gif or .mp4 file to write.
        game: Film only this game, counting from 1.
    """
    check_video_path(video)
    saved = games.load(file)
    if not saved.games:
        raise ValueError(f"{file}: no game was played.")
    chosen = saved.games
    if game is not None:
        chosen = [chosen[check_int("game", game, 1, len(chosen)) - 1]]
    env, params = jaxsim.make(saved.id, **saved.options)
    every = steps_per_frame(video, sum(len(each.actions) for each in chosen))
    states = itertools.chain.from_iterable(games.states(env, params, each) for each in chosen)
    frames = (env.render(state, params) for state in itertools.islice(states, 0, None, every))
    write_video(video, frames, env.steps_per_second)
    show(f"Saved {video}")
