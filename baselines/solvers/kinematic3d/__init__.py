"""Players for the 3D kinematic tasks."""

from baselines.solvers.kinematic3d.players import player_for

__all__ = ["player_for"]
