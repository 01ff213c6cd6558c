"""Learn a grid game's rules from play, plan with them, and carry them to other games."""

from baselines.worldmodel.agent import Agent
from baselines.worldmodel.env import LearnedEnv
from baselines.worldmodel.games import GAMES, MOVES, Game, game, game_of
from baselines.worldmodel.learner import Learner
from baselines.worldmodel.model import Model, load, save
from baselines.worldmodel.situations import Field, Schema, Situation

__all__ = [
    "GAMES",
    "MOVES",
    "Agent",
    "Field",
    "Game",
    "LearnedEnv",
    "Learner",
    "Model",
    "Schema",
    "Situation",
    "game",
    "game_of",
    "load",
    "save",
]
