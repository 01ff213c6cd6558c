"""Mazes and rooms on a grid."""

from jaxsim.core.registry import register

register(
    "Maze-small-v0",
    "jaxsim.envs.maze.env:SmallMaze",
    summary="RoboCode's maze, 3 to 5 cells a side",
    aliases=("small_maze",),
)
register(
    "Maze-large-v0",
    "jaxsim.envs.maze.env:LargeMaze",
    summary="RoboCode's maze, 10 to 15 cells a side",
    aliases=("large_maze",),
)
register(
    "Maze-perfect-v0",
    "jaxsim.envs.maze.env:PerfectMaze",
    summary="One route between any two cells, up to 101x101",
)
register("Maze-v0", "jaxsim.envs.maze.env:SI2Maze", summary="SI2 rules and maps: reach the target")
register("Room-v0", "jaxsim.envs.maze.env:SI2Room", summary="SI2 rules and maps: visit every cell")
