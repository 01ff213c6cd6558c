import os
import socket
import subprocess
import sys

import psutil
import pytest
from standins import needs_sandbox

from baselines.experiments.hosting import Crashed, Guest
from baselines.synthesis.sandbox import Grant, Sandbox

pytestmark = needs_sandbox


@pytest.fixture
def load(tmp_path):
    def load(code, seconds=30):
        (tmp_path / "code.py").write_text(code)
        with Guest(
            tmp_path / "code.py", tmp_path / "log", {}, Sandbox(memory_gb=0.5).launch
        ) as guest:
            guest.allow(seconds)
            return guest.call("load", guest.path, 0)

    return load


def test_it_sees_no_home_or_key_and_writes_only_to_its_own_folder(load, tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    (secret := tmp_path / "home/secret").write_text("private")
    monkeypatch.setenv("HOME", str(secret.parent))
    monkeypatch.setenv("SOME_API_KEY", "private")
    assert "fine" in load(
        "import os; open('own', 'w').close(); fine = 1; assert 'private' not in str(os.environ)"
    )
    with pytest.raises(Crashed, match="FileNotFoundError"):
        load(f"open({str(secret)!r})")
    for place in (tmp_path, sys.prefix, "/", "/dev/shm", "/library/guest"):
        with pytest.raises(Crashed, match=r"Read-only|FileNotFoundError"):
            load(f"open('{place}/new', 'w')")
    assert {path.name for path in tmp_path.iterdir()} == {"home", "code.py", "log"}
    with pytest.raises(Crashed, match=r"ModuleNotFoundError|ImportError"):
        load("from baselines import solver")


def test_it_cannot_reach_a_port_that_is_open_outside(load):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        with pytest.raises(Crashed, match="ConnectionRefusedError"):
            load(f"import socket; socket.create_connection({server.getsockname()})")


def test_time_and_memory_are_limited_and_nothing_is_left_running(load):
    with pytest.raises(Crashed, match="MemoryError"):
        load("bytearray(10**9)")
    with pytest.raises(Crashed, match="process ended"):  # each is within the limit, and not both
        load("import os, time; os.fork(); held = b'x' * 300_000_000; time.sleep(60)")
    with pytest.raises(TimeoutError):
        load(
            "import subprocess; subprocess.run(['sleep', '987.5'], start_new_session=True)",
            2,
        )
    left = [x for x in psutil.process_iter(["cmdline"]) if x.info["cmdline"] == ["sleep", "987.5"]]
    assert not psutil.wait_procs(left, 5)[1]


def test_docker_is_asked_for_the_same_isolation(tmp_path, monkeypatch):
    (tmp_path / "docker").write_text('#!/bin/sh\n[ "$1" = rm ] || echo "$@"\n')
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    sandbox, pipe = Sandbox(1, "own-image"), {"stdout": subprocess.PIPE, "text": True}
    closed = sandbox.run(["true"], tmp_path, Grant(), **pipe).communicate()[0].split()
    assert {"--network=none", "--read-only", f"--memory={2**30}", "own-image"} < set(closed)
    grant = Grant(secrets={"TOKEN": "private"}, network=True)
    agent = sandbox.run(["true"], tmp_path, grant, **pipe).communicate()[0]
    assert "--env=TOKEN " in agent and "private" not in agent and "--network" not in agent
