"""Making one model from others: --fine-tune and `average`."""

import array
import json
from pathlib import Path

import pytest
from program import info, refusal, run, score, snapshot, train, training, translate, write
from tasks import QUICK, TRAIN, UNSEEN, inflections

FROZEN = {"learning_rate": 1e-12, "max_steps": 1}


def fine_tuning(base, rows, **flags):
    return {
        "train": write("more.tsv", rows),
        "model": "tuned",
        "fine_tune": base,
        "threads": 1,
        "hold_out": 0,
    } | flags


def weights(path, name):
    data = Path(path).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    first, end = json.loads(data[8:start])[name]["data_offsets"]
    return list(array.array("f", data[start + first : start + end]))


def test_fine_tuning_starts_where_the_model_is(each_model):
    run("train", **fine_tuning(each_model, TRAIN[:50], **FROZEN))
    assert score("tuned", UNSEEN) == pytest.approx(score(each_model, UNSEEN), abs=1e-4)


def test_fine_tuning_learns_new_tokens(each_model):
    rows = [(s.replace("five", "шесть"), t.replace("fünf", "έξι")) for s, t in TRAIN]
    run("train", **fine_tuning(each_model, rows, epochs=20, learning_rate=0.01))
    assert translate("tuned", ["two шесть"]) == ["zwei έξι"]
    assert info("tuned")["target_vocabulary"] > info(each_model)["target_vocabulary"]


@pytest.mark.parametrize("architecture", ["luong", "transducer"])
def test_new_letters_leave_every_members_answers_alone(architecture):
    rows = inflections(100, 1)
    flags = {"architecture": architecture, "members": 2, "learning_rate": 0.02, "max_steps": 300}
    train(write("t.tsv", rows), tokens="char", copy=False, **flags)
    run("train", **fine_tuning("m.regard", [("ñu", "ñué", "N;DU"), *rows], **FROZEN))
    assert info("tuned")["target_vocabulary"] == info()["target_vocabulary"] + 2
    assert score("tuned", rows) == pytest.approx(score("m.regard", rows), abs=0.5)


def test_new_letters_do_not_disturb_the_tags():
    rows = inflections(100, 1)
    train(
        write("t.tsv", rows), tokens="char", features_column=3, max_steps=20, architecture="luong"
    )
    more = [("ñu", "ñu", "N;DU")] + [(f"é{lemma}", form, tags) for lemma, form, tags in rows]
    run("train", **fine_tuning("m.regard", more, features_column=3, **FROZEN))
    size, tags = info()["settings"]["embedding-size"], info()["tags"]
    assert info("tuned")["tags"] == tags + 1
    old, new = (weights(path, "encoder.embedding.weight") for path in ["m.regard", "tuned"])
    assert new[-(tags + 1) * size : -size] == pytest.approx(old[-tags * size :])


def test_fine_tuning_resumes_and_leaves_its_base_alone(model):
    before = model.read_bytes()
    run("train", **fine_tuning(model, UNSEEN, max_steps=6) | {"model": "whole"})
    run("train", **fine_tuning(model, UNSEEN, max_steps=2))
    run("train", **fine_tuning(model, UNSEEN, max_steps=6, resume=True))
    assert Path("tuned").read_bytes() == Path("whole").read_bytes()
    assert model.read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"hidden_size": 10}, "--hidden-size"),
        ({"tokens": "char"}, "-tokens"),
        ({"features_column": 3}, "feature tags"),
        ({"fine_tune": "tuned"}, "would write over"),
    ],
    ids=str,
)
def test_fine_tuning_refuses_another_shape(model, flags, cause):
    assert cause in refusal("train", **fine_tuning(model, inflections(9, 1)) | flags)


def test_average_is_the_mean_of_checkpoints(pairs):
    train(pairs, max_steps=3, keep_checkpoints=3, save_every="0.000001s", **QUICK)
    checkpoints = sorted(Path().glob("*.checkpoint-*"))
    run("average", model=checkpoints, output="mean")
    each = [weights(path, "decoder.0.recurrent.weight") for path in checkpoints]
    expected = [sum(values) / 3 for values in zip(*each, strict=True)]
    assert weights("mean", "decoder.0.recurrent.weight") == pytest.approx(expected, abs=1e-7)
    assert expected != pytest.approx(each[0], abs=1e-3)
    assert len(translate("mean", ["one"])) == 1


def test_average_refuses_unlike_models_and_warns_of_unrelated_ones(pairs):
    for name, flags in {"a": {}, "wide": {"hidden_size": 20}, "seeded": {"seed": 2}}.items():
        run("train", **training(pairs, name, max_steps=1, **flags))
    train(write("other.tsv", [*TRAIN, ("x", "y")]), "other", max_steps=1)
    before = snapshot()
    assert "--hidden-size" in refusal("average", model=["a", "wide"], output="mean")
    assert "vocabularies" in refusal("average", model=["a", "other"], output="mean")
    assert "--overwrite" in refusal("average", model=["a", "a"], output="wide")
    assert snapshot() == before
    assert "ensemble" in run("average", model=["a", "seeded"], output="mean").stderr
