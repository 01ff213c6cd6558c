"""Video files."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import imageio.v2 as imageio
import numpy as np
from numpy.typing import ArrayLike

from jaxsim.core.files import atomic_path


def check_video_path(path: str | PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".gif", ".mp4"):
        raise ValueError(f"{path}: a video's name must end in .gif or .mp4.")


def write_video(path: str | PathLike[str], frames: Iterable[ArrayLike], fps: float = 10) -> None:
    """Write uint8 (height, width, 3) frames as a GIF or an MP4, by the path's suffix."""
    check_video_path(path)
    with atomic_path(path) as scratch:
        if scratch.suffix == ".gif":
            writer = imageio.get_writer(scratch, duration=1000 / fps, loop=0)
        else:
            writer = imageio.get_writer(scratch, fps=fps, macro_block_size=2)
        with writer:
            for frame in frames:
                writer.append_data(np.asarray(frame))
