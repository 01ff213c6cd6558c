"""The keyboard and any gamepads, as two sticks and a few commands."""

import importlib
from collections.abc import Mapping
from typing import Any

from jaxsim.render.window import import_pygame
from jaxsim.viewer.controls import Pad, Stick

_DEAD_ZONE = 0.35 * 2**15
_WAYS = ("up", "left", "down", "right")
# Keys go by their place on the keyboard, so WASD stays a cluster in every layout.
_KEYS = {"move": ("W A S D",), "aim": ("I J K L", "UP LEFT DOWN RIGHT")}
_BUTTONS = {"move": ("DPAD_UP DPAD_LEFT DPAD_DOWN DPAD_RIGHT",), "aim": ("Y X A B",)}


class Devices:
    """Call `poll` once a frame. It needs an open window."""

    def __init__(self) -> None:
        self.pygame = pygame = import_pygame()
        self._controller = importlib.import_module("pygame._sdl2.controller")
        self._controller.init()
        self._gamepads: list[Any] = []
        self._keys = self._bind("KSCAN_", _KEYS) | {
            pygame.KSCAN_SPACE: "press",
            pygame.KSCAN_RETURN: "restart",
            pygame.KSCAN_KP_ENTER: "restart",
            pygame.KSCAN_ESCAPE: "quit",
        }
        self._buttons = self._bind("CONTROLLER_BUTTON_", _BUTTONS) | {
            pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "press",
            pygame.CONTROLLER_BUTTON_START: "restart",
            pygame.CONTROLLER_BUTTON_BACK: "quit",
        }
        self._axes: dict[int, int] = {}
        self._held: set[str] = set()
        self._tapped: set[str] = set()  # since the last step, so that a quick tap is not lost

    def _bind(self, prefix: str, clusters: Mapping[str, tuple[str, ...]]) -> dict[int, str]:
        return {
            getattr(self.pygame, prefix + name): f"{stick} {way}"
            for stick, rows in clusters.items()
            for row in rows
            for name, way in zip(row.split(), _WAYS, strict=True)
        }

    def poll(self) -> set[str]:
        """Take in what has happened. Returns the meanings of new presses, such as "quit"."""
        pygame, pressed = self.pygame, set()
        for event in pygame.event.get():
            meaning = self._meaning(event)
            if meaning and event.type in (pygame.KEYUP, pygame.CONTROLLERBUTTONUP):
                self._held.discard(meaning)
            elif meaning:
                self._held.add(meaning)
                pressed.add(meaning)
            elif event.type == pygame.CONTROLLERAXISMOTION:
                self._axes[event.axis] = event.value
            elif event.type == pygame.CONTROLLERDEVICEADDED:
                self._gamepads.append(self._controller.Controller(event.device_index))
            elif event.type == pygame.CONTROLLERDEVICEREMOVED:
                self._axes.clear()
                self._held.clear()
        self._tapped |= pressed
        return pressed

    def _meaning(self, event: Any) -> str | None:
        pygame = self.pygame
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            return self._keys.get(event.scancode, "quit" if event.key == pygame.K_q else None)
        if event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            return self._buttons.get(event.button)
        return "quit" if event.type == pygame.QUIT else None

    def take(self) -> Pad:
        """The sticks as they are now, with any taps since the last call."""
        tapped, self._tapped = self._tapped, set()
        down = self._held | tapped
        return Pad(
            self._stick(down, "move", "LEFT"), self._stick(down, "aim", "RIGHT"), "press" in tapped
        )

    def _stick(self, down: set[str], name: str, side: str) -> Stick:
        up, left, below, right = (f"{name} {way}" in down for way in _WAYS)
        if up or left or below or right:
            return right - left, below - up
        x, y = (self._axes.get(getattr(self.pygame, f"CONTROLLER_AXIS_{side}{a}"), 0) for a in "XY")
        if x * x + y * y < _DEAD_ZONE**2:
            return 0, 0
        # An axis counts unless the stick is within 22.5 degrees of the other.
        least = 0.414 * max(abs(x), abs(y))
        return (x > least) - (x < -least), (y > least) - (y < -least)
