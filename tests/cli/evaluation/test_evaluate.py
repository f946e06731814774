"""The evaluate command."""

import json
import math
import os
from pathlib import Path

import pytest
from program import as_text, run, write

REFERENCES = ["the cat sat on the mat", "a dog barked at the moon all night"]
VECTORS = Path(os.environ.get("REGARD_DATA", "")).resolve() / "metric-vectors"
needs_data = pytest.mark.skipif(not VECTORS.is_dir(), reason="needs REGARD_DATA")


def evaluate(outputs, references=REFERENCES, **flags):
    flags = {"reference": write("reference.txt", references), "metrics": "bleu"} | flags
    return json.loads(run("evaluate", stdin=as_text(outputs), format="json", **flags).stdout)


def scores(*arguments, **flags):
    return [result["score"] for result in evaluate(*arguments, **flags)]


def test_json_has_a_name_score_and_signature_for_each_metric():
    results = evaluate(REFERENCES, metrics="bleu,chrf,chrf++,accuracy")
    assert [result["name"] for result in results] == ["BLEU", "chrF2", "chrF2++", "accuracy"]
    assert [result["score"] for result in results] == pytest.approx([100] * 4)
    assert results[0]["signature"].startswith("nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|")


def test_bleu_of_a_short_output_is_the_brevity_penalty():
    assert scores(["the cat sat on", REFERENCES[1]]) == [pytest.approx(100 * math.exp(1 - 14 / 12))]


def test_text_gives_bleu_and_chrf():
    reference = write("reference.txt", REFERENCES)
    result = run("evaluate", input=reference, reference=reference)
    assert "BLEU = 100.0000\n" in result.stdout and "chrF2 = 100.0000\n" in result.stdout
    assert result.stderr == ""


def test_bleu_of_single_words_gets_advice():
    words = write("words.txt", ["ging", "sah"])
    assert "accuracy,edit-distance" in run("evaluate", input=words, reference=words).stderr
    assert run("evaluate", input=words, reference=words, metrics="accuracy").stderr == ""


def test_any_reference_may_match():
    others = ["one two three four", "five six seven eight"]
    both = [write("a.txt", REFERENCES), write("b.txt", others)]
    assert scores([REFERENCES[0], others[1]], reference=both) == [pytest.approx(100)]


def test_case_and_punctuation_follow_their_flags():
    pair = ["The cat sat down ."], ["the cat sat down."]
    assert scores(*pair, lowercase=True) == [pytest.approx(100)]
    assert scores(*pair)[0] < 99
    assert scores(*pair, lowercase=True, tokenize="none")[0] < 99


def test_a_byte_order_mark_is_text_and_gets_a_warning():
    marked = write("marked.txt", ["\ufeff" + REFERENCES[0], REFERENCES[1]])
    result = run("evaluate", input=marked, reference=write("r.txt", REFERENCES), format="json")
    assert "marked.txt" in result.stderr and "byte-order mark" in result.stderr
    assert json.loads(result.stdout)[0]["score"] < 99


def test_by_length_groups_by_source_words():
    source = write("source.txt", ["w " * 5, "w " * 11])
    (result,) = evaluate([REFERENCES[0], "x"], by_length=True, source=source, length_step=5)
    groups = [(g["min_words"], g["max_words"], round(g["score"])) for g in result["by_length"]]
    assert groups == [(1, 5, 100), (11, 15, 0)]


def test_a_baseline_is_compared_by_paired_bootstrap():
    references = [f"line {n} says a b c d" for n in range(30)]
    worse = write("worse.txt", [line[: -2 - n % 3 * 2] for n, line in enumerate(references)])
    (result,) = evaluate(references, references, baseline=worse, confidence=True)
    comparison = result["comparison"]
    assert comparison["difference"] == pytest.approx(100 - comparison["baseline"]["score"])
    assert comparison["p_value"] < 0.01
    assert evaluate(references, references, baseline=worse, confidence=True) == [result]
    (same,) = evaluate(references, references, baseline="reference.txt")
    assert same["comparison"]["p_value"] == 1
    close = write("close.txt", ["other", *references[1:]])
    said = run("evaluate", input="reference.txt", reference="reference.txt", baseline=close).stderr
    assert "differs on only 1 line" in said


@needs_data
@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ("C-3MA", [22.6746, 51.9533, 49.1683]),
        ("FBK", [26.3316, 54.7152, 52.2330]),
        ("LIUM-NMT", [26.5958, 55.9284, 53.2332]),
        ("online-A", [20.7965, 52.0023, 49.0443]),
    ],
)
def test_wmt17_systems_get_their_published_scores(system, expected):
    folder = VECTORS / "wmt17-en-de"
    files = {"input": folder / f"{system}.de", "reference": folder / "reference.de"}
    found = scores([], metrics="bleu,chrf", **files)
    found += scores([], metrics="chrf++", chrf_smoothing="epsilon", **files)
    assert [round(s, 4) for s in found] == expected


@needs_data
def test_tokenised_output_gets_sacrebleus_score():
    folder = VECTORS / "tf-nmt"
    Path("joined.txt").write_bytes((folder / "deen_ref_bpe").read_bytes().replace(b"@@ ", b""))
    (found,) = scores([], input=folder / "deen_output", reference="joined.txt", tokenize="none")
    assert round(found, 10) == 22.5846775212
