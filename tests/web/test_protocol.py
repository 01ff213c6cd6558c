import asyncio
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

import jax
import numpy as np
import pytest
from support import KEY, MAPS, map_data, write_map
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import jaxsim
from baselines.solvers.si2 import ExplorerAgent
from jaxsim.cli import main
from jaxsim.viewer.agents import RandomAgent
from jaxsim.viewer.web.maps import Maps
from jaxsim.viewer.web.run import ACTIONS, Run

pytestmark = pytest.mark.xdist_group("web")


class Client:
    def __init__(self, connection):
        self.connection = connection

    def send(self, action, **fields):
        self.connection.send(json.dumps({"action": action, **fields}))
        return self

    def next(self):
        return json.loads(self.connection.recv(60))

    def until(self, test):
        while not test(message := self.next()):
            pass
        return message


@contextmanager
def join(site, role):
    with connect(site.agents, proxy=None) as connection:
        connection.send(json.dumps({"client": role}))
        assert connection.ping().wait(60)  # by then the greeting has arrived
        yield Client(connection)


@pytest.fixture
def frontend(site):
    with join(site, "frontend") as client:
        assert "bend.json" in client.next()["maps"]
        client.send("stop_sim").next()
        yield client


def test_a_whole_run_with_its_quirks(site, frontend):
    with join(site, "agent") as agent:
        update = frontend.send("load_map", filename="bend.json").next()
        assert update["state"] == {"agent_pos": [0, 0], "visits": {"0,0": 1}, "hits": {}}
        assert (update["running"], update["agent_connected"], update["map"]["width"]) == (0, 1, 3)
        first = {"type": "state", "position": [0, 0], "valid_actions": ["E"], "target": [2, 1]}
        first |= {"start": [0, 0], "width": 3, "height": 2, "objective_reached": True}
        assert [agent.next(), agent.next()] == [{"type": "reset"}, first]

        agent.send("move", direction="E").connection.ping().wait(60)  # dropped, since it is halted
        assert frontend.send("start_sim").next()["running"]
        assert agent.next() == first | {"objective_reached": False}
        for bad in ("{", "[]", '{"action": "start_sim"}', b"\xff", "[" * 100_000):
            agent.connection.send(bad)
        agent.send("telemetry", data={"note": "<b>"})
        assert frontend.next() == {"type": "agent_telemetry", "data": {"note": "<b>"}}
        for direction in ("N", "S", ["nowhere"], "E", "S", "E"):
            state, update = agent.send("move", direction=direction).next(), frontend.next()
        assert state["objective_reached"] and not update["running"]
        assert update["state"]["visits"] == {"0,0": 2, "1,0": 1, "1,1": 1, "2,1": 1}
        assert update["state"]["hits"] == {"0,1": 1}

        assert frontend.send("load_map", filename="none").next()["state"] == update["state"]
        assert [agent.next()["type"], agent.next()["position"]] == ["reset", [2, 1]]
        assert frontend.send("start_sim").next()["state"]["agent_pos"] == [0, 0]
        assert not agent.next()["objective_reached"]
    with join(site, "agent") as late:  # the first left in mid-run
        assert not late.next()["objective_reached"]
        assert not frontend.send("stop_sim").next()["running"]
        frontend.send("reset_sim")
        assert late.next() == {"type": "reset"}


@pytest.mark.parametrize("name", [path.name for path in sorted(MAPS.glob("*.json"))])
def test_a_run_is_that_of_the_environment(name):
    run = Run(Maps(MAPS).read(name))
    env, params = jaxsim.make(f"{run.data.type.title()}-v0", levels=MAPS / name, obs="position")
    state, step = env.reset(KEY, params)[1], jax.jit(env.step_env)
    run.rewind(running=True)
    for direction in np.random.default_rng(0).choice([*ACTIONS, "?"], 3000).tolist():
        run.move(direction)
        obs, state, _, won, _ = step(KEY, state, ACTIONS.get(direction, 9), params)
        told, obs = json.loads(run.for_agent()), obs.tolist()
        assert (told["position"], told["objective_reached"]) == (obs[1::-1], won)
        assert told["valid_actions"] == [way for way, i in ACTIONS.items() if obs[4 + i]]
        if won:
            break
    for table in ("visits", "hits"):
        counts = np.asarray(getattr(state, table))
        assert run.for_frontend()[table] == {
            f"{x},{y}": counts[y, x] for y, x in np.argwhere(counts)
        }


def test_saving_stays_in_the_folder_and_says_what_is_wrong(site, frontend):
    good = map_data(["S.T"])
    for name in ("../../out", "C:\\maps\\out.json"):
        assert frontend.send("save_map", filename=name, map_data=good).next()["success"]
        assert "out.json" in frontend.next()["maps"]
    for name, data, cause in [
        ("..", good, "needs a name"),
        ("a\0", good, "needs a name"),
        ("a" * 999, good, "limited"),
        (7, good, "text"),
        ("out", good | {"width": 9}, "ragged"),
        ("out", {"width": 1}, "no height"),
    ]:
        assert cause in frontend.send("save_map", filename=name, map_data=data).next()["error"]
    assert json.loads((site.folder / "maps/out.json").read_text()) == good
    write_map(site.folder / "secret.json", ["ST"])
    assert "cannot be read" in frontend.send("load_map", filename="../secret.json").next()["notice"]


def test_strangers_are_turned_away_and_the_server_goes_on(site, frontend):
    with connect(site.agents, proxy=None) as second:
        second.send('{"client": "frontend"}')
        assert Client(second).next()["type"] == "error"
    for greeting, code in (("hello", 1000), ('{"client": []}', 1000), ("x" * 2**21, 1009)):
        with connect(site.agents, proxy=None) as stranger, pytest.raises(ConnectionClosed):
            stranger.send(greeting)
            stranger.recv(10)
        assert stranger.close_code in (code, 1006)
    for address in (site.agents, site.page.replace("http", "ws") + "/editor"):
        for origin in ("http://example.com", "null", "http://127.0.0.1:1", "http://a:b"):
            with (
                pytest.raises(InvalidStatus, match="403"),
                connect(address, origin=origin, proxy=None),
            ):
                pass
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(OSError, match="404") as refusal:
        opener.open(f"{site.page}/../server.py")
    refusal.value.close()
    assert frontend.send("stop_sim").next()["type"] == "update"


def test_a_viewer_that_reads_nothing_holds_up_no_agent_and_gets_the_last_state(site, frontend):
    write_map(site.folder / "maps/wide.json", ["S" + "." * 100] + ["." * 101] * 99 + ["T" * 101])
    frontend.send("load_map", filename="wide").send("start_sim").until(lambda x: x["running"])
    with join(site, "agent") as agent:
        agent.next()
        for _ in range(3000):  # its updates would fill any socket's buffers
            agent.send("move", direction="?").next()
    frontend.until(lambda update: update["state"]["visits"] == {"0,0": 3001})


@pytest.mark.parametrize("kind", [RandomAgent, ExplorerAgent])
def test_agents_finish_mazes_and_rooms_twice_over(site, frontend, kind):
    write_map(site.folder / "maps/ring.json", ["S#.", ".#.", "###"], teleport=True)

    def watch():
        for name in ("bend", "ring"):
            frontend.send("load_map", filename=name)
            for _ in range(2):
                frontend.send("start_sim").until(lambda message: message.get("running"))
                frontend.until(lambda message: message.get("solved"))

    async def both():
        playing = asyncio.create_task(kind(site.agents, delay=0).run())
        await asyncio.to_thread(watch)
        assert not playing.done()
        playing.cancel()

    asyncio.run(both())


def test_the_keyboard_agent_reads_a_terminal(site, frontend):
    frontend.send("load_map", filename="bend").next()
    ours, theirs = os.openpty()
    command = [sys.executable, "-c", "import jaxsim.cli; jaxsim.cli.main()", "agent", "keyboard"]
    with subprocess.Popen([*command, "--server", site.agents], stdin=theirs) as agent:
        try:
            while not frontend.send("stop_sim").next()["agent_connected"]:
                assert agent.poll() is None
                time.sleep(0.05)
            frontend.send("start_sim")
            os.write(ours, b"dxSd")
            frontend.until(lambda message: message.get("solved"))
        finally:
            agent.kill()
            os.close(ours)
            os.close(theirs)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SystemExit, match=f"Port {port} is in use.*--agent-port"):
            main(["serve", "--port", "0", "--agent-port", str(port)])
