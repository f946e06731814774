"""The three output formats, and attention in them."""

import json
import re
from pathlib import Path

import pytest
from program import decoding, refusal, run, search, translate

TEXTS = ["one two", "", "three four five one two"]


def with_attention(model, text, **flags):
    (answer,) = translate(model, [text], attention_weights=True, **flags)
    return json.loads(answer)


def test_jsonl_has_one_object_a_line(model):
    first, *rest = map(json.loads, translate(model, TEXTS, format="jsonl"))
    assert len(rest) == 2
    assert first.keys() == {"source", "hypotheses", "checks"}
    (output,) = first["hypotheses"]
    assert output.keys() == {"text", "score", "log_probability", "tokens", "confidence"}
    assert (output["text"], output["tokens"]) == ("eins zwei", ["eins", "zwei"])


def test_moses_says_what_jsonl_says(each_model):
    expected = [
        f"{number} ||| {h['text']} ||| F0= {h['log_probability']:.6f} ||| {h['score']:.6f}"
        for number, outputs in enumerate(search(each_model, TEXTS, n_best=2))
        for h in outputs
    ]
    assert translate(each_model, TEXTS, n_best=2) == expected


def test_output_goes_to_the_file_alone(model):
    result = run("translate", stdin="one\n", output="out.txt", **decoding(model))
    assert (result.stdout, result.stderr) == ("", "")
    assert Path("out.txt").read_text() == "eins\n"


def test_global_attention_has_a_whole_row_for_each_token(each_model):
    answer = with_attention(each_model, "one two three", n_best=2)
    for output in answer["hypotheses"]:
        assert "attention_start" not in output
        assert len(output["attention"]) == len(output["tokens"])
        for row in output["attention"]:
            assert len(row) == len(answer["source_tokens"])
            assert sum(row) == pytest.approx(1, abs=1e-4)


def test_source_tokens_keep_the_spelling_of_unknown_words(model):
    assert with_attention(model, "one zebra")["source_tokens"][:2] == ["one", "zebra"]


def test_bahdanaus_rows_cover_eos_that_he_reads(trained):
    answer = with_attention(
        trained(architecture="bahdanau", max_steps=20), "one two", min_length_ratio=1
    )
    assert answer["source_tokens"] == ["one", "two", "</s>"]
    assert {len(row) for row in answer["hypotheses"][0]["attention"]} == {3}


def test_a_monotonic_window_moves_along_and_is_cut_at_the_edges(trained):
    model = trained(attention="local-m", window=1, max_steps=1)
    (output,) = with_attention(model, TEXTS[2], min_length_ratio=1, max_output_length=5)[
        "hypotheses"
    ]
    assert output["attention_start"] == [0, 0, 1, 2, 3]
    assert [len(row) for row in output["attention"]] == [2, 3, 3, 3, 2]
    assert [sum(row) for row in output["attention"]] == pytest.approx([1] * 5, abs=1e-4)


def test_a_predicted_window_lies_inside_the_source_and_is_not_renormalized(trained):
    model = trained(attention="local-p", window=1, max_steps=20)
    (output,) = with_attention(model, TEXTS[2], min_length_ratio=1)["hypotheses"]
    assert len(output["attention"]) == len(output["tokens"]) >= 5
    for start, row in zip(output["attention_start"], output["attention"], strict=True):
        assert 0 <= start < start + len(row) <= min(5, start + 3)
        assert 0 < sum(row) < 1


def test_the_heat_map_follows_the_translation(model):
    text, *drawing = translate(model, ["one two"], draw_attention=True)
    assert text == "eins zwei"
    assert {"eins", "zwei"} <= set(re.findall(r"[a-z]+", " ".join(drawing)))


@pytest.mark.parametrize("flag", ["--attention-weights", "--draw-attention", "--replace-unknown"])
def test_a_model_without_attention_has_none_to_use(trained, flag):
    model = trained(attention="none", max_steps=1)
    assert "needs attention" in refusal("translate", flag, model=model)
