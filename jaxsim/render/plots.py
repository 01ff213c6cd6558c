"""Charts saved to files, with no window and no global state."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

from jaxsim.core.files import atomic_path


@contextmanager
def chart(
    path: str | PathLike[str], title: str, panels: int = 1, legend: bool = False, height: float = 0
) -> Iterator[Any]:
    """Yield axes to draw on, three to a row, then save the figure."""
    from matplotlib import rc_context  # slow to import, and most commands draw nothing
    from matplotlib.figure import Figure

    # File names appear in labels, and a dollar sign in one is not mathematics.
    with rc_context({"text.parse_math": False, "axes.grid": True, "grid.alpha": 0.3}):
        rows, columns = -(-panels // 3), min(panels, 3)
        size = 9, height or (4.5 if panels == 1 else 1 + 2.5 * rows)
        figure = Figure(figsize=size, layout="constrained")
        figure.suptitle(title)
        yield [figure.add_subplot(rows, columns, number + 1) for number in range(panels)]
        if legend:
            figure.legend(loc="outside right center", frameon=False)
        with atomic_path(path) as scratch:
            figure.savefig(scratch, dpi=110)
