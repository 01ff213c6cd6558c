"""Video files."""

import itertools
import subprocess
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import numpy as np
from imageio_ffmpeg import get_ffmpeg_exe
from numpy.typing import ArrayLike
from PIL import Image

from jaxsim.core.files import atomic_path

MAX_GIF_FRAMES = 600  # a GIF is held in memory whole


def steps_per_frame(path: str | PathLike[str], steps: int) -> int:
    """1, unless the film would be too long for a GIF."""
    return max(-(-steps // MAX_GIF_FRAMES), 1) if Path(path).suffix.lower() == ".gif" else 1


def check_video_path(path: str | PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".gif", ".mp4"):
        raise ValueError(f"{path}: a video's name must end in .gif or .mp4.")


def write_video(path: str | PathLike[str], frames: Iterable[ArrayLike], fps: float = 10) -> None:
    """Write uint8 (height, width, 3) frames as a GIF or an MP4, by the path's suffix."""
    check_video_path(path)
    images = (Image.fromarray(np.asarray(frame)) for frame in frames)
    first = next(images, None)
    if first is None:
        raise ValueError(f"{path}: a video needs at least one frame.")
    with atomic_path(path) as scratch:
        if scratch.suffix == ".gif":
            first.save(scratch, save_all=True, append_images=images, duration=1000 / fps, loop=0)
        else:
            _write_mp4(scratch, itertools.chain([first], images), first.size, fps)


def _write_mp4(
    path: Path, images: Iterator[Image.Image], size: tuple[int, int], fps: float
) -> None:
    source = f"-v error -f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {fps} -i -"
    # Most players need this pixel format, and it needs even sides.
    target = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -c:v libx264 -pix_fmt yuv420p"
    command = [get_ffmpeg_exe(), *source.split(), *target.split(), f"file:{path}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin is not None
        for image in images:
            ffmpeg.stdin.write(image.tobytes())
    if ffmpeg.returncode:
        raise OSError(f"ffmpeg could not write the video (status {ffmpeg.returncode}).")
