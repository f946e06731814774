"""What cannot be done as asked is refused with its cause."""

from program import decoding, refusal, train, translate, write
from tasks import sentences


def test_a_dictionary_that_would_never_be_used_is_refused(trained, model):
    words = {"dictionary": write("words.tsv", [("one", "eins")]), "stdin": "one\n"}
    subwords = trained(tokens="subword", max_steps=1)
    assert "subwords" in refusal("translate", **decoding(subwords), **words)
    assert "--no-allow-unknown" in refusal(
        "translate", allow_unknown=False, **decoding(model), **words
    )


def test_a_second_model_is_never_taken_in_place_of_the_first(model, pairs):
    twice = ["--reverse-model", model] * 2
    assert "--reverse-model takes one" in refusal("align", *twice, model=model, input=pairs)
    assert "--model" in refusal("caption", "a.jpg", "--model", model, "--model", model)


def test_an_ensemble_that_copying_divides_is_told_so():
    pairs = write("train.tsv", sentences(300, 1, names=0.2))
    flags = {"tokens": "subword", "max_steps": 1}
    assert "--copy" in train(pairs, "default.regard", **flags).stderr
    train(pairs, "concat.regard", score="concat", **flags)
    assert "--copy" in refusal("translate", model=["default.regard", "concat.regard"], stdin="a\n")
    train(pairs, "copying.regard", score="concat", copy=True, **flags)
    assert len(translate(["default.regard", "copying.regard"], ["one"])) == 1
