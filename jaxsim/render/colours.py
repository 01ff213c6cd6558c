"""Colours, and their shades of grey."""

from typing import Any

import numpy as np

Colour = tuple[int, int, int]

_LUMA = np.array([[0.299], [0.587], [0.114]], np.float32)  # ITU-R BT.601


def channels(colours: Any, grayscale: bool) -> Any:
    """Colours (..., 3) as they are, or as greys (..., 1)."""
    return colours @ _LUMA if grayscale else colours


def unpack(colours: Any) -> tuple[Any, Any, Any]:
    """0xRRGGBB as red, green and blue."""
    return colours >> 16 & 255, colours >> 8 & 255, colours & 255


def grey(*parts: Any) -> Any:
    """The grey of whole-numbered red, green and blue."""
    weights = np.rint(256 * _LUMA[:, 0]).astype(int).tolist()
    return sum(weight * part for weight, part in zip(weights, parts, strict=True)) >> 8
