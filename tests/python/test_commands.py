"""Training, evaluation and the other commands."""

import json
import logging
import re
from pathlib import Path

import program
import pytest
from program import TINY, run, write
from tasks import TRAIN, UNSEEN, inflections, sources, targets

import regard

BRIEF = TINY | {"tokens": "word", "hold_out": 0, "max_steps": 12}


def test_every_form_of_pairs_trains_the_model_of_the_command_line():
    table, half = write("pairs.tsv", TRAIN), len(TRAIN) // 2
    flags = BRIEF | {"input_feeding": False, "dropout": 0.1}
    run("train", train=table, model="printed.regard", **flags)
    first = write("first.en", sources(TRAIN[:half])), write("first.de", targets(TRAIN[:half]))
    forms = {
        "name": "pairs.tsv",
        "two files": (str(write("en", sources(TRAIN))), write("de", targets(TRAIN))),
        "corpora": [first, (write("second.tsv", TRAIN[half:]),)],
        "list": TRAIN,
        "iterator": zip(sources(TRAIN), targets(TRAIN), strict=True),
    }
    for name, pairs in forms.items():
        regard.train(train=pairs, model=name, **flags)
        assert Path(name).read_bytes() == Path("printed.regard").read_bytes(), name


def test_triples_and_validation_train_the_model_of_the_command_line():
    rows, valid = inflections(60, seed=1), inflections(10, seed=2)
    flags = TINY | {"tokens": "char", "max_steps": 12}
    files = {"train": write("train.tsv", rows), "valid": write("valid.tsv", valid)}
    run("train", model="printed.regard", features_column=3, **files, **flags)
    regard.train(rows, valid, **flags).save("m.regard")
    assert Path("m.regard").read_bytes() == Path("printed.regard").read_bytes()


def test_text_in_a_list_is_never_taken_for_layout(caplog):
    texts = ['"', "a,b;c", "x ||| y", "</s>", "null", "\\", "a\tb", "c\u2028d", "{}"]
    pairs = [("en", "de"), ("source", "target"), *zip(texts, texts, strict=True)]
    with caplog.at_level(logging.INFO, "regard"):
        model = regard.train(pairs, **BRIEF | {"tokens": "char"})
    assert f"{len(pairs)} for training" in caplog.text
    assert not model.info.reads_tags
    model.score(pairs)  # it would warn of a symbol that training had not seen


def test_with_no_file_named_nothing_is_printed_or_left(capfd):
    assert regard.train(TRAIN, **BRIEF).info.has_attention
    assert list(Path().rglob("*")) == [Path("tmp")]
    assert capfd.readouterr() == ("", "")


def test_a_config_file_may_name_the_pairs_and_the_model():
    write("pairs.tsv", TRAIN)
    Path("run.toml").write_text('train = "pairs.tsv"\nmodel = "named.regard"\n')
    regard.train(config="run.toml", **BRIEF)
    assert program.info("named.regard")


def test_progress_follows_each_update():
    seen = []
    regard.train(TRAIN, progress=seen.append, **BRIEF)
    assert [now.step for now in seen] == list(range(1, 13))
    assert (seen[-1].epoch, seen[-1].fraction, seen[-1].unit) == (1, 1, "")
    assert 0 < seen[-1].loss < seen[0].loss


@pytest.mark.parametrize("named", [True, False])
def test_a_callback_that_raises_saves_a_run_that_resumes_exactly(named):
    def enough(now):
        if now.step == 5:
            raise LookupError("enough")

    with pytest.raises(LookupError, match="stopped after step 5, and saved") as raised:
        regard.train(TRAIN, model="m.regard" if named else None, progress=enough, **BRIEF)
    path = "m.regard" if named else re.search("model='(.*)'", raised.value.__notes__[-1])[1]
    seen = []
    regard.train(TRAIN, model=path, resume=True, progress=seen.append, **BRIEF)
    regard.train(TRAIN, model="whole.regard", **BRIEF)
    assert seen[0].step == 6
    assert Path(path).read_bytes() == Path("whole.regard").read_bytes()


def test_what_the_last_callback_raises_is_not_lost():
    with pytest.raises(ZeroDivisionError):
        regard.train(TRAIN, model="m.regard", progress=lambda now: 1 / (12 - now.step), **BRIEF)
    assert regard.load("m.regard").info.has_attention


OUTPUTS = ["eins zwei", *targets(UNSEEN)[1:]]


def test_evaluate_gives_the_scores_of_the_command_line(model):
    others, names = targets(TRAIN)[: len(UNSEEN)], ["bleu", "chrf++", "ter", "word-error"]
    flags = {"confidence": True, "by_length": True, "resamples": 20}
    texts = {"source": sources(UNSEEN), "baseline": others[::-1]}
    files = {name: write(name, text) for name, text in (texts | {"input": OUTPUTS}).items()}
    files["reference"] = [write("right", targets(UNSEEN)), write("other", others)]
    printed = run("evaluate", metrics=",".join(names), format="json", **files, **flags).stdout

    with pytest.warns(regard.RegardWarning, match="differs on only"):
        scores = regard.evaluate(OUTPUTS, "right", others, metrics=names, **texts, **flags)
    assert scores == {
        name: regard.Score(**score) for name, score in zip(names, json.loads(printed), strict=True)
    }
    assert 0 < scores["bleu"].score < 100


def test_evaluate_takes_results_and_alignments(model):
    results = model.translate(sources(UNSEEN))
    assert regard.evaluate(results, targets(UNSEEN))["chrf"].score == 100
    links = model.align(UNSEEN)
    assert regard.evaluate(links, map(str, links), metrics="aer")["aer"].score == 0


def test_run_reaches_the_other_commands(file):
    assert regard.run("info", model=file) == run("info", model=file).stdout
    regard.run("quantize", model=file, output="small.regard")
    run("quantize", model=file, output="printed.regard")
    assert Path("small.regard").read_bytes() == Path("printed.regard").read_bytes()
    assert regard.load("small.regard").translate("one two").text == "eins zwei"
