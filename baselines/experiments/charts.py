"""A report's plots."""

from pathlib import Path

import numpy as np

from baselines.experiments.report import Group, student
from jaxsim.bench.report import short_number
from jaxsim.render.plots import chart


def draw_scores(path: Path, groups: list[Group]) -> None:
    environments = list(dict.fromkeys(group.environment for group in groups))
    approaches = sorted({group.approach for group in groups})
    height, thickness = (
        1.5 + 0.22 * len(environments) * (len(approaches) + 1),
        0.8 / len(approaches),
    )
    title = "Episodes solved, with 95% intervals"
    with chart(path, title, legend=True, height=min(height, 100)) as (axes,):
        for number, approach in enumerate(approaches):
            own = [group for group in groups if group.approach == approach]
            mean, low, high = 100 * np.array([group.estimate("solved") for group in own]).T
            places = np.array([environments.index(group.environment) for group in own], float)
            places += (number - (len(approaches) - 1) / 2) * thickness
            errors = np.maximum([mean - low, high - mean], 0)
            axes.barh(places, mean, thickness, xerr=errors, capsize=2, label=approach)
        axes.set_yticks(range(len(environments)), environments)
        axes.set(xlabel="%", xlim=(0, 101), ylim=(len(environments) - 0.5, -0.5))


def draw_curves(path: Path, groups: list[Group]) -> None:
    """Of the groups' training, each in a panel of its own."""
    title = "Reward in training: the mean of the runs, with 95% intervals"
    with chart(path, title, panels=len(groups)) as panels:
        for axes, group in zip(panels, groups, strict=True):
            curves = [run.curve for run in group.runs if run.curve]
            steps = np.array(curves[0]["steps"], float)
            alike = [x["mean_reward"] for x in curves if x["steps"] == curves[0]["steps"]]
            rewards = np.array(alike, float).T
            known = ~np.isnan(rewards).all(1)
            points = [student(x[~np.isnan(x)]) for x in rewards[known]]
            mean, low, high = np.reshape(points, (-1, 3)).T
            axes.plot(steps[known], mean)
            axes.set_ylim(axes.get_ylim())
            axes.fill_between(steps[known], low, high, alpha=0.25, linewidth=0)
            axes.set_title(f"{group.environment}\n{group.approach}", fontsize=9)
            axes.set(xlabel="steps", xlim=(0, None))
            axes.xaxis.set_major_formatter(lambda count, _: short_number(count))
