"""Players for Sokoban and Labyrinth."""

from baselines.solvers.blocks.players import Pusher, Walker

__all__ = ["Pusher", "Walker"]
