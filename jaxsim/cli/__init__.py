"""The `jaxsim` command."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import tyro

from jaxsim.cli import bench, demo, evaluate, listing, train

_COMMANDS: dict[str, Callable[..., None]] = {
    "list": listing.main,
    "bench": bench.main,
    "train": train.main,
    "eval": evaluate.main,
    "demo": demo.main,
}


def main(args: Sequence[str] | None = None) -> None:
    run = partial(
        tyro.extras.subcommand_cli_from_dict,
        _COMMANDS,
        prog="jaxsim",
        description="Fast worlds for reinforcement learning and planning.",
    )
    try:
        run(args=(sys.argv[1:] if args is None else args) or ["--help"])
    except (ValueError, OSError) as error:
        sys.exit(f"jaxsim: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
