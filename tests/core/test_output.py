"""Tiles, videos and atomic writes."""

import subprocess

import jax.numpy as jnp
import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe

from jaxsim.render.tiles import Tile, draw_tiles
from jaxsim.render.video import write_video

BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (255, 0, 0)
TILES = (Tile(BLACK), Tile(WHITE), Tile(BLACK, mark=RED, radius=0.3))


def test_tiles_land_in_their_cells():
    picture = np.asarray(draw_tiles(jnp.array([[0, 1], [2, 0]], jnp.uint8), TILES, (20, 30)))
    assert picture.shape == (20, 30, 3)
    assert (picture[:10, 15:] == WHITE).all()
    assert (picture[:10, :15] == BLACK).all()
    assert (picture[15, 7] == RED).all()
    assert (picture[10, 0] == BLACK).all()


def test_grey_is_luma():
    picture = draw_tiles(jnp.array([[0, 1, 2]], jnp.uint8), TILES, (1, 3), grayscale=True)
    assert picture.tolist() == [[[0], [255], [76]]]


def test_a_mark_shows_wherever_it_is_even_when_cells_share_pixels():
    for place in range(11):
        codes = jnp.ones((11, 11), jnp.uint8).at[place, 10 - place].set(2)
        assert (np.asarray(draw_tiles(codes, TILES, (4, 7))) == RED).all(-1).sum() == 1


@pytest.mark.parametrize("name", ["film.gif", "FILM.MP4"])
def test_a_video_reads_back(tmp_path, name):
    write_video(tmp_path / "new" / name, [np.full((32, 48, 3), v, np.uint8) for v in (0, 120, 250)])
    decode = [get_ffmpeg_exe(), "-i", tmp_path / "new" / name, "-pix_fmt", "rgb24"]
    pixels = subprocess.run([*decode, "-f", "rawvideo", "-"], capture_output=True).stdout
    frames = np.frombuffer(pixels, np.uint8).reshape(3, 32, 48, 3)
    np.testing.assert_allclose(frames.mean((1, 2, 3)), [0, 120, 250], atol=4)


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_behind(tmp_path):
    def frames():
        yield np.zeros((8, 8, 3), np.uint8)
        raise RuntimeError("broken")

    path = tmp_path / "film.gif"
    path.write_bytes(b"old")
    with pytest.raises(RuntimeError, match="broken"):
        write_video(path, frames())
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]
