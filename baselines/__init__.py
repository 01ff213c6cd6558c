"""Policies to compare against: random, scripted and learned, with one way to score them."""

from baselines import ppo
from baselines.evaluation import Evaluation, evaluate
from baselines.solvers import braitenberg, explorer, solver
from baselines.solvers.kinematic2d import Plan, plan_motion
from jaxsim import Policy, random_policy

__all__ = [
    "Evaluation",
    "Plan",
    "Policy",
    "braitenberg",
    "evaluate",
    "explorer",
    "plan_motion",
    "ppo",
    "random_policy",
    "solver",
]
