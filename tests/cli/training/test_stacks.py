"""An encoder and a decoder of their own depths and cells, which need version 2 of the format."""

import re
from pathlib import Path

import pytest
from program import info, refusal, run, train, translate
from tasks import THOROUGH, UNSEEN, sources, targets

DEEP_ENCODER = {"encoder_layers": 2, "decoder_cell": "gru"}


def layers_of(side, model="m.regard"):
    names = (name.split(".") for name in info(model)["tensors"])
    return len({name[1] for name in names if name[0] == side and name[1].isdigit()})


def test_sides_that_differ_learn_and_are_version_2(pairs, valid):
    train(pairs, valid=valid, **THOROUGH | DEEP_ENCODER)
    found = info()
    assert (found["format_version"], layers_of("encoder"), layers_of("decoder")) == (2, 2, 1)
    stored = [found["settings"][name] for name in ("cell", "encoder-cell", "encoder-layers")]
    assert stored == ["gru", "lstm", 2] and "decoder-cell" not in found["settings"]
    assert translate("m.regard", sources(UNSEEN)) == targets(UNSEEN)
    run("quantize", model="m.regard", output="small.regard")
    assert info("small.regard")["format_version"] == 2


def test_sides_that_agree_give_the_file_of_version_1(pairs):
    plain = {"attention": "global", "valid_metric": "loss", "max_steps": 3}
    train(pairs, "one.regard", layers=2, cell="gru", **plain)
    both = {"encoder_layers": 2, "decoder_layers": 2, "encoder_cell": "gru", "decoder_cell": "gru"}
    train(pairs, "two.regard", **plain, **both)
    assert Path("one.regard").read_bytes() == Path("two.regard").read_bytes()
    assert info("two.regard")["format_version"] == 1


@pytest.mark.parametrize("flags", [DEEP_ENCODER, {"layers": 3, "decoder_layers": 1}])
def test_they_resume_and_come_back_from_their_own_description(pairs, flags):
    train(pairs, "whole.regard", max_steps=8, **flags)
    train(pairs, max_steps=3, **flags)
    train(pairs, max_steps=8, resume=True, **flags)
    Path("again.toml").write_text(run("info", model="m.regard").stdout)
    train(pairs, "again.regard", max_steps=8, config="again.toml")
    assert len({Path(f"{name}.regard").read_bytes() for name in ("whole", "m", "again")}) == 1


def test_fine_tuning_keeps_each_sides_depth(pairs):
    train(pairs, "base.regard", max_steps=2, **DEEP_ENCODER)
    flags = {"train": pairs, "model": "m.regard", "fine_tune": "base.regard", "max_steps": 2}
    assert "--encoder-layers '2'" in refusal("train", encoder_layers=3, **flags)
    run("train", **flags)
    assert (layers_of("encoder"), layers_of("decoder")) == (2, 1)


@pytest.mark.parametrize(
    ("made", "asked", "says"),
    [
        ({"encoder_layers": 2}, {"decoder_layers": 2}, "--decoder-layers '1', .* '2'"),
        ({"encoder_layers": 2}, {"encoder_layers": 1}, "--encoder-layers '2', .* '1'"),
        ({"encoder_layers": 2}, {"layers": 1}, "--encoder-layers '2', .* '1'"),
        ({}, {"decoder_cell": "gru"}, "--decoder-cell 'lstm', .* 'gru'"),
    ],
)
def test_a_refused_change_names_the_side_that_changes(pairs, made, asked, says):
    train(pairs, max_steps=2, **made)
    flags = {"train": pairs, "max_steps": 4} | asked
    assert re.search(says, refusal("train", model="n.regard", fine_tune="m.regard", **flags))
    assert re.search(says, refusal("train", model="m.regard", resume=True, **flags))


def test_a_flag_for_both_sides_beats_a_files_line_for_one(pairs):
    Path("c.toml").write_text("encoder-layers = 2\n")
    train(pairs, max_steps=1, config="c.toml", layers=3)
    assert (layers_of("encoder"), layers_of("decoder")) == (3, 3)
