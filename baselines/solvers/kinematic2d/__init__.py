"""Players for the 2D kinematic tasks, and the motion planner that they share."""

from baselines.solvers.kinematic2d.planner import Plan, plan_motion
from baselines.solvers.kinematic2d.policy import Solver

__all__ = ["Plan", "Solver", "plan_motion"]
