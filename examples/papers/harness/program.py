"""Runs the regard program, several copies side by side."""

import asyncio
import contextlib
import ctypes
import os
import platform
import re
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]

Value = bool | int | float | str | Path | list[Path]
Flags = dict[str, Value]

PR_SET_PDEATHSIG = 1
PRCTL = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


class Failure(Exception):
    """Something that the user can put right. The message says how."""


def build_folder() -> Path:
    return Path(os.environ.get("REGARD_BUILD") or ROOT / "build")


def find_program() -> Path:
    """The program under REGARD_BUILD, or else a fresh build."""
    unbuilt = not os.environ.get("REGARD_BUILD")
    if unbuilt and subprocess.run([ROOT / "scripts/build"], stdout=sys.stderr).returncode != 0:
        raise Failure("the build failed")
    path = build_folder() / "bin/regard"
    if not path.is_file():
        raise Failure(f"{path} is missing; correct REGARD_BUILD, or unset it to build the program")
    return path


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.+)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return name[1] if name else platform.machine()


def spell(flags: Flags) -> list[str]:
    words = []
    for name, value in flags.items():
        if isinstance(value, bool):
            words.append(f"--{name}" if value else f"--no-{name}")
        else:
            words += [f"--{name}", *map(str, value if isinstance(value, list) else [value])]
    return words


def stop_with_parent() -> None:
    """Even if the experiment is killed outright, training saves its checkpoint and ends."""
    if PRCTL:
        PRCTL(PR_SET_PDEATHSIG, signal.SIGTERM)


class Program:
    def __init__(self, path: Path, jobs: int, lock: int) -> None:
        """Children inherit the descriptor `lock`, so it is held until the last of them ends."""
        self._path = path
        self._slots = asyncio.Semaphore(jobs)
        self._lock = lock

    async def run(self, command: str, flags: Flags, announce: str = "") -> str:
        """Waits for a free core, in order of arrival, and returns the standard output."""
        async with self._slots:
            if announce:
                print(announce, file=sys.stderr)
            process = await asyncio.create_subprocess_exec(
                self._path,
                command,
                *spell(flags),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[self._lock],
                preexec_fn=stop_with_parent,
                # Apart from the terminal's group, so that Ctrl-C reaches it once, through us.
                process_group=0,
            )
            try:
                output, messages = await process.communicate()
            finally:
                if process.returncode is None:
                    process.terminate()
                # A task can be cancelled twice, and leaving now would kill a run that is saving.
                while process.returncode is None:
                    with contextlib.suppress(asyncio.CancelledError):
                        await process.communicate()
        if process.returncode != 0:
            line = " ".join(["regard", command, *spell(flags)])
            raise Failure(f"{line}\nended with status {process.returncode}:\n{messages.decode()}")
        for message in messages.decode().splitlines():
            if "warning:" in message.lower():
                print(f"{announce or command}: {message}", file=sys.stderr)
        return output.decode()
