import json
import os
import sys

import pytest
from standins import (
    DRIVE,
    DRIVE_IN_JAX,
    KEY,
    LABYRINTH,
    approach,
    fenced,
    model_service,
    needs_sandbox,
)

from baselines.synthesis import strips
from baselines.synthesis.sandbox import MARK
from baselines.worldmodel import pddl
from jaxsim.cli import main

pytestmark = [needs_sandbox, pytest.mark.xdist_group("synthesis")]
ROUND = (1000 * 3 + 2000 * 15) / 1e6  # dollars


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """No test can reach a real service, or has a key for one."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        monkeypatch.delenv(name)
    with model_service(monkeypatch):
        yield


@pytest.fixture
def run(tmp_path):
    def run(*flags, folder="out"):
        fixed = "approach=agentic environment=motion2d_easy num_eval_tasks=20 max_steps=100"
        main(["run", *fixed.split(), "approach.checks=30", *flags, f"hydra.run.dir={folder}"])
        return json.loads((tmp_path / folder / "results.json").read_text())

    return run


def test_a_policy_is_revised_through_every_mishap_and_scored_again_with_no_model(
    run, tmp_path, monkeypatch
):
    script = [
        fenced("def broken(:"),
        429,
        (fenced(DRIVE)[:-40], "max_tokens"),
        fenced(approach("while True: pass")),
        fenced(approach("return [0, 0, 0, 0, 0]")),
        fenced(DRIVE),
    ]
    with model_service(monkeypatch, *script) as requests:
        result = run("eval_timeout=2")
    prompts = [request["messages"][0]["content"] for request in requests]
    expected = "robot.x", "SyntaxError", "SyntaxError", "cut off", "endless loop", "solved 0 of 20"
    assert all(words in prompt for words, prompt in zip(expected, prompts, strict=True))
    assert (result["solve_rate"], result["agent_cost_usd"]) == (1, pytest.approx(5 * ROUND))
    assert (result["synthesis"]["output_tokens"], result["synthesis"]["stopped_because"]) == (
        10_000,
        "every check passed",
    )
    assert (tmp_path / "out/rounds/5/prompt.txt").read_text() == prompts[-1]
    kept = "".join(path.read_text() for path in tmp_path.glob("out/**/*.*"))
    assert KEY not in kept and str(result["per_episode"][0]["seed"]) not in "".join(prompts)
    assert run("approach.load_dir=out", folder="again")["per_episode"] == result["per_episode"]


def test_a_jittable_policy_is_checked_on_thousands_of_episodes_with_the_users_prompt(
    run, tmp_path, monkeypatch
):
    (tmp_path / "mine/Motion2D-p0-v0").mkdir(parents=True)
    (tmp_path / "mine/Motion2D-p0-v0/policy.txt").write_text(
        "Hurry, for $5.\r\n$description", "utf-8-sig"
    )
    with model_service(monkeypatch, fenced(DRIVE_IN_JAX)) as requests:
        assert run("approach.checks=2048", "approach.prompts=mine")["solve_rate"] == 1
    assert requests[0]["messages"][0]["content"].startswith("Hurry, for $5.\n# Motion2D-p0-v0")
    assert "2,048 of 2,048" in (tmp_path / "out/rounds/1/feedback.txt").read_text()


def test_the_budget_caps_each_reply_and_the_best_code_is_still_scored(run, monkeypatch):
    with model_service(monkeypatch, *[fenced(approach("return 'left'"))] * 9) as requests:
        result = run("approach.max_cost_usd=0.07", "approach.prices=[0,15]")
    assert [request["max_tokens"] for request in requests] == [4666, 2666]
    assert (
        "budget" in result["synthesis"]["stopped_because"] and result["num_crashed_episodes"] == 20
    )


@pytest.mark.parametrize(
    ("status", "tries", "name"), [(401, 1, "Authentication"), (429, 3, "RateLimit")]
)
def test_only_passing_faults_are_retried(run, monkeypatch, status, tries, name):
    with (
        model_service(monkeypatch, *[status] * 9) as requests,
        pytest.raises(SystemExit, match=name),
    ):
        run("approach.max_retries=2")
    assert len(requests) == tries


def test_a_command_works_in_its_folder_with_its_own_credential_alone(run, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.txt").write_text("private words")
    (agent := tmp_path / "agent.py").write_text(f"""#!{sys.executable}
import json, os, pathlib, socket, sys
prompt, answer = sys.stdin.read(), pathlib.Path("approach.py")
assert "ANTHROPIC_API_KEY" not in os.environ and not os.path.exists({str(secret)!r})
assert all(map(os.path.exists, ["environment.md", "source/rules.py", "primitives/plan_motion.py"]))
socket.create_connection(("127.0.0.1", int(sys.argv[1]))).close()
if "no plain file" in prompt:
    answer.unlink()
    answer.write_text({DRIVE!r})
else:
    answer.symlink_to({str(secret)!r})
print(os.environ["OWN_TOKEN"], sys.argv[2])
print(json.dumps({{"total_cost_usd": 0.25, "usage": {{"input_tokens": 7}}}}))
""")
    agent.chmod(0o755)
    monkeypatch.setenv("OWN_TOKEN", "its-own-token")
    port = os.environ["ANTHROPIC_BASE_URL"].rpartition(":")[2]
    result = run(
        "approach.proposer=command",
        f"approach.command='{agent} {port} {{budget}}'",
        "approach.credentials=OWN_TOKEN",
    )
    assert (
        result["solve_rate"],
        result["agent_cost_usd"],
        result["synthesis"]["input_tokens"],
    ) == (1, 0.5, 14)
    assert (tmp_path / "out/rounds/2/reply.txt").read_text().startswith("[credential] 1.75")
    assert "private words" not in (tmp_path / "out/rounds/1/proposal.json").read_text()


def test_with_no_sandbox_nothing_is_asked_or_run(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with (
        model_service(monkeypatch) as requests,
        pytest.raises(SystemExit, match="install bubblewrap"),
    ):
        run()
    (tmp_path / "kept.py").write_text(MARK + "open('ran', 'w')")
    with pytest.raises(SystemExit, match="install bubblewrap"):
        main(["run", "approach.load_dir=kept.py"])
    assert not requests and not (tmp_path / "ran").exists()


def test_a_world_model_is_revised_planned_with_and_carried_to_another_game(
    tmp_path, monkeypatch, capsys
):
    script = [
        LABYRINTH.replace("10 * won", "won"),
        LABYRINTH.replace("(:init)", "(:init"),
        LABYRINTH,
        LABYRINTH.replace('"goal"', '"cheese"')
        .replace("objects goal", "objects cheese")
        .replace("taken goal", "taken cheese"),
    ]
    command = "learn --transfer labyrinth:maze --learner llm --levels 2 --set checks=300"
    with model_service(monkeypatch, *map(fenced, script)) as requests:
        main([*command.split(), "--out", "first"])
    prompts = [request["messages"][0]["content"] for request in requests]
    expected = (
        '"avatar": [[',
        "reward 10.0, done True\nYours",
        "problem cannot be read",
        "KeyError: 'goal'",
    )
    assert all(words in prompt for words, prompt in zip(expected, prompts, strict=True))
    plans = json.loads((tmp_path / "first/2-maze/plans.json").read_text())
    assert [(x["solved"], x["plans"][0][0][0]) for x in plans["levels"]] == [
        (True, "(take cheese)")
    ] * 2
    assert plans["source"]["game"] == "labyrinth" and (tmp_path / "runs/library/maze.json").exists()

    capsys.readouterr()
    main([*command.split(), "--scratch", "--set", "load_dir=first"])
    assert capsys.readouterr().out.count("solved: 2 of 2") == 2


def test_written_pddl_is_solved_alike_by_both_planners():
    domain = """(define (domain d) (:requirements :strips :typing) (:types key - thing thing door)
      (:constants exit - door) (:predicates (has ?t - thing) (fits ?k - key ?d - door) (out))
      (:action take :parameters (?t - thing) :precondition (and) :effect (has ?t))
      (:action leave :parameters (?k - key) :precondition (and (has ?k) (fits ?k exit))
        :effect (and (out) (not (has ?k)))))"""
    problem = """(define (problem p) (:domain d) (:objects a b - key hatch - door)
      (:init (fits a hatch) (fits b exit)) (:goal (out)))"""
    parsed, plan = strips.read(domain, problem), [("take", "b"), ("leave", "b"), (strips.FINISH,)]
    assert pddl.solve(parsed) == pddl.solve_with(pddl.find_fast_downward(), parsed) == plan
    with pytest.raises(ValueError, match="may not have a `not`"):
        strips.read(domain, problem.replace("(out)", "(not (out))"))
