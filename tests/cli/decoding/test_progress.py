"""A long input whose answers go to a file shows how far it has come."""

import os
import re
import subprocess

import pytest
from program import TIMEOUT, command, decoding, write


def on_a_terminal(name, **flags):
    """What the command draws there."""
    ours, its = os.openpty()
    subprocess.run(
        command(name, **flags),
        input=b"one\n" * 4096 if flags["input"] == "-" else b"",
        stdout=subprocess.DEVNULL,
        stderr=its,
        env=os.environ | {"TERM": "xterm"},
        timeout=TIMEOUT,
        check=True,
    )
    os.write(its, b"\0")
    drawn = b""
    while not drawn.endswith(b"\0"):
        drawn += os.read(ours, 4096)
    os.close(ours)
    os.close(its)
    return drawn.decode()


@pytest.mark.parametrize("name", ["translate", "score", "align"])
def test_a_long_file_shows_its_share(model, name):
    write("lines", ["one"] * 4096)
    flags = decoding(model, input="lines" if name == "translate" else ["lines", "lines"])
    assert re.search(r" 25% +1024 lines", on_a_terminal(name, output="out", **flags))
    assert "lines  " not in on_a_terminal(name, **flags)


def test_a_pipe_shows_its_count(model):
    drawn = on_a_terminal("translate", **decoding(model, input="-", output="out"))
    assert re.search(r"\d+ lines +\? left", drawn)
