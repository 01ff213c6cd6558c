"""Players of the arena: one that reads the state, one that maps its rays, and one of reflexes."""

from baselines.solvers.arena.braitenberg import Braitenberg
from baselines.solvers.arena.forager import Forager
from baselines.solvers.arena.planner import Planner

__all__ = ["Braitenberg", "Forager", "Planner"]
