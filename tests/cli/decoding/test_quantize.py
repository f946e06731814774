"""int8 models, shortlists, and the other settings that save work."""

import random
from pathlib import Path

import pytest
from program import (
    decoding,
    info,
    read_log,
    refusal,
    run,
    score,
    search,
    tensors,
    train,
    translate,
    write,
)
from tasks import QUICK, TRAIN, UNSEEN, inflections, sources, targets


def quantize(model, output="int8.regard", **flags):
    run("quantize", model=model, output=output, **flags)
    return Path(output)


def large_vocabulary(count, seed):
    draw = random.Random(seed)
    rows = [draw.choices(range(1100), k=draw.randint(1, 3)) for _ in range(count)]
    return [tuple(" ".join(f"{side}{n}" for n in row) for side in "st") for row in rows]


WIDE = large_vocabulary(40, seed=2)


@pytest.fixture(scope="module")
def wide_model(tmp_path_factory):
    """Its sampled softmax scores a quarter of the vocabulary at a time."""
    folder = tmp_path_factory.mktemp("wide")
    flags = QUICK | {"hidden_size": 64, "embedding_size": 48, "batch_size": 32, "epochs": 6}
    pairs = write(folder / "t.tsv", large_vocabulary(12000, seed=1))
    train(pairs, folder / "m", **flags | {"learning_rate": 0.01, "sampled_softmax": 256})
    return folder / "m"


def share_right(outputs, pairs):
    return sum(a == b for a, b in zip(outputs, targets(pairs), strict=True)) / len(pairs)


def test_an_int8_model_is_smaller_and_says_the_same(each_model):
    int8 = quantize(each_model)
    assert len(tensors(int8)) < 0.5 * len(tensors(each_model))
    assert info(int8)["quantized"] and not info(each_model)["quantized"]
    # Rounding can tip a choice that was nearly even.
    said = list(zip(sources(UNSEEN), translate(each_model, sources(UNSEEN)), strict=True))
    assert share_right(translate(int8, sources(UNSEEN)), said) >= 0.9
    scores = zip(score(int8, UNSEEN), score(each_model, UNSEEN), strict=True)
    errors = [abs(rounded - exact) / max(1, -exact) for rounded, exact in scores]
    assert 0 < sum(errors) / len(errors) < 0.02 and max(errors) < 0.2


def test_a_sampled_softmax_learns_the_whole_vocabulary(wide_model):
    assert share_right(translate(wide_model, sources(WIDE)), WIDE) > 0.8


def test_a_shortlist_keeps_the_best_output_and_leaves_out_rivals(wide_model):
    whole, short = (search(wide_model, sources(WIDE), shortlist=on) for on in (False, True))
    agreed = [
        (a[0], b[0]) for a, b in zip(whole, short, strict=True) if a[0]["text"] == b[0]["text"]
    ]
    assert len(agreed) > 0.9 * len(WIDE)
    assert all(b["log_probability"] > a["log_probability"] for a, b in agreed)


def test_an_int8_model_uses_its_shortlist_unless_told_not_to(wide_model):
    int8, asked = quantize(wide_model), sources(WIDE)
    assert search(int8, asked) == search(int8, asked, shortlist=True)
    whole = search(int8, asked, shortlist=False)
    assert whole != search(int8, asked)
    assert search(quantize(wide_model, "whole.regard", shortlist=False), asked) == whole


def test_neighbours_and_threads_change_nothing_in_int8_with_a_shortlist(wide_model):
    int8 = quantize(wide_model)
    alone = search(int8, sources(WIDE), n_best=3, batch_size=1)
    assert search(int8, sources(WIDE), n_best=3, threads=3) == alone
    assert search(int8, sources(WIDE)[::-1], n_best=3, batch_size=7) == alone[::-1]


def test_an_ensemble_may_mix_int8_and_share_a_shortlist(wide_model):
    outputs = translate([quantize(wide_model), wide_model], sources(WIDE))
    assert share_right(outputs, WIDE) > 0.8


def test_int8_copies_an_unseen_letter():
    flags = QUICK | {"hidden_size": 48, "learning_rate": 0.01, "threads": 1, "hold_out": 0}
    pairs = write("t.tsv", inflections(2000, 1))
    run("train", train=pairs, model="m.regard", epochs=10, features_column=3, **flags)
    assert translate(quantize("m.regard"), ["bołdi\tN;PL"]) == ["bołdien"]


def test_quantize_loses_no_file(model):
    int8 = quantize(model)
    assert "--overwrite" in refusal("quantize", model=model, output=int8)
    assert "--output" in refusal("quantize", model=model, output=model, overwrite=True)
    assert "standard output" in refusal("quantize", model=model, output="-")
    assert "already" in refusal("quantize", model=int8, output="again.regard")


def test_what_is_made_from_an_int8_model_is_in_full_precision(model, pairs):
    int8 = quantize(model)
    run("average", model=[int8, int8], output="mean.regard")
    run("train", train=pairs, fine_tune=int8, model="m.regard", max_steps=2, threads=1)
    assert not info("mean.regard")["quantized"] and not info()["quantized"]
    assert translate("mean.regard", sources(UNSEEN)) == targets(UNSEEN)


def test_the_settings_that_save_work_resume_exactly():
    pairs = write("t.tsv", large_vocabulary(300, seed=1))
    flags = {"batch_tokens": 100, "batch_size": None, "sampled_softmax": 128, "lazy_updates": True}
    train(pairs, "whole.regard", max_steps=25, **flags)
    train(pairs, max_steps=12, **flags)
    train(pairs, max_steps=25, resume=True, **flags)
    assert Path("m.regard").read_bytes() == Path("whole.regard").read_bytes()


def test_an_epoch_has_as_many_updates_as_its_tokens_need(pairs):
    train(pairs, epochs=1, batch_tokens=100, batch_size=None, log="log")
    tokens = sum(len(target.split()) + 1 for target in targets(TRAIN))
    assert tokens / 100 <= read_log("log")[-1]["step"] <= tokens / 95 + 1


def test_a_profile_names_the_operations_and_changes_no_result(trained, pairs):
    model = trained(architecture="luong")
    assert "weight gradient" in train(pairs, max_steps=2, profile=True).stderr
    profiled = run("translate", stdin="one two\n", profile=True, **decoding(model))
    assert profiled.stdout == "eins zwei\n"
    assert "attention" in profiled.stderr and "weight gradient" not in profiled.stderr


def test_fine_tuning_makes_no_shortlist_that_would_hide_the_old_words(model):
    pairs = write("t.tsv", large_vocabulary(4000, seed=1))
    flags = {"train": pairs, "fine_tune": model, "model": "m.regard", "max_steps": 1}
    assert "--shortlist has no effect" in run("train", shortlist=True, **flags).stderr
    assert info()["target_vocabulary"] > 1000 and not info()["has_shortlist"]
    said = run("translate", stdin="one\n", shortlist=True, **decoding("m.regard")).stderr
    assert "--shortlist has no effect" in said


def test_fine_tuning_an_int8_model_keeps_its_list_but_does_not_search_with_it(wide_model):
    flags = {"train": write("t.tsv", WIDE), "model": "m.regard", "max_steps": 1}
    run("train", fine_tune=quantize(wide_model), **flags)
    assert info()["has_shortlist"] and not info()["settings"]["shortlist"]
