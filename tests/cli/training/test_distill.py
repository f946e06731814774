"""A teacher's outputs train a student for greedy search in int8."""

import re
import signal
from pathlib import Path

import pytest
from program import TINY, as_text, info, run, running, search, train, translate, wait_until, write
from tasks import (
    NUMBERS,
    QUICK,
    THOROUGH,
    TRAIN,
    UNSEEN,
    inflections,
    sentences,
    sources,
    targets,
)

BRIEF = TINY | {"tokens": "word", "max_steps": 5, "output": "s.regard"}


def distill(status=0, **flags):
    return run("distill", status=status, **BRIEF | flags)


def last_words(**flags):
    return distill(status=2, **flags).stderr.splitlines()[-1]


def names_here():
    return {path.name for path in Path().glob("s.regard*")}


def test_a_student_learns_the_teachers_answers_and_says_what_it_gained(trained, valid):
    model = trained(valid=valid, valid_metric="chrf", keep="last", beam_size=1)
    wrong = write("wrong.tsv", [(source, "quatsch") for source in sources(TRAIN)])
    said = distill(model=model, train=wrong, valid=valid, valid_metric="chrf", **THOROUGH).stdout
    assert translate("s.regard", sources(UNSEEN)) == targets(UNSEEN)
    assert re.fullmatch(
        r"Teacher:  chrf 100.00, \d+ lines a second, \d+ kB\n"
        r"Student:  chrf 100.00, \d+ lines a second, \d+ kB\n"
        r"On 24 validation lines, the student is [\d.]+ times as fast, and loses 0.00 in chrf.\n",
        said,
    )
    student = info("s.regard")
    assert student["quantized"] and student["settings"]["beam-size"] == 1
    assert names_here() == {"s.regard"}


@pytest.mark.parametrize(("layers", "width"), [(1, 16), (4, 32)])
def test_a_student_is_wider_than_its_teacher_only_if_that_is_deep(valid, layers, width):
    files = {"train": write("t.tsv", TRAIN), "valid": valid, "max_steps": 1}
    run("train", model="t.regard", hidden_size=16, layers=layers, **files)
    run("distill", model="t.regard", output="s.regard", **files)
    assert info("s.regard")["settings"]["hidden-size"] == width


def test_plain_text_is_enough_to_learn_from(model, valid):
    plain = write("plain.txt", sources(TRAIN))
    distill(model=[model, model], monolingual=plain, valid=valid, **THOROUGH | {"max_steps": 2000})
    found = translate("s.regard", sources(UNSEEN))
    assert sum(a == b for a, b in zip(found, targets(UNSEEN), strict=True)) >= 18


def test_plain_text_gives_the_same_student_however_it_was_saved(model, valid):
    distill(model=model, valid=valid, monolingual=write("a.txt", sources(TRAIN)), output="clean")
    Path("b.txt").write_text(as_text(sources(TRAIN)).replace("\n", " \r\n\r\n"), "utf-16")
    distill(model=model, valid=valid, monolingual="b.txt")
    assert Path("s.regard").read_bytes() == Path("clean").read_bytes()


def test_a_student_keeps_the_languages_patterns_and_memory():
    pairs = write("t.tsv", [*sentences(150, 1), ("remember me", "as I was")])
    promises = {"protect": "§[a-z]+", "remember": True, "target_language": "xx"}
    train(pairs, "t.regard", tokens="subword", max_steps=5, **promises)
    # On their own, these would be taken for words.
    distill(
        model="t.regard",
        train=write("short.tsv", [row[:2] for row in inflections(99, 1)]),
        tokens=None,
    )
    assert info("s.regard")["settings"]["target-language"] == "xx"
    known, protected = translate("s.regard", ["remember me", "dob §abc 1234"])
    assert known == "as I was" and "§abc" in protected and "1234" in protected


def test_a_student_of_words_takes_tags_and_keeps_the_given_answers():
    rows = inflections(300, 1)
    flags = {"train": write("t.tsv", rows), "features_column": 3, "threads": 1}
    run("train", model="t.regard", max_steps=1, hidden_size=32, **flags)
    said = run("distill", model="t.regard", output="s.regard", epochs=30, **flags)
    assert "nothing to add" in said.stderr
    unseen = inflections(20, 2)
    found = search("s.regard", [(lemma, tags) for lemma, _, tags in unseen])
    assert sum(best["text"] == row[1] for (best,), row in zip(found, unseen, strict=True)) >= 15
    flags |= {"model": "t.regard", "output": "o", "max_steps": 1}
    for wrong in [["ab"], unseen]:
        said = run("distill", status=2, monolingual=write("p.txt", wrong), **flags)
        assert "one tab and its feature tags" in said.stderr
    run("distill", monolingual=write("p.tsv", [("abba", "N;PL")]), **flags)


def test_pairs_that_the_teacher_learnt_are_a_poor_test(model, pairs):
    warning = "its score is too high"
    assert warning in distill(model=model, train=pairs).stderr
    train(pairs, "t.regard", hold_out=20, max_steps=2)
    assert warning not in distill(model="t.regard", train=pairs, overwrite=True).stderr
    some = write("some.tsv", TRAIN[:200])
    assert warning in distill(model="t.regard", train=some, overwrite=True).stderr


def test_languages_that_disagree_are_refused(pairs):
    train(pairs, "t.regard", source_language="en", target_language="de", max_steps=1)
    assert "is for en:de" in last_words(model="t.regard", train=f"en:fr={pairs}")
    assert "is for en:de" in last_words(model="t.regard", train=pairs, source_language="de")
    assert "one pair" in last_words(model="t.regard", train=f"en:de={pairs}", target_language="fr")


def test_a_mistake_in_the_students_settings_does_not_wait_for_the_teacher(model, pairs):
    assert "--heads" in last_words(model=model, train=pairs, architecture="transformer", heads=3)
    assert "no/log" in last_words(model=model, train=pairs, log="no/log")
    assert names_here() == set()


def test_any_answer_that_training_knows_for_a_word_is_right(model):
    valid = write("v.tsv", [(source, "quatsch") for source in sources(TRAIN[:9])])
    flags = {"train": write("t.tsv", TRAIN), "valid": valid, "valid_metric": "word-error"}
    assert "Teacher:  word-error 0.00" in distill(model=model, **flags).stdout


@pytest.mark.parametrize("stage", ["s.regard.taught", "s.regard.fp32.checkpoint"])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_stopped_run_resumes_to_the_same_student(model, pairs, valid, stage, stop):
    words = list(NUMBERS)
    plain = [" ".join(words[n // 5**i % 5] for i in range(6)) for n in range(3000)]
    flags = BRIEF | QUICK | {"model": model, "train": pairs, "valid": valid, "max_steps": 600}
    flags |= {"monolingual": write("plain.txt", plain), "save_every": 0.05}
    run("distill", **flags | {"output": "whole"})
    with running("distill", **flags) as process:
        wait_until(Path(stage).exists, process)
        process.send_signal(stop)
        assert process.wait() != 0
    assert "unfinished run" in last_words(**flags)
    other = write("other.txt", plain[1:])
    assert "other text" in last_words(**flags | {"resume": True, "monolingual": other})
    run("distill", resume=True, **flags)
    assert Path("s.regard").read_bytes() == Path("whole").read_bytes()
    assert names_here() == {"s.regard"}
    assert "no unfinished work" in run("distill", resume=True, **flags).stderr


def test_a_teacher_that_runs_out_of_time_says_so(model, pairs, valid):
    instant = {"max_steps": None, "max_time": "0.0000001s"}  # less than any batch takes
    said = distill(model=model, train=pairs, valid=valid, **instant).stderr
    assert "the teacher had time for 128 of 320 sources" in said
    assert info("s.regard")["outcome"]["pairs"] == 320


def test_what_cannot_be_distilled_is_refused_and_loses_no_file(model, pairs, valid):
    assert "--model" in last_words(train=pairs)
    assert "--train" in last_words(model=model)
    assert "--valid" in last_words(model=model, monolingual=pairs)
    assert "--valid" in last_words(model=model, train=pairs, hold_out=0)
    assert "a table" in last_words(model=model, train=pairs, monolingual=pairs)
    german = write("de.txt", [f"{target} eins eins eins eins eins" for target in targets(TRAIN)])
    assert "words of the targets" in last_words(model=model, train=pairs, monolingual=german)
    for taken in [model, pairs]:
        assert "write over" in last_words(model=model, train=pairs, output=taken, overwrite=True)
    labelled = f"en:de={pairs}"
    assert "write over" in last_words(model=model, train=labelled, output=pairs, overwrite=True)
    assert "write over" in last_words(model=model, train=pairs, log=model)
    write("s.regard.fp32", ["mine"])
    assert "in the way" in last_words(model=model, train=pairs, overwrite=True)
    write("s.regard", ["mine"])
    assert "--overwrite" in last_words(model=model, train=pairs)
    assert [Path(name).read_text() for name in names_here()] == ["mine\n"] * 2
