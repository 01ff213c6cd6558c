"""Hand a command line to Hydra, and give each of its jobs a folder."""

import argparse
import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import hydra
import pydantic
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from baselines.experiments import running
from baselines.experiments.results import ERROR_FILE, RESULTS_FILE
from baselines.experiments.settings import CONFIG_FILE, MAX_CONFIG_BYTES, Settings
from jaxsim.core.documents import read_json, refusal
from jaxsim.core.errors import suggest
from jaxsim.core.files import new_folder, write_json, write_text
from jaxsim.core.registry import lookup, registered, with_whole_paths


def main(arguments: Sequence[str]) -> None:
    for entry in map(lookup, registered()):
        for name in (entry.id, *entry.aliases):
            node = {"id": entry.id, "obs": None, "levels": None}
            ConfigStore.instance().store(name, node, group="environment")
    names = [argument.partition("=")[0] for argument in arguments]
    if "approach.load_dir" in names and "approach" not in names:
        arguments = list(arguments)
        arguments.insert(names.index("approach.load_dir"), "approach=file")

    # Hydra reads the process's arguments, and would print a traceback for any error of ours.
    usual, sys.argv = sys.argv, ["jaxsim run", *arguments]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        # Hydra 1.3 gives argparse a help text that is no string, which Python 3.14 refuses.
        with mock.patch.object(argparse.ArgumentParser, "_check_help"):
            hydra.main("pkg://baselines.experiments.conf", "config", version_base="1.3")(_task)()
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        raise ValueError(f"Unknown {group} {name!r}.{suggest(name, error.options or ())}") from None
    except (HydraException, OmegaConfBaseException) as error:
        raise ValueError(str(error).partition("\nSee https")[0]) from None
    finally:
        sys.argv = usual


def _task(config: Any) -> None:
    hydra_config = HydraConfig.get()
    folder = Path(hydra_config.runtime.output_dir)
    try:
        settings = Settings.model_validate(OmegaConf.to_container(config, resolve=True))
    except pydantic.ValidationError as error:
        with contextlib.suppress(OSError):
            folder.rmdir()
        raise ValueError(str(refusal(Path("settings"), error))) from None
    settings.environment = with_whole_paths(settings.environment)
    _claim(folder, settings)
    if hydra_config.mode == RunMode.MULTIRUN:
        _run_apart(folder)
    else:
        running.run(folder)


def _claim(folder: Path, settings: Settings) -> None:
    """A job that did not finish may start again in its folder, as when Slurm requeues it."""
    path = folder / CONFIG_FILE
    unfinished = path.exists() and not (folder / RESULTS_FILE).exists()
    if not unfinished or read_json(path, MAX_CONFIG_BYTES, Settings) != settings:
        write_json(new_folder(folder, "") / CONFIG_FILE, settings.model_dump())


def _run_apart(folder: Path) -> None:
    """In a process of its own, so that even a hard crash loses no other job."""
    variables = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", **os.environ}  # jobs may share a GPU
    with subprocess.Popen(
        [sys.executable, "-P", "-m", running.__name__, folder], env=variables
    ) as child:
        try:
            child.wait()
        except KeyboardInterrupt:  # it has had the signal too, and is saving
            child.wait()
            raise
    if child.returncode:
        if not (folder / ERROR_FILE).exists():
            write_text(folder / ERROR_FILE, f"The process ended with status {child.returncode}.\n")
        raise ValueError(f"A job failed, and the others ran. See {folder / ERROR_FILE}")
