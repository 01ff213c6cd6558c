"""Who writes the code: a model behind an API, or a coding agent's command."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

import pydantic

from baselines.synthesis.options import Options
from baselines.synthesis.sandbox import Grant, Sandbox
from jaxsim.core.errors import require
from jaxsim.core.files import write_text

MAX_CODE_BYTES = 1_000_000
# Dollars for a million tokens in, and out. Give `prices` for any other model.
PRICES = {"claude-haiku-4-5": (1, 5), "claude-sonnet-4-6": (3, 15), "claude-opus-4-6": (5, 25)}
_LEAST_REPLY = 1024  # tokens; with less in the budget it is not worth asking
_BLOCK = re.compile(r"^```(?:python|py)[ \t]*\r?\n(.*?)^```", re.S | re.M | re.I)


class Proposal(pydantic.BaseModel):
    reply: str
    code: str | None = None
    flaw: str | None = None  # why there is no code
    input_tokens: int | None = None  # None where a command does not say
    output_tokens: int | None = None
    cost_usd: float | None = pydantic.Field(default=None, ge=0, allow_inf_nan=False)


class Stop(Exception):
    """No more can be proposed."""


class Proposer(Protocol):
    closing: str  # the prompt that says how to answer

    def propose(self, prompt: str, dollars: float) -> Proposal: ...


class Api:
    """Anthropic's client finds the key, and retries rate limits and passing faults by itself."""

    closing = "reply"

    def __init__(self, options: Options) -> None:
        self._options, self._anthropic = options, require("anthropic", "synthesis")
        prices = options.prices or PRICES.get(options.model)
        if prices is None:
            raise ValueError(
                f"The budget needs the prices of {options.model}. Set prices=[IN,OUT], in dollars "
                "for a million tokens."
            )
        self._price_in, self._price_out = (price / 1e6 for price in prices)

    def propose(self, prompt: str, dollars: float) -> Proposal:
        # No token is shorter than a byte, so even the longest reply stays within the budget.
        options, spare = self._options, dollars - self._price_in * (len(prompt.encode()) + 100)
        most = min(options.max_tokens, int(spare / max(self._price_out, 1e-12)))
        if most < min(_LEAST_REPLY, options.max_tokens):
            raise Stop("the budget has too little left for another round")
        settings = {"max_retries": options.max_retries, "timeout": options.proposal_timeout}
        try:
            with self._anthropic.Anthropic(base_url=options.base_url, **settings) as client:
                messages = [{"role": "user", "content": prompt}]
                answer = client.messages.create(
                    model=options.model, max_tokens=most, messages=messages
                )
        except self._anthropic.AnthropicError as error:
            raise Stop(f"the model's API failed with {type(error).__name__}: {error}") from None
        except TypeError as error:  # the client's way to say that it has no key
            raise Stop(f"set ANTHROPIC_API_KEY. The client said: {error}") from None
        reply = "".join(block.text for block in answer.content if block.type == "text")
        used, written, blocks = (
            answer.usage.input_tokens,
            answer.usage.output_tokens,
            _BLOCK.findall(reply),
        )
        cost = used * self._price_in + written * self._price_out
        proposal = Proposal(reply=reply, input_tokens=used, output_tokens=written, cost_usd=cost)
        if answer.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            proposal.flaw = "Your reply was cut off at its length limit. Write less."
        elif not blocks:
            proposal.flaw = "Your reply had no block of Python."
        else:
            proposal.code = blocks[-1]
        return proposal


class Command:
    """It reads the prompt from its input, and writes one file in its folder."""

    closing = "folder"

    def __init__(
        self, options: Options, sandbox: Sandbox, answer: Path, library: Mapping[str, Path]
    ) -> None:
        self._options, self._sandbox, self._answer = options, sandbox, answer
        if not options.command:
            raise ValueError("Set command= to the coding agent's command line.")
        if missing := [name for name in options.credentials if name not in os.environ]:
            raise ValueError(f"The environment variable {missing[0]} is not set.")
        paths = [Path(path).expanduser().absolute() for path in options.mounts]
        self._command = list(options.command)
        if not options.image:
            if (found := shutil.which(self._command[0])) is None:
                raise ValueError(f"The command {self._command[0]} was not found.")
            paths.append(Path(found).resolve())
            self._command[0] = str(paths[-1])
        if absent := [path for path in paths if not path.exists()]:
            raise ValueError(f"{absent[0]} does not exist, so it cannot be mounted.")
        secrets = {name: os.environ[name] for name in options.credentials}
        self._grant = Grant(
            {**library, **{str(path): path for path in paths}}, secrets, network=True
        )

    def propose(self, prompt: str, dollars: float) -> Proposal:
        command = [word.replace("{budget}", f"{dollars:.2f}") for word in self._command]
        seconds, folder = self._options.proposal_timeout, self._answer.parent
        write_text(folder / "PROMPT.md", prompt)
        with tempfile.TemporaryFile() as output, (folder / "PROMPT.md").open("rb") as given:
            streams = {"stdin": given, "stdout": output, "stderr": output}
            process = self._sandbox.run(command, folder, self._grant, **streams)  # type: ignore[arg-type]
            try:
                flaw = process.wait(seconds) and f"It ended with status {process.returncode}."
            except subprocess.TimeoutExpired:
                flaw = f"You ran out of time, after {seconds:g} seconds."
            finally:
                process.kill()
                process.wait()
            output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_CODE_BYTES))
            proposal = _with_usage(self._hidden(output.read()))
        # A link could name any file outside, which we can read and it cannot.
        if self._answer.is_symlink() or not self._answer.is_file():
            proposal.flaw = flaw or f"You wrote no plain file named {self._answer.name}."
        elif self._answer.stat().st_size > MAX_CODE_BYTES:
            proposal.flaw = f"{self._answer.name} is over the limit of {MAX_CODE_BYTES:,} bytes."
        else:
            proposal.code = self._hidden(self._answer.read_bytes())
        return proposal

    def _hidden(self, data: bytes) -> str:
        """As text, without the credentials."""
        text = data.decode("utf-8-sig", "replace")
        for secret in filter(None, self._grant.secrets.values()):
            text = text.replace(secret, "[credential]")
        return text


def _with_usage(reply: str) -> Proposal:
    """A command may end with a line of JSON that has `total_cost_usd` and `usage`."""
    with contextlib.suppress(ValueError, AttributeError, RecursionError):
        last = json.loads(reply.strip().rpartition("\n")[2])
        tokens = {x: last.get("usage", {}).get(x) for x in ("input_tokens", "output_tokens")}
        return Proposal(reply=reply, cost_usd=last.get("total_cost_usd"), **tokens)
    return Proposal(reply=reply)
