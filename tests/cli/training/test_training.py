"""The log, schedules, validation and the choice of the model that is kept."""

import json
import math
import os
from pathlib import Path

import pytest
from program import as_text, info, read_log, run, score, tensors, train, training, translate, write
from tasks import QUICK, TRAIN, UNSEEN, sources, targets

EPOCH = len(TRAIN) // 16


def column(name):
    return [line[name] for line in read_log("log") if name in line]


@pytest.fixture
def contrary():
    """Validation pairs that only get less likely as the task is learnt."""
    return write("contrary.tsv", [(source, "never seen here") for source in sources(UNSEEN)])


def test_the_log_has_its_fields_and_the_last_step(pairs):
    result = train(pairs, max_steps=47, log="log", log_every=20, **QUICK)
    assert result.stdout == ""
    assert "\r" not in result.stderr and "\x1b" not in result.stderr
    assert column("step") == [20, 40, 47]
    assert column("epoch") == [1, 2, 3]
    assert column("seconds") == sorted(column("seconds"))
    assert 0 < column("loss")[-1] < column("loss")[0] < math.log(7)
    assert min(column("target_tokens_per_second")) > 0


def test_speed_counts_eos_and_no_padding():
    train(write("pairs.tsv", [("a", "b"), ("a a a", "b b b b b")]), max_steps=1, log="log")
    (line,) = read_log("log")
    ratio = line["target_tokens_per_second"] / line["source_tokens_per_second"]
    assert ratio == pytest.approx(8 / 4, rel=0.05)


@pytest.mark.parametrize(
    ("flags", "rates"),
    [
        ({"schedule": "constant", "warmup_steps": 2}, [0.5, 1, 1, 1]),
        ({"schedule": "linear", "warmup_steps": 0}, [1, 0.75, 0.5, 0.25]),
        ({"schedule": "inverse-sqrt", "warmup_steps": 0}, [1, 2**-0.5, 3**-0.5, 0.5]),
        ({"schedule": "epoch-decay", "decay_from_epoch": 3}, [1, 1, 0.5, 0.25]),
    ],
    ids=str,
)
def test_schedules(flags, rates):
    train(write("pairs.tsv", ["a\tb"]), epochs=4, optimizer="sgd", log="log", log_every=1, **flags)
    assert column("learning_rate") == pytest.approx(rates, abs=1e-5)


@pytest.mark.parametrize(
    ("flags", "steps"),
    [({"epochs": 2}, 4), ({"epochs": 2, "max_steps": 3}, 3), ({"max_steps": 45}, 45)],
    ids=str,
)
def test_the_first_limit_reached_ends_the_run(flags, steps):
    train(write("pairs.tsv", TRAIN[:17]), **flags)
    assert info()["outcome"]["steps"] == steps


def test_training_stops_early_and_keeps_the_best_model(pairs, contrary):
    flags = {"valid": contrary, "valid_metric": "loss", "valid_every": 0, "schedule": "plateau"}
    flags |= QUICK
    train(pairs, patience=2, log="log", **flags)
    losses = column("valid_loss")
    best = losses.index(min(losses)) + 1
    assert len(losses) == best + 2 < 20
    assert column("learning_rate")[-2:] == [0.02, 0.01], "a stall halves the rate"
    train(pairs, "best", epochs=best, **flags)
    assert tensors("m.regard") == tensors("best")
    assert "already finished" in train(pairs, patience=2, resume=True, **flags).stderr


def test_the_best_model_outlasts_a_resume(pairs, contrary):
    flags = {"valid": contrary, "valid_metric": "loss", "patience": 0, **QUICK}
    train(pairs, epochs=5, **flags)
    best = Path("m.regard").read_bytes()
    train(pairs, epochs=7, resume=True, **flags)
    assert Path("m.regard").read_bytes() == best
    assert info("m.regard.checkpoint")["outcome"]["steps"] == 7 * EPOCH


def test_validation_does_not_disturb_training(pairs, valid):
    train(pairs, "plain", max_steps=12, schedule="constant")
    train(pairs, max_steps=12, schedule="constant", valid=valid, valid_every=4, log="log")
    assert column("step") == [4, 8, 12]
    assert tensors("m.regard.checkpoint") == tensors("plain.checkpoint")


def assert_validation_equals_evaluate(pairs, metric, **flags):
    # The vocabulary has neither these words nor their letters.
    held_out = [(s, f"{t} Übung, ja!" if n % 3 == 0 else t) for n, (s, t) in enumerate(UNSEEN)]
    # Validation would also accept the answer that training gives to a source.
    held_out = [pair for pair in held_out if pair[0] not in sources(TRAIN)]
    write("valid.tsv", held_out)
    flags |= {"valid_every": 1000, "max_steps": 150, "precision": "fp32", **QUICK}
    train(pairs, valid="valid.tsv", valid_metric=metric, log="log", **flags)
    result = run(
        "evaluate",
        stdin=as_text(translate("m.regard", sources(held_out))),
        reference="valid.tsv",
        metrics=metric,
        format="json",
    )
    (evaluated,) = json.loads(result.stdout)
    assert 0 < evaluated["score"] < 100
    assert column(f"valid_{metric}".replace("-", "_")) == [
        pytest.approx(evaluated["score"], abs=1e-9)
    ]


def test_validation_bleu_equals_translate_and_evaluate(pairs, tokens):
    assert_validation_equals_evaluate(pairs, "bleu", tokens=tokens)


@pytest.mark.parametrize("metric", ["chrf", "accuracy", "word-error", "phone-error"])
def test_other_validation_metrics_do_too(pairs, metric):
    assert_validation_equals_evaluate(pairs, metric)


def test_aligned_files_are_validated_line_by_line_except_for_right_or_wrong(pairs):
    files = [write("s", ["one two"] * 2), write("t", ["eins zwei", "zwei eins"])]
    train(pairs, valid=files, valid_metric="accuracy", max_steps=150, log="log", **QUICK)
    assert column("valid_accuracy")[-1] == 100
    train(
        pairs, valid=files, valid_metric="chrf", max_steps=150, log="log", overwrite=True, **QUICK
    )
    assert 50 < column("valid_chrf")[-1] < 100


def test_the_lowest_error_is_kept(pairs, valid):
    flags = {"valid_metric": "phone-error", "valid_every": 10, "max_steps": 100}
    train(pairs, valid=valid, log="log", architecture="luong", **flags, **QUICK)
    errors = column("valid_phone_error")
    assert info()["outcome"]["valid-phone-error"] == round(min(errors), 2) < errors[0]


def test_validation_loss_is_the_mean_of_score_for_each_token(pairs, valid):
    train(pairs, valid=valid, max_steps=5, log="log", precision="fp32")
    count = sum(len(target.split()) + 1 for target in targets(UNSEEN))
    assert column("valid_loss") == [
        pytest.approx(-sum(score("m.regard", UNSEEN)) / count, abs=1e-4)
    ]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs processor affinity")
def test_threads_follow_affinity_and_never_outnumber_the_cores(pairs):
    def on_one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    for threads in [None, 2]:
        flags = training(pairs, threads=threads, max_steps=1, overwrite=True)
        assert " 1 thread\n" in run("train", before=on_one_core, **flags).stderr


def test_a_batch_that_is_taken_in_parts_counts_every_pair():
    rows = [(" ".join([s] * 12), " ".join([t] * 12)) for s, t in TRAIN[:64]]
    flags = {"hidden_size": 256, "batch_size": 64, "dropout": 0, "learning_rate": 1e-12}
    train(write("long.tsv", rows), max_steps=1, precision="fp32", log="log", **flags)
    tokens = sum(len(target.split()) + 1 for _, target in rows)
    expected = -sum(score("m.regard", rows)) / tokens
    assert read_log("log")[-1]["loss"] == pytest.approx(expected, rel=1e-5)
