"""Flags beat the file, the file beats the preset, and `info` tells what was chosen."""

import tomllib
from pathlib import Path

import pytest
from program import info, refusal, run, train, training, translate, write

PRESETS = {
    "reference": """
        source-tokens=word min-count=2 cell=lstm layers=1 bidirectional=true attention=global
        score=general input-feeding=true dropout=0.3 label-smoothing=0.1 optimizer=adam
        learning-rate=0.002 schedule=epoch-decay decay-from-epoch=7 decay-factor=0.5 clip=5
        batch-size=64""",
    "luong": """
        vocabulary-size=50000 max-length=50 cell=lstm layers=4 bidirectional=false
        reverse-source=true attention=local-p window=10 score=general input-feeding=true
        dropout=0.2 optimizer=sgd learning-rate=1 decay-from-epoch=9 clip=5 batch-size=128""",
    "bahdanau": """
        vocabulary-size=30000 max-length=50 architecture=bahdanau cell=gru bidirectional=true
        attention=global score=concat input-feeding=false dropout=0 initialization=bahdanau
        optimizer=adadelta clip=1 batch-size=80 sort-batches=20""",
    "encdec": "architecture=bahdanau cell=gru bidirectional=false attention=none",
}


def settings():
    return info()["settings"]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_holds_its_settings_and_flags_shrink_it(pairs, preset):
    result = train(pairs, preset=preset, tokens=None, batch_size=None, max_steps=1)
    assert "warning" not in result.stderr
    expected = dict(item.split("=") for item in PRESETS[preset].split()) | {"hidden-size": "16"}
    found = settings()
    assert {name: str(found[name]).lower() for name in expected} == expected
    assert len(translate("m.regard", ["one two"])) == 1


@pytest.mark.parametrize(
    ("preset", "size", "expected"),
    [
        ("reference", "hidden", 512),
        ("reference", "embedding", 256),
        ("luong", "embedding", 1000),
        ("bahdanau", "embedding", 620),
    ],
)
def test_a_preset_holds_its_sizes(preset, size, expected):
    train(write("pairs.tsv", ["a a\tb b"]), preset=preset, max_steps=1, **{f"{size}_size": None})
    assert settings()[f"{size}-size"] == expected


def test_flags_beat_the_file_and_the_file_beats_the_preset(pairs):
    rows = ['preset = "luong"', "layers = 2", "window = 3", "reverse-source = false", "bias = true"]
    train(pairs, config=write("c.toml", rows), window=4, bias=False, max_steps=1)
    expected = {"dropout": 0.2, "layers": 2, "reverse-source": False, "window": 4, "bias": False}
    assert expected.items() <= settings().items()


def test_a_file_can_hold_the_whole_command(pairs):
    rows = [f"train = ['{pairs}']", "model = 'm.regard'", "tokens = 'char'", "hidden-size = 16"]
    run("train", config=write("c.toml", [*rows, "max-steps = 2", "threads = 1"]))
    assert info()["outcome"]["steps"] == 2


def test_the_tokens_flag_beats_the_files_choice_for_a_side(pairs):
    config = write("c.toml", ['source-tokens = "word"', 'target-tokens = "word"'])
    train(pairs, config=config, tokens="char", target_tokens="subword", max_steps=1)
    assert (settings()["source-tokens"], settings()["target-tokens"]) == ("char", "subword")


def test_a_presets_rate_is_not_given_to_another_optimizer(pairs):
    train(pairs, preset="luong", optimizer="adam", max_steps=1)
    assert settings()["learning-rate"] == 0.002


def test_a_flag_without_effect_gets_a_warning(pairs):
    assert "--window has no effect" in train(pairs, window=3, max_steps=1).stderr
    config = write("c.toml", ["window = 3"])
    assert "--window has no effect" in train(pairs, "other", config=config, max_steps=1).stderr


@pytest.mark.parametrize("preset", ["none", *PRESETS])
def test_the_text_of_info_trains_the_same_model_again(pairs, preset):
    train(pairs, preset=preset, source_language="en", seed=5, max_steps=2)
    text = run("info", model="m.regard").stdout
    assert tomllib.loads(text) == settings()
    Path("c.toml").write_text(text)
    result = run("train", config="c.toml", train=pairs, model="again", max_steps=2, threads=1)
    assert Path("again").read_bytes() == Path("m.regard").read_bytes()
    assert "no effect" not in result.stderr


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("hiden-size = 16", "hidden-size"),
        ("layers = ", "c.toml, line 2"),
        ("layers = 1.5", "layers"),
        ("attention = 'everywhere'", "local-p"),
    ],
)
def test_a_fault_in_the_file_is_named(pairs, row, cause):
    assert cause in refusal("train", **training(pairs, config=write("c.toml", ["seed = 1", row])))
