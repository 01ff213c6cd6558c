"""The `jaxsim` command. Each subcommand is imported only when it runs, so that help is quick."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Sequence

import platformdirs

# The function, and a line of help.
_COMMANDS = {
    "list": ("listing:main", "Show every environment."),
    "demo": ("demo:main", "Step and solve mazes, train PPO, and save a curve and a GIF."),
    "play": ("play:main", "Play in a window, with the keyboard or a gamepad."),
    "replay": ("play:replay", "Film the games that play recorded."),
    "serve": ("serve:main", "Start the web viewer, and the server for SI2's agents."),
    "agent": ("serve:agent", "Connect a random, keyboard or explorer agent to that server."),
    "eval": ("evaluate:main", "Score a policy."),
    "train": ("train:main", "Train PPO, or resume a run."),
    "run": ("experiments:run", "Run an experiment or a sweep, set up by Hydra."),
    "report": ("experiments:report", "Make tables and plots of the runs in a folder."),
    "learn": ("learn:main", "Learn a grid game's rules, and plan with them."),
    "inspect": ("learn:inspect", "Compare a learned model with its game, step by step."),
    "bench": ("bench:main", "Measure steps per second."),
}
_CACHE_BYTES = 2 * 2**30


def main(args: Sequence[str] | None = None) -> None:
    command, *rest = (sys.argv[1:] if args is None else args) or ["--help"]
    _parser().parse_args([command])
    if command != "bench":  # it reports how long compiling takes
        _keep_compiled_code()
    try:
        function = pkgutil.resolve_name(f"jaxsim.cli.{_COMMANDS[command][0]}")
        if command == "run":  # Hydra reads these
            function(rest)
        else:
            import tyro

            flags = tyro.conf.DisallowNone, tyro.conf.FlagCreatePairsOff
            tyro.cli(function, prog=f"jaxsim {command}", args=rest, config=flags)
    except BrokenPipeError:  # as from `jaxsim list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError) as error:
        sys.exit(f"jaxsim: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="jaxsim",
        description="Fast worlds for reinforcement learning and planning.",
        epilog="jaxsim COMMAND --help lists a command's flags.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (_, summary) in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _keep_compiled_code() -> None:
    """Turn on JAX's persistent cache, unless the user has set it up. JAX reads these on import."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        os.environ["JAX_COMPILATION_CACHE_DIR"] = platformdirs.user_cache_dir("jaxsim")
        os.environ.setdefault("JAX_COMPILATION_CACHE_MAX_SIZE", str(_CACHE_BYTES))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.1")
