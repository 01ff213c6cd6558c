"""`jaxsim list`."""

import jaxsim
from jaxsim.core.registry import lookup


def main() -> None:
    """Show every environment."""
    rows = [("id", "also", "what it is")]
    rows += [(x.id, ", ".join(x.aliases), x.summary) for x in map(lookup, jaxsim.registered())]
    widths = [max(len(row[column]) for row in rows) for column in range(2)]
    for id, aliases, summary in rows:
        print(f"{id:{widths[0]}}  {aliases:{widths[1]}}  {summary}")
