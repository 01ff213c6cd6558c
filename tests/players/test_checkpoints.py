import csv
import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
from support import KEY, THOROUGH, assert_same, keys
from toy_tasks import TwoRooms

from baselines import ppo
from baselines.ppo.logs import Logs

ENV = TwoRooms(limit=3)
CONFIG = ppo.Config(total_steps=20_000, num_envs=8, num_steps=4, hidden=(8,))


def fit(folder, config=CONFIG, key=KEY, env=ENV, **options):
    return ppo.fit(env, env.default_params, config, key, folder=folder, **options)


def test_ctrl_c_saves_and_the_run_goes_on_to_the_same_bits(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        once = iter([signal.SIGINT])
        patch.setattr(Logs, "write", lambda *_: [signal.raise_signal(x) for x in once])
        assert len(fit(tmp_path)[1].steps) < 100
    assert_same(fit(tmp_path, tensorboard=True), whole := fit(None))
    with (tmp_path / "curve.csv").open() as file:
        assert [int(row["steps"]) for row in csv.DictReader(file)] == whole[1].steps.tolist()
    assert b"mean_reward" in next(tmp_path.glob("tensorboard/*")).read_bytes()


def test_a_mismatched_busy_or_damaged_checkpoint_is_refused_by_cause(tmp_path, monkeypatch):
    def second_run(*_):
        with pytest.raises(ValueError, match="in use by another process"):
            fit(tmp_path)

    with monkeypatch.context() as patch:
        patch.setattr(Logs, "write", second_run)
        fit(tmp_path)
    for changes, cause in [
        ({"config": CONFIG.replace(gamma=0.5)}, "gamma was 0.99, and is 0.5"),
        ({"key": keys(1)[0]}, "the key was"),
        ({"env": TwoRooms(limit=4)}, "another run"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fit(tmp_path, **changes)

    about = tmp_path / "checkpoints/625/about/metadata"
    whole = json.loads(about.read_text())
    for changes, cause in [({"sha256": "0"}, "do not match"), ({"version": 2}, "newer jaxsim")]:
        about.write_text(json.dumps(whole | changes))
        with pytest.raises(ValueError, match=cause):
            fit(tmp_path)
    about.write_text(json.dumps(whole))
    for path in tmp_path.glob("checkpoints/625/learner/**/d/*"):
        path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(ValueError, match=r"625 is damaged.*Delete that folder"):
        fit(tmp_path)


def test_kills_at_random_moments_lose_nothing(tmp_path):
    kills = 20 if THOROUGH else 2
    flags = f"train small_maze --steps {400_000 * kills} --set hidden=8 --set num_epochs=1"
    draws = random.Random(0)

    def start(*arguments):
        command = sys.executable, "-c", "import jaxsim.cli; jaxsim.cli.main()"
        return subprocess.Popen([*command, *arguments], cwd=tmp_path, stderr=subprocess.DEVNULL)

    def saved():
        return {path.name for path in tmp_path.glob("broken/checkpoints/*[0-9]")}

    assert start(*flags.split(), "--out", "whole").wait() == 0
    for kill in range(kills):
        before, process = saved(), start(*flags.split(), "--resume", "broken", "--save-every", "0")
        # It saves without a pause, so many kills land in a write. Every fourth comes as it starts.
        while saved() == before and process.poll() is None and kill % 4 != 3:
            time.sleep(0.005)
        time.sleep(draws.uniform(0, 5 if kill % 4 == 3 else 0.25))
        os.kill(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
    assert start("train", "--resume", "broken").wait() == 0
    one, other = (tmp_path / name for name in ("whole", "broken"))
    assert_same(ppo.load(one / "policy.npz"), ppo.load(other / "policy.npz"))
    assert (one / "curve.csv").read_bytes() == (other / "curve.csv").read_bytes()
