"""Line n of the output answers line n of the input."""

import json
import select
import signal
from pathlib import Path

import pytest
from program import (
    TIMEOUT,
    as_text,
    decoding,
    lines,
    run,
    running,
    score,
    search,
    translate,
    write,
)
from tasks import UNSEEN, sources, targets


def sources_seen(model, data):
    result = run("translate", stdin=data, format="jsonl", **decoding(model))
    return [json.loads(line)["source"] for line in lines(result.stdout)]


def next_line(process):
    assert select.select([process.stdout], [], [], TIMEOUT)[0], "no answer came"
    return process.stdout.readline().decode()


def test_unseen_lines_get_their_own_translations(model):
    assert translate(model, sources(UNSEEN)) == targets(UNSEEN)


def test_only_lf_and_crlf_end_a_line(each_model):
    texts = ["a\u2028b", "c\u0085d", "e\ff", "g\rh", "i\vj\u2029k", "l\0m\x1a\x1cn"]
    assert sources_seen(each_model, as_text(texts)) == texts
    assert len(translate(each_model, texts)) == len(texts)
    assert len(score(each_model, [(text, text) for text in texts])) == len(texts)


@pytest.mark.parametrize("data", ["one\r\ntwo\r\n", "one\ntwo", "\ufeffone\ntwo\n"])
def test_line_ends_and_byte_order_mark_are_not_text(model, data):
    assert sources_seen(model, data) == ["one", "two"]


def test_no_input_gives_no_output(model):
    assert translate(model, []) == []


def test_blank_lines_come_back_blank(each_model):
    one, two = translate(each_model, ["one", "two"])
    assert one and two
    assert translate(each_model, ["", "one", " \t ", "two", ""]) == ["", one, "", two, ""]


def test_pairs_without_a_source_keep_their_line_in_the_scores(each_model):
    scores = score(each_model, ["", ("one", "eins"), ("", "eins"), ("one", "")])
    assert [value is None for value in scores] == [True, False, True, False]


@pytest.mark.parametrize("words", [30, 300_000])
def test_an_overlong_line_is_named_and_the_rest_are_answered(each_model, words):
    text = as_text(["one", "two " * words, "three"])
    result = run("translate", stdin=text, max_input_length=20, **decoding(each_model))
    first, long, last = lines(result.stdout)
    assert [first, last] == translate(each_model, ["one", "three"])
    assert long
    assert "line 2: too long" in result.stderr
    assert "--max-input-length" in result.stderr


def test_an_overlong_line_is_translated_from_its_start(model):
    assert translate(model, ["one two three four"], max_input_length=2) == ["eins zwei"]


@pytest.mark.parametrize("words", [30, 300_000])
def test_score_names_overlong_pairs_and_answers_the_rest(model, words):
    text = as_text([("one " * words, "eins"), ("one", "eins " * words), ("two", "zwei")])
    limits = {"max_input_length": 20, "max_output_length": 20}
    result = run("score", input="-", stdin=text, **decoding(model, **limits))
    assert "line 1" in result.stderr and "line 2" in result.stderr
    _, unscored, last = lines(result.stdout)
    assert unscored == ""
    assert [float(last)] == pytest.approx(score(model, [("two", "zwei")]), abs=1e-4)


def test_an_open_pipe_is_answered_line_by_line(each_model):
    texts = ["one two", "", "three"]
    with running("translate", **decoding(each_model)) as process:
        for text, expected in zip(texts, translate(each_model, texts), strict=True):
            process.stdin.write(f"{text}\n".encode())
            process.stdin.flush()
            assert next_line(process) == f"{expected}\n"


def test_half_a_line_does_not_hold_back_the_one_before(model):
    with running("translate", **decoding(model)) as process:
        for chunk, expected in [(b"one\ntw", "eins\n"), (b"o\n", "zwei\n")]:
            process.stdin.write(chunk)
            process.stdin.flush()
            assert next_line(process) == expected


def test_score_answers_an_open_pipe(model):
    with running("score", input="-", **decoding(model)) as process:
        for _ in range(2):
            process.stdin.write(b"one\teins\n")
            process.stdin.flush()
            assert float(next_line(process)) < 0


def test_line_numbers_carry_on_through_a_long_file(model):
    write("in.txt", [""] * 5000 + ["two"])
    answers = translate(model, [], input="in.txt", format="moses")
    assert [int(answer.split()[0]) for answer in answers] == list(range(5001))
    assert answers[-1].startswith("5000 ||| zwei |||")


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs /proc")
def test_memory_does_not_grow_with_the_input(model):
    def peak_after(megabytes):
        for _ in range(megabytes):
            process.stdin.write(b" " * 2**20)
        process.stdin.write(b"\n")
        process.stdin.flush()
        next_line(process)
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    with running("translate", **decoding(model)) as process:
        before = peak_after(2)
        assert peak_after(64) < before + 32


def test_a_reader_that_leaves_ends_the_program_quietly(model):
    with running("translate", **decoding(model)) as process:
        process.stdout.close()
        process.stdin.write(b"one\n")
        process.stdin.close()
        assert process.wait(TIMEOUT) == -signal.SIGPIPE
        assert process.stderr.read() == b""


def test_a_blank_line_has_one_empty_hypothesis(model):
    assert [output["text"] for output in search(model, [""], n_best=3)[0]] == [""]
