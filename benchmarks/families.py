"""The id that stands for each family, where a benchmark takes one of each."""

from pathlib import Path

RESULTS = Path(__file__).parent / "results"
FAMILIES = {
    "mazes": "Maze-large-v0",
    "blocks": "Sokoban-v0",
    "BabyAI": "BabyAI-GoToLocal-v0",
    "2D robots": "Motion2D-p3-v0",
    "3D robots": "KinematicShelf3D-o5-v0",
    "arena": "Arena-v0",
    "Emberwake": "Emberwake-v0",
}
