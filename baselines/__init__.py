"""Policies to compare against: random, scripted and learned, with one way to score them."""

from baselines import ppo
from baselines.demonstrations import Demonstrations, demonstrations
from baselines.evaluation import Evaluation, evaluate
from baselines.solvers import braitenberg, explorer, solver
from baselines.solvers.kinematic2d import Plan, plan_motion
from jaxsim import Policy, random_policy

__all__ = [
    "Demonstrations",
    "Evaluation",
    "Plan",
    "Policy",
    "braitenberg",
    "demonstrations",
    "evaluate",
    "explorer",
    "plan_motion",
    "ppo",
    "random_policy",
    "solver",
]
