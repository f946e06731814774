"""What is particular to the program for Windows. scripts/check-windows runs these."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
import termios
import time
from pathlib import Path

import program
import pytest
from program import command, refusal, run, running, tensors, train, training, translate, wait_until
from tasks import THOROUGH, UNSEEN, sources, targets

pytestmark = pytest.mark.skipif(not program.IS_FOR_WINDOWS, reason="this is not that program")


def use_the_program_for_linux(monkeypatch):
    monkeypatch.setattr(program, "PROGRAM", Path(os.environ["REGARD_OTHER_BUILD"], "bin/regard"))
    monkeypatch.setattr(program, "EMULATOR", [])


def test_it_needs_only_what_windows_has():
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", program.PROGRAM])
    needed = set(re.findall(r"dll name: (\w+)", headers.decode().lower()))
    assert {"kernel32"} <= needed <= {"advapi32", "bcrypt", "kernel32", "msvcrt", "ws2_32"}


def test_models_and_checkpoints_pass_between_the_systems(pairs, tokens, monkeypatch):
    def with_linux(job):
        with monkeypatch.context() as inside:
            use_the_program_for_linux(inside)
            return job()

    def learn(name, **more):
        train(pairs, name, **THOROUGH | {"tokens": tokens, "schedule": "constant"} | more)

    learn("windows.regard")
    with_linux(lambda: learn("linux.regard"))
    for name in ["windows.regard", "linux.regard"]:
        said = translate(name, sources(UNSEEN))
        assert said == with_linux(lambda name=name: translate(name, sources(UNSEEN)))
        assert sum(a == b for a, b in zip(said, targets(UNSEEN), strict=True)) > len(said) / 2
    learn("linux.regard", resume=True, max_steps=810)
    with_linux(lambda: learn("windows.regard", resume=True, max_steps=810))


def test_paths_are_unicode_with_either_slash(pairs):
    Path("папка 語").mkdir()
    shutil.copy(pairs, "папка 語/é😀.tsv")
    said = train("папка 語\\é😀.tsv", "папка 語\\μ.regard", max_steps=2).stderr
    assert 'regard translate --model "папка 語\\μ.regard"' in said
    run("translate", model="папка 語/μ.regard", stdin="one\n", output="ü.txt")
    run("translate", model="ПАПКА 語/μ.regard", stdin="one\n", output="NUL")
    assert sorted(path.name for path in Path().rglob("*.*")) == [
        "é😀.tsv",
        "ü.txt",
        "μ.regard",
        "μ.regard.checkpoint",
    ]
    assert "write over" in refusal(
        "translate", model="папка 語/μ.regard", input="ü.txt", output="Ü.TXT"
    )


def test_a_console_reads_and_shows_unicode(trained):
    line = command("translate", model=trained(tokens="word"))
    child, terminal = pty.fork()
    if child == 0:
        os.execvp(line[0], line)

    def wait_for(text, seen=b""):
        while text.encode() not in seen:
            assert select.select([terminal], [], [], 60)[0], seen
            seen += os.read(terminal, 1000)

    try:
        deadline = time.monotonic() + 60
        while termios.tcgetattr(terminal)[3] & termios.ICANON:  # until Wine's console has it
            assert time.monotonic() < deadline
            time.sleep(0.01)
        os.write(terminal, b"five\r")
        wait_for("fünf")
        os.write(terminal, "жук\r".encode())
        wait_for("'жук'")
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def test_ctrl_c_saves_and_the_run_ends_as_an_unbroken_one(pairs):
    flags = training(pairs, max_steps=3000, log="log.jsonl", valid_every=50, hold_out=20)
    with running("train", **flags) as process:
        wait_until(lambda: Path("m.regard.checkpoint").exists(), process)
        process.send_signal(signal.SIGINT)  # which Wine makes a Ctrl-C
        assert "--resume" in process.stderr.read().decode()
        assert process.wait() == 1
    assert list(Path().glob(".*")) == []
    run("train", **flags, resume=True)
    run("train", **flags | {"model": "whole.regard", "log": None})
    assert tensors("m.regard") == tensors("whole.regard")


def test_it_expands_wildcards_itself(pairs):
    train(pairs, "one.regard", max_steps=1)
    assert translate("on*.regard", ["one"]) == translate("one.regard", ["one"])


def test_standard_input_is_not_written_over(model):
    Path("mine.txt").write_text("one\n")
    shutil.copy(program.PROGRAM, ".")
    shutil.copy(model, "m.regard")
    line = "regard.exe translate --model m.regard --output mine.txt < mine.txt"
    done = subprocess.run([*program.EMULATOR, "cmd", "/c", line], capture_output=True)
    assert b"write over" in done.stderr
    assert Path("mine.txt").read_text() == "one\n"


def test_what_it_lacks_is_refused_with_a_way_out(model):
    assert "WSL" in refusal("translate", model=model, device="cuda")
