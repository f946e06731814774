"""Neighbours do not change a result, and search agrees with `score`."""

import itertools

import pytest
from program import decoding, run, score, search, train, translate, write
from tasks import UNSEEN, sources

SOURCES = sources(UNSEEN)[:12]
NETWORKS = {
    "none": {"attention": "none"},
    "location": {"score": "location", "cell": "gru"},
    "local-m": {"attention": "local-m", "window": 1, "score": "dot", "layers": 2},
    "local-p": {"attention": "local-p", "window": 2, "reverse_source": True},
    "bahdanau": {"architecture": "bahdanau"},
}


def field(name, hypotheses):
    return [hypothesis[name] for hypothesis in hypotheses]


def best(model, texts, **flags):
    return [hypotheses[0] for hypotheses in search(model, texts, **flags)]


def assert_neighbours_do_not_matter(model):
    alone = best(model, SOURCES, batch_size=1)
    for others in [
        best(model, SOURCES, batch_size=5, threads=2),
        best(model, ["one " * 12, *reversed(SOURCES)])[:0:-1],
    ]:
        assert field("text", others) == field("text", alone)
        assert field("score", others) == pytest.approx(field("score", alone), abs=1e-4)


def assert_score_agrees(model, **flags):
    found = search(model, SOURCES, n_best=3, **flags)
    pairs = [(s, h["text"]) for s, outputs in zip(SOURCES, found, strict=True) for h in outputs]
    expected = field("log_probability", itertools.chain(*found))
    assert score(model, pairs) == pytest.approx(expected, abs=1e-3)


def test_batch_size_order_and_threads_change_nothing(each_model):
    assert_neighbours_do_not_matter(each_model)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_ignores_neighbours_and_agrees_with_score(trained, name):
    model = trained(max_steps=60, **NETWORKS[name])
    assert_neighbours_do_not_matter(model)
    assert_score_agrees(model)


def test_scores_do_not_depend_on_neighbours(each_model):
    alone = score(each_model, UNSEEN, batch_size=1)
    assert score(each_model, UNSEEN[::-1], threads=2)[::-1] == pytest.approx(alone, abs=1e-4)


def test_n_best_is_distinct_ordered_and_led_by_the_best(each_model):
    found = search(each_model, SOURCES, n_best=5)
    assert [outputs[0]["text"] for outputs in found] == translate(each_model, SOURCES)
    for outputs in found:
        assert len(set(field("text", outputs))) == len(outputs) == 5
        assert field("score", outputs) == sorted(field("score", outputs), reverse=True)


def test_score_agrees_with_search(each_model):
    # Only the best output is sure to be spelt with the tokens that its text splits into.
    found = best(each_model, SOURCES, length_penalty=1)
    pairs = list(zip(SOURCES, field("text", found), strict=True))
    assert score(each_model, pairs) == pytest.approx(field("log_probability", found), abs=1e-3)
    normalized = score(each_model, pairs, length_penalty=1)
    assert normalized == pytest.approx(field("score", found), abs=1e-3)


@pytest.mark.parametrize("penalty", [0, 0.6, 1])
def test_length_penalty_counts_eos(model, penalty):
    for output in search(model, ["one two"], n_best=5, length_penalty=penalty)[0]:
        expected = output["log_probability"] / (len(output["tokens"]) + 1) ** penalty
        assert output["score"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("penalty", [0, 1])
def test_a_wide_beam_equals_exhaustive_search(penalty):
    train(write("toy.tsv", [("x", "a b"), ("y", "b"), ("x y", "a a b")]), max_steps=20)
    texts = [" ".join(words) for n in range(5) for words in itertools.product("ab", repeat=n)]
    scores = score("m.regard", [("y x", text) for text in texts], length_penalty=penalty)
    wide = {"beam_size": 40, "n_best": 40, "max_output_length": 4, "allow_unknown": False}
    (found,) = search("m.regard", ["y x"], length_penalty=penalty, min_length_ratio=0, **wide)
    expected = dict(zip(texts, scores, strict=True))
    assert {output["text"]: output["score"] for output in found} == pytest.approx(
        expected, abs=1e-4
    )


def test_the_best_unfinished_output_is_returned_with_a_warning(trained):
    model = trained(architecture="luong")
    result = run("translate", stdin="one two three\n", max_output_length=2, **decoding(model))
    assert result.stdout == "eins zwei\n"
    assert "line 1" in result.stderr and "--max-output-length" in result.stderr
    assert_score_agrees(model, max_output_length=2)


@pytest.mark.parametrize("ratio", [1, 2])
def test_length_limits_are_per_sentence(model, ratio):
    limits = {"min_length_ratio": ratio, "max_length_ratio": ratio, "max_length_margin": 0}
    lengths = [len(text.split()) for text in translate(model, SOURCES, **limits)]
    assert lengths == [ratio * len(source.split()) for source in SOURCES]


def test_limits_grow_to_fit_the_training_pairs():
    train(write("long.tsv", [("a", "b " * 40)]), max_steps=1)
    (text,) = translate("m.regard", ["a"], min_length_ratio=40)
    assert len(text.split()) >= 40


def test_search_settings_given_to_train_are_the_models_defaults(trained):
    model = trained(max_steps=1, beam_size=8)
    assert len(search(model, ["one"], n_best=8)[0]) == 8
    assert len(search(model, ["one"], n_best=9, beam_size=9)[0]) == 9
