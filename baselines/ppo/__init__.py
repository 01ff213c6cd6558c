"""Proximal policy optimization as one pure function."""

from baselines.ppo.config import Config
from baselines.ppo.policy import TrainedPolicy
from baselines.ppo.presets import preset
from baselines.ppo.progress import fit
from baselines.ppo.storage import load, save
from baselines.ppo.training import Curve, train

__all__ = ["Config", "Curve", "TrainedPolicy", "fit", "load", "preset", "save", "train"]
