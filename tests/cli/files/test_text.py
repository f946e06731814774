"""Text is never control, and is never silently changed."""

import json
import unicodedata

import pytest
from program import info, score, search, train, translate, write
from tasks import QUICK

AWKWARD = [
    "x </s> y <unk> z",
    "<s> <pad> <0x41>",
    '~ # null " \\',
    "pʰ lʷ x² ﬁ",
    "ph lw x2 fi",
    "a▁b ▁ @@ ⁇",
    "{} %s ||| &amp;",
    "café 日本 🙂",
]
KEYS = list("ABCDEFGH")
BY_HEART = {"max_steps": 400, "label_smoothing": 0, "initialization": "glorot", "clip": 1}


@pytest.fixture(scope="module")
def parrot(tmp_path_factory, tokens):
    """Answers each key with an awkward text, and each such text with its key."""
    folder = tmp_path_factory.mktemp("parrot")
    pairs = write(folder / "pairs.tsv", zip(KEYS + AWKWARD, AWKWARD + KEYS, strict=True))
    train(pairs, folder / "m.regard", tokens=tokens, **QUICK | BY_HEART)
    return folder / "m.regard"


def test_awkward_text_trains_and_comes_back(parrot):
    assert translate(parrot, KEYS) == AWKWARD


def test_awkward_sources_are_told_apart(parrot):
    assert translate(parrot, AWKWARD) == KEYS


def test_awkward_text_stays_text_in_json(parrot):
    assert [outputs[0]["text"] for outputs in search(parrot, KEYS)] == AWKWARD
    texts = [*AWKWARD, "\x01\x1b[0m\x7f"]
    answers = translate(parrot, texts, attention_weights=True)
    assert [json.loads(answer)["source"] for answer in answers] == texts


def test_a_spelt_eos_does_not_end_the_target(parrot):
    whole, cut = score(parrot, [("A", AWKWARD[0]), ("A", "x")])
    assert whole > -1 > cut


def test_composed_and_decomposed_accents_are_the_same_text(parrot):
    pairs = [("H", AWKWARD[-1]), (AWKWARD[-1], "H")]
    decomposed = [[unicodedata.normalize("NFD", side) for side in pair] for pair in pairs]
    assert score(parrot, decomposed) == score(parrot, pairs)


def test_both_spellings_of_an_accent_train_one_model(tokens, tmp_path):
    for form in ["NFC", "NFD"]:
        pairs = write("pairs.tsv", [unicodedata.normalize(form, "café crème\tüber한")])
        train(pairs, form, tokens=tokens, max_steps=2)
    assert (tmp_path / "NFC").read_bytes() == (tmp_path / "NFD").read_bytes()


def test_language_names_are_text():
    name = 'a"b\\c #'
    train(write("pairs.tsv", ["a\tb"]), max_steps=1, source_language=name, target_language="true")
    settings = info()["settings"]
    assert (settings["source-language"], settings["target-language"]) == (name, "true")
