import os
import socket
import subprocess
import sys

import pytest
from support import KEY, ROOT

import jaxsim


def start(devices, *arguments):
    variables = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(devices)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=variables, **pipes)


def finish(*processes):
    try:
        outputs = [process.communicate(timeout=300) for process in processes]
    finally:
        for process in processes:
            process.kill()
    for process, (_, errors) in zip(processes, outputs, strict=True):
        assert process.returncode == 0, errors
    return [printed for printed, _ in outputs]


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def test_eight_devices_agree_with_one(tmp_path):
    assert finish(start(8, ROOT / "tests/sharded.py", tmp_path))


def test_two_processes_agree_with_one_device_and_each_other(tmp_path):
    script = ROOT / "tests/sharded.py", tmp_path, free_address(), 2
    one, other = finish(start(1, *script, 0), start(1, *script, 1))
    assert one.split()[-1] == other.split()[-1]


def test_only_the_first_process_of_a_command_writes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = f"train small_maze --steps 9000 --coordinator {free_address()} --processes 2 --process"
    command = "-c", "import jaxsim.cli; jaxsim.cli.main()", *flags.split()
    one, other = finish(start(1, *command, 0), start(1, *command, 1))
    assert "Saved" in one and "Saved" not in other
    assert [path.name for path in tmp_path.glob("runs/*")] == ["Maze-small-v0-1"]


@pytest.mark.parametrize("devices", ["gpu", 0, 99, [], ["cpu"]])
def test_bad_devices_are_refused(devices):
    env, params = jaxsim.make("Maze-small-v0")
    policy = jaxsim.random_policy(env, params)
    with pytest.raises(ValueError, match="devices"):
        jaxsim.rollout(env, params, policy, KEY, num_envs=1, num_steps=1, devices=devices)
