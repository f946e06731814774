"""The length of outputs is tuned on validation, and the model stores the result."""

import pytest
from program import info, run, train, translate, write
from tasks import QUICK, sentences, sources, targets

VALID = sentences(110, 2)
# Most targets are cut short, so the likeliest output is too.
CUT = [(s, t if i % 3 == 0 else t.split()[0]) for i, (s, t) in enumerate(sentences(3000, 1))]
LONG_ENOUGH = QUICK | {"epochs": 20, "batch_size": 64, "valid_metric": "chrf", "keep": "last"}


def length(lines):
    return len("".join(lines)) / len("".join(targets(VALID)))


def tuned(model):
    return info(model)["directions"][0]["tuned"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuning")
    pairs, valid = write(folder / "t.tsv", CUT), write(folder / "v.tsv", VALID)
    flags = LONG_ENOUGH | {"valid": valid, "valid_every": 10000, "length_penalty": 0}
    said = train(pairs, folder / "m.regard", tune_search=True, **flags).stderr
    return folder / "m.regard", said


def test_outputs_that_were_too_short_come_out_whole(runs):
    model, said = runs
    assert "on 110 validation pairs; untuned, " in said
    assert tuned(model)["length-penalty"] > 0
    assert 0.75 < length(translate(model, sources(VALID))) <= 1.03


def test_a_bleu_near_zero_gives_way_to_chrf():
    valid = [(source, target.upper()) for source, target in VALID]
    flags = LONG_ENOUGH | {"valid_metric": "bleu", "valid_every": 10000, "length_penalty": 0}
    said = train(write("t.tsv", CUT), valid=write("v.tsv", valid), tune_search=True, **flags).stderr
    assert " gives chrf " in said


def test_a_flag_beats_what_was_tuned(runs):
    outputs = translate(runs[0], sources(VALID), length_penalty=0, min_length_ratio=0)
    assert length(outputs) < 0.5


def test_quantising_keeps_it_and_fine_tuning_does_not(runs):
    run("quantize", model=runs[0], output="small.regard")
    assert tuned("small.regard") == tuned(runs[0])
    run("train", train=write("t.tsv", VALID), fine_tune=runs[0], model="m.regard", max_steps=1)
    assert tuned("m.regard") == {}


@pytest.mark.parametrize(("flags", "is_chosen"), [({}, True), ({"length_penalty": 1}, False)])
def test_it_is_chosen_for_sentences_unless_the_length_is_set(flags, is_chosen):
    pairs, valid = write("t.tsv", sentences(200, 1)), write("v.tsv", VALID)
    said = train(pairs, valid=valid, max_steps=1, tokens=None, **flags).stderr
    assert ("--tune-search" in said) == is_chosen
