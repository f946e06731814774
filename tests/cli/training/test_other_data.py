"""What helps beside the pairs: plain text, word lists, and weights for corpora."""

import math
import signal
from pathlib import Path

import pytest
from program import (
    as_text,
    info,
    run,
    running,
    score,
    tensors,
    train,
    training,
    translate,
    wait_until,
    write,
)
from tasks import QUICK, THOROUGH, TRAIN, sentences, sources, targets

PAIRS = sentences(120, 1)
PLAIN = targets(sentences(200, 2))
BRIEF = {"tokens": "subword", "max_steps": 6}


def last_words(pairs, **flags):
    return run("train", status=2, **training(pairs, **flags)).stderr.splitlines()[-1]


def names_here():
    return {path.name for path in Path().glob("m.regard*")}


def test_weights_say_how_often_each_corpus_is_learnt_from():
    write("a.tsv", [("x", "a")] * 64)
    write("b.tsv", [("x", "b")] * 64)
    flags = QUICK | {"label_smoothing": 0, "epochs": 30, "corpus_weights": [1, 3]}
    run("train", "--train", "b.tsv", **training("a.tsv", **flags))
    assert math.exp(score("m.regard", [("x", "a")])[0]) == pytest.approx(0.75, abs=0.05)
    assert info()["outcome"]["steps"] == 30 * 128 / 16


@pytest.mark.parametrize(
    ("weights", "message"), [([1, 2], "one for each"), ([0], "from 0.001"), (["x"], "numbers")]
)
def test_weights_that_make_no_sense_are_refused(pairs, weights, message):
    assert message in last_words(pairs, corpus_weights=weights)


def test_plain_text_is_translated_back_and_learnt_from():
    write("plain.txt", PLAIN + targets(PAIRS[:9]) + PLAIN[:3])
    flags = QUICK | {"max_steps": 1500, "schedule": "linear", "dropout": 0.2}
    said = train(write("t.tsv", PAIRS), monolingual="plain.txt", **flags).stderr
    assert "200 sentences, and 12 that are repeats or among the pairs" in said
    assert info()["outcome"]["pairs"] > 300
    assert names_here() == {"m.regard", "m.regard.checkpoint", "m.regard.back-translated"}
    made = tensors("m.regard.back-translated").decode().splitlines()
    right = sum(a == b for a, b in zip(made, sources(sentences(200, 2)), strict=True))
    assert right > 40


def test_plain_text_gives_the_same_model_however_it_was_saved():
    write("t.tsv", PAIRS)
    train("t.tsv", "clean.regard", monolingual=write("clean.txt", PLAIN), **BRIEF)
    Path("windows.txt").write_text(as_text(PLAIN).replace("\n", " \r\n\r\n"), "utf-16")
    train("t.tsv", monolingual="windows.txt", **BRIEF)
    assert Path("m.regard").read_bytes() == Path("clean.regard").read_bytes()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (sources(sentences(200, 2)), "has the words of the sources"),
        (sentences(200, 2), "has tabs in most lines"),
        (targets(PAIRS), "has no sentence that the pairs lack"),
    ],
)
def test_the_wrong_plain_text_is_refused(rows, message):
    assert message in last_words(write("t.tsv", PAIRS), monolingual=write("plain.txt", rows))
    assert names_here() == set()


@pytest.mark.parametrize("awaited", ["m.regard.reverse.checkpoint", "m.regard.checkpoint"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_back_translation_is_resumed_exactly_at_any_stage(awaited, stop):
    flags = {"monolingual": write("plain.txt", PLAIN), "max_steps": 400, "save_every": "0.01s"}
    train(write("t.tsv", PAIRS), "whole.regard", **flags | {"save_every": None})
    with running("train", **training("t.tsv", **flags)) as process:
        wait_until(Path(awaited).exists, process)
        process.send_signal(stop)
        assert process.wait() != 0
    said = train("t.tsv", resume=True, **flags | {"save_every": None}).stderr
    assert ("Stage 1 of 3" in said) == ("reverse" in awaited)
    assert Path("m.regard").read_bytes() == Path("whole.regard").read_bytes()
    assert "m.regard.reverse" not in names_here()


def test_a_kill_just_after_back_translation_leaves_no_reverse_model():
    flags = BRIEF | {"monolingual": write("plain.txt", PLAIN)}
    train(write("t.tsv", PAIRS), **flags)
    for ending in ("", ".checkpoint"):
        Path(f"m.regard{ending}").rename(f"m.regard.reverse{ending}")
    train("t.tsv", resume=True, **flags)
    assert not list(Path().glob("*.reverse*"))


def test_a_run_is_not_resumed_with_other_plain_text():
    train(write("t.tsv", PAIRS), monolingual=write("plain.txt", PLAIN), **BRIEF)
    said = last_words("t.tsv", monolingual=write("plain.txt", PLAIN[1:]), resume=True, **BRIEF)
    assert "was made from other text" in said


ENTRIES = [("garden", "jyxqw"), ("stream; brook (small)", "pfchy"), ("Lantern", "Wyvvq")]


@pytest.fixture(scope="module")
def with_lexicon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicon")
    flags = THOROUGH | {"tokens": "subword", "initialization": None, "embedding_size": 32}
    lexicon = write(folder / "words.tsv", ENTRIES)
    train(write(folder / "t.tsv", sentences(400, 1)), folder / "m.regard", lexicon=lexicon, **flags)
    return folder / "m.regard"


@pytest.mark.parametrize(("word", "entry"), [("garden", "jyxqw"), ("brook", "pfchy")])
def test_a_word_that_only_the_lexicon_has_is_translated(with_lexicon, word, entry):
    source = sentences(1, 9)[0][0].split()
    assert translate(with_lexicon, [word]) == [entry]
    assert entry in translate(with_lexicon, [" ".join([*source[:2], word, *source[2:]])])[0].split()


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.srt", "{n}\n00:00:01,000 --> 00:00:02,000\n<i>{line}</i>\n"),
        ("a.html", '<p id="p{n}"><b>{line}</b></p>'),
    ],
)
def test_a_document_gives_its_text_alone(name, form):
    plain = [f"{line.capitalize()}." for line in PLAIN]
    train(write("t.tsv", PAIRS), "clean.regard", monolingual=write("clean.txt", plain), **BRIEF)
    write(name, [form.format(n=n, line=line) for n, line in enumerate(plain, start=1)])
    train("t.tsv", monolingual=name, **BRIEF)
    assert tensors("m.regard") == tensors("clean.regard")


def test_records_are_not_taken_for_plain_text():
    records = write("a.jsonl", [f'{{"text": "{line}"}}' for line in PLAIN])
    assert "is named as a table" in last_words(write("t.tsv", PAIRS), monolingual=records)


def test_parts_of_speech_are_not_taken_for_translations():
    rows = [(f"dog{c}", "nv"[n % 2], f"cjan{c}") for n, c in enumerate("abcdefghijkl")]
    assert "parts of speech" in last_words(write("t.tsv", PAIRS), lexicon=write("a.tsv", rows))
    write("a.tsv", [("source", "class", "target"), *rows])
    assert '"doga" -> "cjana"' in train("t.tsv", lexicon="a.tsv", **BRIEF).stderr


def test_a_large_lexicon_does_not_swamp_the_sentences():
    entries = [(f"source{n}", f"target{n}") for n in range(5000)]
    train(write("t.tsv", TRAIN), lexicon=write("words.tsv", entries), epochs=2)
    assert info()["outcome"]["steps"] == 2 * math.ceil(len(TRAIN) * 9 / 8 / 16)


def test_a_lexicon_that_has_the_target_first_is_turned_round():
    words = sorted({w for s, t in PAIRS for w in zip(s.split(), t.split(), strict=True)})
    write("t.tsv", PAIRS)
    train("t.tsv", "clean.regard", lexicon=write("words.tsv", words), **BRIEF)
    said = train("t.tsv", lexicon=write("turned.tsv", [w[::-1] for w in words]), **BRIEF).stderr
    assert "turned.tsv has the target language first" in said
    assert Path("m.regard").read_bytes() == Path("clean.regard").read_bytes()
