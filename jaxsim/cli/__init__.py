"""The `jaxsim` command."""

import sys
from collections.abc import Callable, Sequence

import tyro

from jaxsim.cli import bench, demo, evaluate, learn, listing, play, train

_COMMANDS: dict[str, Callable[..., None]] = {
    "list": listing.main,
    "play": play.main,
    "replay": play.replay,
    "bench": bench.main,
    "train": train.main,
    "eval": evaluate.main,
    "learn": learn.main,
    "inspect": learn.inspect,
    "demo": demo.main,
}


def main(args: Sequence[str] | None = None) -> None:
    try:
        tyro.extras.subcommand_cli_from_dict(
            _COMMANDS,
            prog="jaxsim",
            description="Fast worlds for reinforcement learning and planning.",
            args=(sys.argv[1:] if args is None else args) or ["--help"],
            config=(tyro.conf.DisallowNone, tyro.conf.FlagCreatePairsOff),
        )
    except (ValueError, OSError) as error:
        sys.exit(f"jaxsim: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
