"""Policies to compare against: random, scripted and learned, with one way to score them."""

from baselines import ppo
from baselines.evaluation import Evaluation, evaluate
from baselines.solvers import explorer, solver
from jaxsim import Policy, random_policy

__all__ = ["Evaluation", "Policy", "evaluate", "explorer", "ppo", "random_policy", "solver"]
