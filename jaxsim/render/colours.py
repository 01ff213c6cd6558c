"""Colours, and their shades of grey."""

from typing import Any

import numpy as np

Colour = tuple[int, int, int]

_LUMA = np.array([[0.299], [0.587], [0.114]], np.float32)  # ITU-R BT.601


def channels(colours: Any, grayscale: bool) -> Any:
    """Colours (..., 3) as they are, or as greys (..., 1)."""
    return colours @ _LUMA if grayscale else colours
