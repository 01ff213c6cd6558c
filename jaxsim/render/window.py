"""A desktop window for pictures, with a strip of figures above and a line of help below."""

import functools
import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jaxsim.core.errors import check_choice, check_int, require

RENDER_MODES = ("human", "rgb_array")

_STRIP, _FOOT, _NOTE = 44, 22, 88  # pixels
_LEAST_WIDTH = 640
_INK, _FAINT, _GROUND = (255, 232, 190), (124, 156, 164), (7, 18, 23)
_WARM, _ALARM, _TROUGH = (255, 184, 84), (255, 96, 72), (24, 50, 58)


class Gauge(NamedTuple):
    label: str
    share: float  # from 0 to 1
    alarm: bool = False


class Display(NamedTuple):
    """What is written round a picture."""

    figures: tuple[tuple[str, str], ...] = ()  # labels and values
    gauge: Gauge | None = None
    banner: tuple[str, ...] = ()  # a headline over the picture, and smaller lines below it
    banner_height: float = 0.5  # as a share of the window, from the top
    help: str = ""
    note: str = ""  # up to four lines, under the picture


def check_options(fps: int, render_mode: str | None = None) -> None:
    check_int("fps", fps, 1, 1000)
    if render_mode is not None:
        check_choice("render_mode", render_mode, RENDER_MODES)


def import_pygame() -> Any:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    return require("pygame", "play")


class Window:
    """It opens with the first picture, and can be resized."""

    def __init__(self, title: str, fps: float) -> None:
        self.pygame, self.title, self.fps = import_pygame(), title, fps
        try:
            self.pygame.display.init()
        except self.pygame.error as error:
            raise OSError(f"No window can be opened: {error}") from None
        self.pygame.font.init()
        self._clock = self.pygame.time.Clock()
        self._fonts = {size: self.pygame.font.Font(None, size) for size in (17, 24, 28, 60)}
        self._canvas: Any = None

    @property
    def is_unseen(self) -> bool:
        """Whether SDL found no screen, and so chose to draw nowhere."""
        unasked = "SDL_VIDEODRIVER" not in os.environ
        return unasked and self.pygame.display.get_driver() in ("offscreen", "dummy")

    def show(self, frame: ArrayLike, display: Display | None = None) -> None:
        """Show a uint8 (height, width, 3) picture, no sooner than `fps` allows."""
        pygame, frame = self.pygame, np.ascontiguousarray(frame)
        picture = pygame.image.frombuffer(frame.data, frame.shape[1::-1], "RGB")
        width, height = picture.size
        margin = _STRIP + _FOOT + (_NOTE if display and display.note else 0)
        size = (max(width, _LEAST_WIDTH), height + margin) if display else picture.size
        if self._canvas is None or self._canvas.size != size or not pygame.display.get_surface():
            pygame.display.set_caption(self.title)
            pygame.display.set_mode(size, pygame.RESIZABLE)
            self._canvas = pygame.Surface(size)
        self._canvas.fill(_GROUND)
        self._canvas.blit(picture, ((size[0] - width) // 2, _STRIP if display else 0))
        if display:
            self._annotate(display)
        self._present()

    def close(self) -> None:
        self.pygame.display.quit()

    def _present(self) -> None:
        screen, canvas = self.pygame.display.get_surface(), self._canvas
        place = canvas.get_rect().fit(screen.get_rect())
        if place.size != canvas.size:
            screen.fill(_GROUND)
            canvas = self.pygame.transform.smoothscale(canvas, place.size)
        screen.blit(canvas, place)
        self._clock.tick(self.fps)
        self.pygame.display.flip()
        self.pygame.event.pump()

    def _write(self, text: str, size: int, colour: Any, **anchor: Any) -> None:
        letters = self._fonts[size].render(text, True, colour, wraplength=self._canvas.width - 28)
        self._canvas.blit(letters, letters.get_rect(**anchor))

    def _annotate(self, display: Display) -> None:
        canvas, draw = self._canvas, self.pygame.draw
        width, height = canvas.size
        for i, (label, value) in enumerate(display.figures):
            self._write(label.upper(), 17, _FAINT, topleft=(14 + 104 * i, 6))
            self._write(value, 28, _INK, topleft=(14 + 104 * i, 20))
        if gauge := display.gauge:
            left, colour = width - 194, _ALARM if gauge.alarm else _WARM
            self._write(
                gauge.label.upper(), 17, colour if gauge.alarm else _FAINT, topleft=(left, 6)
            )
            draw.rect(canvas, _TROUGH, (left, 23, 180, 12), border_radius=6)
            draw.rect(canvas, colour, (left, 23, round(180 * gauge.share), 12), border_radius=6)
        self._write(display.help, 17, _FAINT, center=(width // 2, height - _FOOT // 2))
        self._write(display.note, 24, _INK, center=(width // 2, height - _FOOT - _NOTE // 2))
        if display.banner:
            headline, *lines = display.banner
            veil = self.pygame.Surface((width, 72 + 26 * len(lines)), self.pygame.SRCALPHA)
            veil.fill((*_GROUND, 190))
            middle = width // 2, round(height * display.banner_height)
            top = canvas.blit(veil, veil.get_rect(center=middle)).top
            self._write(headline, 60, _WARM, center=(width // 2, top + 38))
            for i, line in enumerate(lines):
                self._write(line, 28, _INK, center=(width // 2, top + 76 + 26 * i))


@functools.cache
def _shared() -> Window:
    return Window("jaxsim", 0)


def show(frame: ArrayLike, fps: float) -> None:
    """Show a picture in the one window that every `render_mode="human"` shares."""
    window = _shared()
    window.fps = fps
    window.show(frame)


def close() -> None:
    if _shared.cache_info().currsize:
        _shared().close()
        _shared.cache_clear()
