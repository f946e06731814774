"""Drawing outputs at random, and choosing among the draws."""

import collections
import json
import math

import pytest
from program import decoding, refusal, run, score, search, train, translate, write
from server import serving
from tasks import QUICK, UNSEEN, sources, targets

SHARES = {"a b c": 6, "a b d": 3, "x y": 1}
# The likeliest answer is like no other.
LONER = {"zzz": 3, "the cat sat": 2, "the cat sits": 2, "the cat sat down": 2}


@pytest.fixture(scope="module")
def unsure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unsure")
    rows = [
        (source, answer)
        for source, answers in [("one", SHARES), ("two", LONER)]
        for answer, count in answers.items()
        for _ in range(count)
    ]
    flags = QUICK | {"batch_size": len(rows), "label_smoothing": 0, "schedule": "linear"}
    train(write(folder / "t.tsv", rows), folder / "m.regard", max_steps=400, **flags)
    return folder / "m.regard"


def shares(model, **flags):
    with serving(model) as server:
        drawn = [server.post(q="one", seed=seed, **flags)["translatedText"] for seed in range(1000)]
    return {text: count / 1000 for text, count in collections.Counter(drawn).items()}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"sample": True}, [0.6, 0.3, 0.1]),
        ({"temperature": 0.5}, [0.79, 0.2, 0.01]),
        ({"top_k": 1}, [1, 0, 0]),
        ({"top_p": 0.8}, [0.67, 0.33, 0]),
    ],
)
def test_draws_follow_the_models_probabilities(unsure, flags, expected):
    found = shares(unsure, **flags)
    assert [found.get(text, 0) for text in SHARES] == pytest.approx(expected, abs=0.05)
    assert all(text not in found for text, share in zip(SHARES, expected, strict=True) if not share)


def test_a_draw_has_the_probability_that_score_gives(unsure):
    drawn = search(unsure, ["one", "two"], n_best=6, temperature=3)
    for source, hypotheses in zip(["one", "two"], drawn, strict=True):
        expected = score(unsure, [(source, each["text"]) for each in hypotheses])
        assert [each["log_probability"] for each in hypotheses] == pytest.approx(expected, abs=1e-3)
    assert math.exp(score(unsure, [("one", "a b c")])[0]) == pytest.approx(0.6, abs=0.03)


def test_a_seed_gives_a_line_the_same_draw_in_any_company(model):
    lines, bold = sources(UNSEEN), {"temperature": 3}
    drawn = translate(model, lines, **bold)
    assert drawn != targets(UNSEEN)
    assert translate(model, lines[::-1], batch_size=5, threads=2, **bold) == drawn[::-1]
    assert translate(model, lines[7:8], **bold) == drawn[7:8]
    assert translate(model, lines, seed=2, **bold) != drawn


def test_a_draw_obeys_a_prefix_and_the_limits(model):
    bold = {"temperature": 5, "n_best": 100}
    for each in search(model, ["one two three"], prefix="vier fünf", **bold)[0]:
        assert each["tokens"][:2] == ["vier", "fünf"]
    limits = {"min_length_ratio": 1, "max_output_length": 4}
    drawn = search(model, ["one two three"], **limits, **bold)[0]
    assert {len(each["tokens"]) for each in drawn} == {3, 4}


def test_minimum_risk_takes_the_output_that_is_most_like_the_others(unsure):
    assert translate(unsure, ["two"], length_penalty=0) == ["zzz"]
    assert translate(unsure, ["two", ""], mbr=200) == ["the cat sat down", ""]
    ranked = [each["text"] for each in search(unsure, ["two"], mbr=200, n_best=4)[0]]
    assert sorted(ranked) == sorted(LONER)
    assert ranked[-1] == "zzz"
    assert "raise that to 5" in refusal("translate", **decoding(unsure, mbr=4, n_best=5))


def test_the_server_draws_as_the_command_does(unsure):
    flags = {"temperature": 2, "seed": 7, "n_best": 8}
    expected = run("translate", stdin="two\n", **decoding(unsure, format="jsonl", **flags))
    with serving(unsure) as server:
        result = server.post(q="two", **flags)["results"][0]
        assert result["hypotheses"] == json.loads(expected.stdout)["hypotheses"]
        assert "mbr" in server.error(400, q="two", mbr=17)
        assert "n_best" in server.error(400, q="two", sample=True, n_best=17)
