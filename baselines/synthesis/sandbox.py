"""Where generated code and coding agents run: bubblewrap, or else Docker."""

import contextlib
import os
import shutil
import site
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

import baselines
import jaxsim
from baselines.experiments import hosting

MARK = "# Written by a language model. jaxsim runs it only in a sandbox.\n"
WORK, LIBRARY = "/work", "/library"  # as they are seen from inside
MAX_DISK_BYTES, MAX_PROCESSES = 2**30, 256
_SYSTEM = "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"
_NETWORK = "/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl", "/etc/pki"
_REFUSAL = (
    "Generated code runs only in a sandbox, and there is none. On Linux, install bubblewrap "
    "(apt install bubblewrap). Elsewhere, start Docker and set image= to one that has Python with "
    "numpy, gymnasium and jax."
)


@dataclass(frozen=True)
class Grant:
    """What a process gets besides its own folder."""

    mounts: Mapping[str, Path] = field(default_factory=dict)  # to read, by their place inside
    secrets: Mapping[str, str] = field(default_factory=dict)  # environment variables
    network: bool = False


class Sandbox:
    """Raises `ValueError` if there is no tool that works."""

    def __init__(self, memory_gb: float = 4, image: str | None = None) -> None:
        self._memory, self._image = int(memory_gb * 2**30), image
        self._tool = shutil.which("docker" if image else "bwrap")
        if self._tool is None:
            raise ValueError(_REFUSAL)
        with tempfile.TemporaryDirectory() as folder:
            trial = self.run(["true"], Path(folder), Grant(), stderr=subprocess.PIPE, text=True)
            complaint = trial.communicate()[1]
        if trial.returncode:
            raise ValueError(f"{_REFUSAL} {self._tool} said: {complaint.strip()}")

    def launch(self, program: Path, **streams: Any) -> tuple[subprocess.Popen, str]:
        """A `hosting.Launcher`. The program gets a copy of itself, in a folder that is not kept."""
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        shutil.copyfile(program, Path(scratch.name, program.name))
        command = hosting.command("python3" if self._image else sys.executable, LIBRARY)
        grant = Grant({f"{LIBRARY}/guest": hosting.GUEST})
        process = self.run(command, Path(scratch.name), grant, scratch.cleanup, **streams)
        return process, f"{WORK}/{program.name}"

    def run(
        self,
        command: list[str],
        folder: Path,
        grant: Grant,
        after: Callable[[], None] = lambda: None,
        **streams: Any,
    ) -> subprocess.Popen:
        """Killing the process that is returned ends all that it has started."""
        name, own = f"jaxsim-{uuid.uuid4().hex}", {"HOME": WORK, "TMPDIR": WORK, "LANG": "C.UTF-8"}
        own |= {"PYTHONPATH": LIBRARY, "JAX_PLATFORMS": "cpu", "OPENBLAS_NUM_THREADS": "1"}
        # The shell's units are kilobytes and blocks of 512 bytes.
        limits = f'ulimit -d {self._memory >> 10}; ulimit -f {MAX_DISK_BYTES >> 9}; exec "$@"'
        if self._image:
            flags, variables = (
                self._docker(name, folder, grant, own),
                {**os.environ, **grant.secrets},
            )
        else:
            path = os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath])
            flags, variables = _bubblewrap(folder, grant), {**own, "PATH": path, **grant.secrets}
        whole = [str(self._tool), *flags, "/bin/sh", "-c", limits, "sh", *command]
        process = subprocess.Popen(whole, env=variables, start_new_session=True, **streams)
        threading.Thread(target=self._watch, args=(process, folder, name, after)).start()
        return process

    def _docker(self, name: str, folder: Path, grant: Grant, own: dict[str, str]) -> list[str]:
        flags = ["run", "--rm", "--interactive", "--read-only", "--pull=never", f"--name={name}"]
        flags += ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--entrypoint="]
        flags += [f"--memory={self._memory}", f"--pids-limit={MAX_PROCESSES}", f"--workdir={WORK}"]
        flags += [f"--user={os.getuid()}:{os.getgid()}", f"--volume={folder.absolute()}:{WORK}"]
        flags += [] if grant.network else ["--network=none"]
        flags += [f"--volume={path}:{place}:ro" for place, path in grant.mounts.items()]
        flags += [f"--env={x}" for x in (*map("=".join, own.items()), *grant.secrets)]
        return [*flags, "--", str(self._image)]

    def _watch(self, process: Any, folder: Path, name: str, after: Callable[[], None]) -> None:
        """A ulimit is for one process and one file. This keeps their sums in bounds too."""
        while process.poll() is None:
            with contextlib.suppress(psutil.Error, OSError):
                family = psutil.Process(process.pid).children(recursive=True)
                if (
                    len(family) > MAX_PROCESSES
                    or sum(each.memory_info().rss for each in family) > self._memory
                    or sum(path.lstat().st_size for path in folder.rglob("*")) > MAX_DISK_BYTES
                    or not threading.main_thread().is_alive()
                ):
                    process.kill()
            time.sleep(0.2)
        if self._image:  # a container outlives its client
            subprocess.run([str(self._tool), "rm", "--force", name], capture_output=True)
        after()


def _bubblewrap(folder: Path, grant: Grant) -> list[str]:
    flags = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    flags += ["--share-net"] if grant.network else []
    python = {Path(x).absolute() for x in (sys.prefix, sys.base_prefix)}
    python |= {Path(site.getusersitepackages())} if site.ENABLE_USER_SITE else set()
    if any(Path.home().is_relative_to(path) for path in python):
        raise ValueError("Python's own folder holds your home. Use a virtual environment.")
    for path in (*_SYSTEM, *(_NETWORK if grant.network else ()), *map(str, python)):
        flags += ["--ro-bind-try", path, path]
    # Our own packages hold the solvers and the rules, which are what it is meant to work out.
    for package in (Path(x.__path__[0]) for x in (baselines, jaxsim)):
        if any(package.is_relative_to(path) for path in (*python, Path("/usr"))):
            flags += ["--tmpfs", str(package), "--remount-ro", str(package)]
    for place, source in grant.mounts.items():
        flags += ["--ro-bind", str(source), place]
    flags += ["--bind", str(folder.absolute()), WORK, "--chdir", WORK, "--proc", "/proc"]
    return [*flags, "--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/", "--"]
