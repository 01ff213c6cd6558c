"""Policy files: a NumPy .npz archive of arrays, with one JSON header and no code."""

import dataclasses
import json
import zipfile
from os import PathLike
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pydantic

from baselines.ppo.policy import TrainedPolicy
from baselines.ppo.spec import Spec
from jaxsim.core.files import atomic_path
from jaxsim.core.trees import by_name

FORMAT = "jaxsim-ppo-policy"
VERSION = 1


def save(path: str | PathLike[str], policy: TrainedPolicy) -> None:
    """Write one policy, replacing the file only once the new one is whole."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "spec": dataclasses.asdict(policy.spec),
        "normalize_obs": policy.obs_moments is not None,
        "greedy": policy.greedy,
    }
    arrays = by_name(policy)
    if any(x.shape != arrays[name].shape for name, x in by_name(_template(header)).items()):
        raise ValueError("This is a batch of policies. Pick one with jax.tree.map, and save that.")
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=json.dumps(header), **arrays)


def load(path: str | PathLike[str]) -> TrainedPolicy:
    """Read a policy. A file that is not one, or is damaged, raises `ValueError`."""
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return _read(archive)
    except (zipfile.BadZipFile, KeyError, EOFError) as error:
        raise ValueError(f"{path}: not a policy file, or a damaged one: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _read(archive: Any) -> TrainedPolicy:
    header = json.loads(str(archive["header"]))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError("not a policy file")
    if header["version"] != VERSION:
        raise ValueError(f"format version {header['version']} needs a newer jaxsim")
    template, leaves = _template(header), []
    for name, wanted in by_name(template).items():
        array = archive[name]
        if array.shape != wanted.shape:
            raise ValueError(f"{name} has shape {array.shape}, not {wanted.shape}")
        leaves.append(jnp.asarray(array, wanted.dtype))
    return jax.tree.unflatten(jax.tree.structure(template), leaves).replace(greedy=header["greedy"])


def _template(header: dict[str, Any]) -> TrainedPolicy:
    """The policy that a header describes, with shapes in place of arrays."""
    spec = pydantic.TypeAdapter(Spec).validate_python(header["spec"])
    return jax.eval_shape(
        lambda: TrainedPolicy.untrained(spec, jax.random.key(0), header["normalize_obs"])
    )
