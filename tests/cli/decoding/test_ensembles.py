"""Several models as one."""

import json

import pytest
from program import refusal, score, search, translate
from tasks import UNSEEN, sources, targets

SOURCES = sources(UNSEEN)


@pytest.mark.parametrize("mixture", ["logits", "probabilities"])
def test_copies_of_a_model_equal_the_model(each_model, mixture):
    together = search([each_model] * 3, SOURCES[:8], ensemble=mixture)
    for (one,), (three,) in zip(search(each_model, SOURCES[:8]), together, strict=True):
        assert three["text"] == one["text"]
        assert three["score"] == pytest.approx(one["score"], abs=1e-4)


def test_unlike_models_translate_together_in_any_order(trained, model):
    members = [
        model,
        trained(architecture="bahdanau"),
        trained(attention="local-m", window=2, source_tokens="char", max_steps=20),
    ]
    assert translate(members, SOURCES) == translate(members[::-1], SOURCES) == targets(UNSEEN)
    (answer,) = map(json.loads, translate(members, ["one two"], attention_weights=True))
    for row in answer["hypotheses"][0]["attention"]:
        assert len(row) == len(answer["source_tokens"])
        assert sum(row) == pytest.approx(1, abs=1e-4)


def test_the_mean_of_probabilities_is_no_less_than_the_mean_of_their_logarithms(trained, model):
    members = [model, trained(attention="none", max_steps=1)]
    ((output,),) = search(members, ["one two"], ensemble="probabilities")
    good, bad = (score(member, [("one two", output["text"])])[0] for member in members)
    assert (good + bad) / 2 < output["log_probability"] < good


def test_different_target_vocabularies_are_refused(trained, model):
    other = trained(tokens="char", max_steps=1)
    assert "target vocabulary" in refusal("translate", model=[model, other])
