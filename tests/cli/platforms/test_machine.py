"""Limits and settings that a shell or a batch system puts on the process."""

import os
import random
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from program import EMULATOR, command, lines, run, train, training, write

on_linux = pytest.mark.skipif(
    sys.platform != "linux" or bool(EMULATOR), reason="needs Linux itself"
)


def memory_of(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


def starts_in(megabytes):
    trial = subprocess.run(command("help"), preexec_fn=memory_of(megabytes), capture_output=True)
    return trial.returncode == 0


@on_linux
def test_subwords_that_do_not_fit_in_memory_end_with_a_message():
    draw = random.Random(1)
    text = [" ".join(f"{draw.getrandbits(24):x}" for _ in range(10)) for _ in range(8000)]
    flags = training(write("pairs.tsv", zip(text, text, strict=True)), tokens="subword")
    least = next(filter(starts_in, range(20, 4000, 5)))
    for more in [15, 25, 35]:
        result = run("train", before=memory_of(least + more), max_steps=1, status=1, **flags)
        assert "out of memory" in lines(result.stderr)[-1]
    assert [path.name for path in Path().iterdir()] == ["pairs.tsv"]


@on_linux
def test_a_memory_limit_that_is_wide_enough_changes_no_subword(pairs):
    flags = {"tokens": "subword", "max_steps": 1}
    train(pairs, "free.regard", **flags)
    run("train", before=memory_of(16_000), **training(pairs, "limited.regard", **flags))
    assert Path("limited.regard").read_bytes() == Path("free.regard").read_bytes()


@on_linux
def test_openmps_binding_takes_no_core_away(pairs, monkeypatch):
    def threads(**variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            result = train(pairs, threads=None, max_steps=1, overwrite=True)
        return int(re.search(r"(\d+) threads?\n", result.stderr)[1])

    unbound = threads()
    assert threads(OMP_PROC_BIND="true") == unbound
    assert threads(OMP_PLACES="cores") == unbound
    assert threads(OMP_PLACES="threads", OMP_PROC_BIND="spread") == unbound
    assert threads(OMP_PLACES=f"{{{min(os.sched_getaffinity(0))}}}") == 1


def test_the_environment_can_hold_it_to_an_older_instruction_set(pairs, monkeypatch):
    monkeypatch.setenv("REGARD_INSTRUCTION_SET", "MMX")
    assert "cannot run the instruction set MMX" in run("train", **training(pairs), status=2).stderr
    if Path("/proc/cpuinfo").exists() and " avx2 " in Path("/proc/cpuinfo").read_text():
        monkeypatch.setenv("REGARD_INSTRUCTION_SET", "AVX2")
        assert "Machine:  AVX2, int16" in train(pairs, max_steps=1).stderr
        exact = train(pairs, max_steps=1, precision="fp32", overwrite=True)
        assert "Machine:  AVX2, fp32" in exact.stderr
