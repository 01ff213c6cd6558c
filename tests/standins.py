"""A scripted model service on loopback, and code for it to reply with."""

import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
KEY = "stand-in-key"


def fenced(code):
    return f"Here it is.\n```python\n{code}\n```"


@contextmanager
def model_service(monkeypatch, *script):
    """An entry is a reply, a (reply, stop reason), or an error's status. Yields the requests."""
    requests, replies = [], iter(script)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            entry = next(replies, 400)
            status, body = entry, {"type": "error", "error": {"type": "scripted", "message": "no"}}
            if not isinstance(entry, int):
                text, reason = entry if isinstance(entry, tuple) else (entry, "end_turn")
                status, body = 200, {"type": "message", "role": "assistant", "stop_reason": reason}
                body |= {"content": [{"type": "text", "text": text}]}
                body |= {"usage": {"input_tokens": 1000, "output_tokens": 2000}}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield requests
        finally:
            server.shutdown()


def approach(body):
    return f"""
class GeneratedApproach:
    def __init__(self, action_space, observation_space, primitives): ...
    def reset(self, state, info): ...
    def get_action(self, state):
        {body}
"""


# In Motion2D-p0 nothing is in the way, and entries 9 and 10 are the target's corner.
DRIVE = approach("return [*(state[9:11] + 0.12 - state[:2]).clip(-0.05, 0.05), 0, 0, 0]")
DRIVE_IN_JAX = """
import jax.numpy as jnp

def policy(key, obs):
    return jnp.pad(jnp.clip(obs[9:11] + 0.12 - obs[:2], -0.05, 0.05), (0, 3))
"""
LABYRINTH = '''
MOVES = {"right": (1, 0), "left": (-1, 0), "up": (0, 1), "down": (0, -1), "wait": (0, 0)}

def transition_model(state, action):
    ahead = [a + b for a, b in zip(state["avatar"][0], MOVES[action])]
    if ahead in state["trap"]:
        return state | {"avatar": []}, 0, True
    if ahead in state["wall"]:
        return state, 0, False
    won = ahead in state["goal"]
    return state | {"avatar": [ahead], "goal": [] if won else state["goal"]}, 10 * won, won

DOMAIN = """(define (domain walk) (:requirements :strips :typing) (:types prize)
  (:predicates (taken ?x - prize))
  (:action take :parameters (?x - prize) :precondition (and) :effect (taken ?x)))"""

def problem(state):
    return """(define (problem p) (:domain walk)
      (:objects goal - prize) (:init) (:goal (taken goal)))"""

PREDICATES = {"taken": lambda state, name: not state[name]}
'''
