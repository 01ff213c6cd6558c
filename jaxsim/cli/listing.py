"""`jaxsim list`."""

from rich.table import Table

import jaxsim
from jaxsim.cli.common import show
from jaxsim.core.registry import lookup


def main() -> None:
    """Show every environment."""
    table = Table(box=None)
    table.add_column("id", no_wrap=True)
    table.add_column("also", no_wrap=True)
    table.add_column("what it is")
    for entry in map(lookup, jaxsim.registered()):
        table.add_row(entry.id, ", ".join(entry.aliases), entry.summary)
    show(table)
