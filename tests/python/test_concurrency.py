"""Threads, processes, pickles and signals."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from program import TIMEOUT, TINY, running, training, wait_until, write
from tasks import TRAIN, UNSEEN, numbers, sources

import regard

SOURCES = sources(numbers(200, seed=4))
# With AMX, the last digits of bf16 depend on the batch.
SHARED = {"threads": 2, "precision": "fp32"}
ENDLESS = TINY | {"tokens": "word", "hold_out": 0, "max_steps": 10**9}


def test_threads_share_a_model(file):
    model = regard.load(file, **SHARED)

    def answers(beam_size):
        return model.translate(SOURCES, beam_size=beam_size), model.score(UNSEEN)

    beams = [1, 2, 3, 4] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, beams)) == list(map(answers, beams))


@pytest.mark.parametrize("job", ["translate", "run"])
def test_the_gil_is_released(file, model, job):
    """The library waits on a pipe, which another thread can fill only if it has the GIL."""
    os.mkfifo("pipe")
    calls = {
        "translate": "print(regard.load(sys.argv[1]).translate('one', dictionary='pipe'))",
        "run": "print(regard.run('translate', model=sys.argv[1], input='pipe'), end='')",
    }
    text = "one\teins\n" if job == "translate" else "one\n"
    script = f"""if True:
        import pathlib, sys, threading, regard
        threading.Thread(target=pathlib.Path("pipe").write_text, args=[{text!r}]).start()
        {calls[job]}"""
    assert python(script, file).stdout == "eins\n"


def python(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
    assert (result.returncode, result.stderr) == (0, "")
    return result


def test_a_pickle_needs_no_file(file):
    model = regard.load(shutil.copy(file, "gone.regard"), precision="fp32")
    Path("gone.regard").write_bytes(b"")
    Path("gone.regard").unlink()
    for original in (model, regard.ensemble([model, model])):
        assert pickle.loads(pickle.dumps(original)).translate(SOURCES) == original.translate(
            SOURCES
        )


def test_answers_pickle_without_their_model(file, model):
    answers = model.translate("one two", attention_weights=True), model.align(UNSEEN[:1])
    pickled = pickle.dumps(answers)
    assert pickle.loads(pickled) == answers
    assert (pickle.loads(pickled)[0].attention == answers[0].attention).all()
    assert len(pickled) < file.stat().st_size / 10


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_pool_of_processes_after_the_parent_has_used_threads(file, method):
    model = regard.load(file, **SHARED)
    expected = model.translate(SOURCES)
    with multiprocessing.get_context(method).Pool(2) as pool:
        halves = pool.map_async(model.translate, [SOURCES[:100], SOURCES[100:]]).get(TIMEOUT)
    assert halves[0] + halves[1] == expected == model.translate(SOURCES)


def test_a_forked_child_uses_its_parents_model(file):
    model = regard.load(file, **SHARED)
    expected = model.translate(SOURCES)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(0 if model.translate(SOURCES) == expected else 1), daemon=True
    )
    child.start()
    child.join(TIMEOUT)
    assert child.exitcode == 0


def interrupt_once(ready):
    """Presses Ctrl-C from another thread."""

    def press():
        while not ready():
            threading.Event().wait(0.005)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Thread(target=press, daemon=True).start()


def test_ctrl_c_saves_a_training_run():
    interrupt_once(lambda: Path("log").exists() and Path("log").read_text())
    with pytest.raises(KeyboardInterrupt, match="and saved"):
        regard.train(TRAIN, model="m.regard", log="log", log_every=1, save_every="1h", **ENDLESS)
    assert regard.load("m.regard").info.has_attention
    assert Path("m.regard.checkpoint").exists()


def test_ctrl_c_ends_a_long_translation(model):
    """All of it would take hours."""
    main = threading.main_thread().ident
    interrupt_once(lambda: sys._current_frames()[main].f_code.co_name == "answer")
    with pytest.raises(KeyboardInterrupt):
        model.translate(["one two three four five"] * 10**6, beam_size=500)
    assert model.translate("one").text == "eins"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_command_gets_its_signals(stop):
    flags = training(write("pairs.tsv", TRAIN), log="log", log_every=1, **ENDLESS)
    with running("train", **flags) as process:
        wait_until(lambda: Path("log").exists() and Path("log").read_text(), process)
        process.send_signal(stop)
        assert b"and saved" in process.communicate(timeout=TIMEOUT)[1]
    assert regard.load("m.regard").info.has_attention


def test_python_exits_while_a_daemon_thread_translates(file):
    script = """if True:
        import sys, threading, time, regard
        model, begun = regard.load(sys.argv[1], threads=1), threading.Event()

        def work():
            while model.translate(["one two"] * 20):
                begun.set()

        class SlowToEnd:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)  # the thread comes back for the GIL meanwhile

        sys.modules["slow_to_end"] = SlowToEnd()
        threading.Thread(target=work, daemon=True).start()
        begun.wait()"""
    python(script, file)
