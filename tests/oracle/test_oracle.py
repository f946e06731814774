"""Run as: REGARD_BUILD=build python -m pytest tests/oracle"""

import os
import subprocess
from itertools import product
from pathlib import Path

import oracle
import pytest
import torch
from safetensors.torch import load_file, save_file

torch.set_num_threads(1)

BIN = Path(os.environ.get("REGARD_BUILD", "build")) / "bin"
TOLERANCES = {"reference": 1e-8, "cpu": 1e-4}

# Neither side is sorted by length, and the two sort differently. There is a source of one word, a
# target that outruns its source by more than a window, and sources longer than the window and
# the location score's slots.
PAIRS = [
    ("c a f", "u v w u x y z w"),
    ("a b c d e f g b h", "z y b w v u t"),
    ("h", "t h v"),
    ("g e e a d b c", "x"),
]
SMALL = "embedding-size=5 hidden-size=6 window=2 location-slots=6"

WINDOWS = ["global", "local-m", "local-p"]
SCORES = ["dot", "general", "concat", "location"]
ORDERS = ["body", "appendix", "released", "conditional"]
PAPER = "bidirectional=false reverse-source=true bias=false"

LUONG = [
    *(
        f"attention={window} score={score} {variant}"
        for window, score, variant in product(
            WINDOWS, SCORES, ["input-feeding=true", "input-feeding=false", PAPER]
        )
    ),
    *(f"attention={window} score=concat concat-form=identity" for window in WINDOWS),
    *(f"attention=local-p score={score} renormalize=true" for score in SCORES),
    "attention=none",
    f"attention=none layers=2 {PAPER}",
    f"attention=local-p layers=4 {PAPER}",
    "attention=local-m window=0 score=dot",
    "attention=local-p window=1",
    "attention=local-p window=10",
    "attention=local-m reverse-source=true",
    "score=concat attention-size=7",
    "layers=3",
    "layers=2 input-feeding=false",
    "cell=gru layers=2 gru-reset=before",
    "cell=gru layers=2 gru-reset=after",
    "cell=gru gru-reset=after bias=false",
    "layer-norm=true",
    "output-norm=true copy=true input-feeding=false",  # fed back, it is chaotic at this gain
    "tie-embeddings=true",
    "copy=true",
    "cell=ssru layers=2",
]
BAHDANAU = [
    *(
        f"step-order={order} {variant}"
        for order, variant in product(
            ORDERS, ["gru-reset=before", "gru-reset=after", "attention=none bidirectional=false"]
        )
    ),
    *(f"step-order={order} attention=local-m layers=2" for order in ORDERS),
    "attention=none",
    "attention=local-p",
    "attention-size=7 maxout-size=4",
    "concat-form=identity",
    "score=general",
    "score=location",
    "score=dot bidirectional=false",
    "reverse-source=true",
    "bias=false",
    "cell=lstm layers=2",
    "layer-norm=true",
    "tie-embeddings=true copy=true",
]
TRANSFORMER = [
    "layers=3 heads=3",
    "layers=2 heads=2 pre-norm=false hidden-size=12",
    "heads=1 bias=false feed-forward-size=7",
    "heads=2 layers=2 tie-embeddings=true share-embeddings=true",
    "heads=2 copy=true",
    "heads=2 encoder-layers=3 decoder-layers=2 decoder-cell=ssru",
    "heads=2 encoder-cell=lstm decoder-cell=gru",
    "heads=2 layers=2 hidden-size=38",
    "heads=2 architecture=luong encoder-cell=self-attention",
    "heads=3 architecture=bahdanau encoder-cell=self-attention pre-norm=false",
]
# Rows that fill several vector registers and leave a remainder.
WIDE = [
    "attention=local-p score=general layers=2",
    "attention=local-m score=concat",
    "architecture=bahdanau",
]


def run(program, *arguments):
    command = [BIN / program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pairs.tsv").write_text("".join(f"{x}\t{y}\n" for x, y in PAIRS))
    return tmp_path


def compare(folder, flags, smoothing=0.1, gain=16, pairs=PAIRS):
    """A much higher gain makes the network chaotic, and then no fp32 result is close."""
    run("regard_probe", folder, smoothing, gain, *f"{SMALL} {flags}".split())
    penalty = 0.33 if "architecture=xu" in flags else 0
    expected = oracle.evaluate(folder / "model.regard", pairs, smoothing, penalty)

    for backend, tolerance in TOLERANCES.items():
        actual = load_file(folder / f"{backend}.safetensors")
        # Normalising so few units makes some gradients as large as 100.
        rtol = tolerance if "-norm" in flags else 0
        torch.testing.assert_close(
            {backend: actual}, {backend: expected}, rtol=rtol, atol=tolerance
        )

    # Agreement says little about a gradient near zero, or about weights that are nearly equal.
    for name, value in expected.items():
        assert value.abs().max() > 10 * TOLERANCES["cpu"], name
    if "attention=none" not in flags and "window=0" not in flags:
        assert max((a.max() / a[a > 0].min()).item() for a in expected["attention.1"]) > 2


@pytest.mark.parametrize("flags", LUONG)
def test_luong(folder, flags):
    # With neither a score matrix nor biases, only larger weights spread the scores.
    compare(folder, flags, gain=24 if f"score=dot {PAPER}" in flags else 16)


@pytest.mark.parametrize("flags", BAHDANAU)
def test_bahdanau(folder, flags):
    compare(folder, f"architecture=bahdanau {flags}")


@pytest.mark.parametrize("flags", TRANSFORMER)
def test_transformer(folder, flags):
    compare(folder, f"architecture=transformer {flags}", gain=3 if "=38" in flags else 8)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "gate=false",
        "output-tanh=false",
        "attention=none",
        "layers=2 bias=false",
        "tie-embeddings=true",
    ],
)
def test_xu(folder, flags):
    draw = torch.Generator().manual_seed(1)
    grids = {name: torch.randn(3 + len(name) % 4, 7, generator=draw) for name, _ in PAIRS}
    save_file(grids, folder / "grids.safetensors")
    compare(folder, f"architecture=xu feature-size=7 {flags}", gain=12)


@pytest.mark.parametrize("tags", [False, True])
@pytest.mark.parametrize(
    "flags",
    [
        "",
        "copy=true",
        "copy=true layers=2 cell=gru attention-size=7",
        "bias=false bidirectional=false",
    ],
)
def test_transducer(folder, flags, tags):
    # Short, since the oracle lists every path. One target keeps more letters than a match counts.
    words = [("a b|X", "c a b"), ("b c a d|Y X", "b c a d"), ("e|Y", "c c"), ("c a a|Z", "a")]
    pairs = [(x if tags else x.partition("|")[0], y) for x, y in words]
    (folder / "pairs.tsv").write_text("".join(f"{x}\t{y}\n" for x, y in pairs))
    compare(folder, f"architecture=transducer {flags}", gain=12, pairs=pairs)


@pytest.mark.parametrize("flags", WIDE)
def test_wide_layers_without_smoothing(folder, flags):
    compare(folder, f"{flags} embedding-size=19 hidden-size=38", smoothing=0, gain=5)


@pytest.mark.parametrize("preset", ["reference", "luong", "bahdanau", "encdec", "transformer"])
def test_trained_model(folder, preset):
    model, pairs = folder / "model.regard", folder / "pairs.tsv"
    tiny = "--tokens word --hidden-size 8 --embedding-size 6 --layers 1 --max-steps 3 --threads 1"
    run("regard", "train", "--train", pairs, "--model", model, "--preset", preset, *tiny.split())
    scores = run("regard", "score", "--model", model, "--input", pairs, "--precision", "fp32")

    expected = oracle.evaluate(model, PAIRS)["log_probabilities"].tolist()
    actual = [float(line.split()[0]) for line in scores.splitlines()]
    assert actual == pytest.approx(expected, abs=TOLERANCES["cpu"])
