"""Replacing unknown words, on a task where each word's partner is known."""

import pytest
from program import decoding, lines, refusal, run, search, train, translate, write
from tasks import NUMBERS, THOROUGH, numbers

TEXTS = ["one bonn two", "ulm three", "four five kiel"]
NETWORKS = {
    "default": {},
    "local-m": {"attention": "local-m", "window": 2},
    # This network can solve so short a task while looking elsewhere, so its window is fixed.
    "bahdanau": {"architecture": "bahdanau", "attention": "local-m", "window": 0},
}


@pytest.fixture(scope="module")
def named_pairs(tmp_path_factory):
    return write(tmp_path_factory.mktemp("names") / "pairs.tsv", numbers(1500, seed=3, names=0.15))


@pytest.fixture(scope="module", params=NETWORKS)
def model(request, named_pairs):
    path = named_pairs.with_name(f"{request.param}.regard")
    train(named_pairs, path, min_count=2, **THOROUGH | NETWORKS[request.param])
    return path


def derive(model, pairs, **flags):
    rows = lines(run("dictionary", input=pairs, **decoding(model, **flags)).stdout)
    return {word: (partner, float(p)) for word, partner, p in (row.split("\t") for row in rows)}


def test_unknown_words_are_marked_or_barred(model):
    assert translate(model, TEXTS) == ["eins <unk> zwei", "<unk> drei", "vier fünf <unk>"]
    assert "<unk>" not in " ".join(translate(model, TEXTS, allow_unknown=False))


def test_replace_unknown_copies_the_aligned_word(model):
    expected = ["eins bonn zwei", "ulm drei", "vier fünf kiel"]
    assert translate(model, TEXTS, replace_unknown=True) == expected


def test_a_dictionary_gives_its_likeliest_translation_and_the_rest_are_copied(model):
    words = write("words.tsv", ["bonn\tBon\t0.2", "bonn\tBonn\t0.8", "ulm Ulm", "one\twrong"])
    expected = ["eins Bonn zwei", "Ulm drei", "vier fünf kiel"]
    assert translate(model, TEXTS, dictionary=words) == expected


def test_n_best_stays_distinct_after_replacement(model):
    (outputs,) = search(model, ["eins zwei"], replace_unknown=True, n_best=5)
    assert len({output["text"] for output in outputs}) == len(outputs)


def test_the_derived_dictionary_pairs_each_word_with_its_partner(model, named_pairs):
    derived = derive(model, named_pairs)
    for word, partner in NUMBERS.items():
        assert derived[word] == (partner, pytest.approx(1, abs=0.2))


@pytest.mark.parametrize("counts", [False, True])
def test_translate_reads_what_dictionary_writes(model, counts):
    pairs = write("pairs.tsv", [("two bonn one", "zwei Bonn eins")])
    run("dictionary", input=pairs, output="words.tsv", counts=counts, **decoding(model))
    assert translate(model, TEXTS[:1], dictionary="words.tsv") == ["eins Bonn zwei"]


def test_the_offset_moves_the_alignment_by_one_step(model):
    pairs = write("pairs.tsv", [("one two three", "eins zwei drei")])
    assert derive(model, pairs, alignment_offset=0)["two"][0] == "zwei"
    assert derive(model, pairs, alignment_offset=1)["two"][0] == "eins"


def test_the_papers_encoder_aligns_by_the_next_step(trained, pairs):
    paper = trained(bidirectional=False, reverse_source=True, max_steps=20)
    automatic = derive(paper, pairs)
    assert automatic == derive(paper, pairs, alignment_offset=1)
    assert automatic != derive(paper, pairs, alignment_offset=0)


def test_a_dictionary_by_a_model_needs_attention(trained, pairs):
    blind = trained(max_steps=1, attention="none")
    assert "attention" in refusal("dictionary", model=blind, input=pairs)


def test_a_model_of_words_gives_counts_when_asked(model):
    pairs = write("pairs.tsv", [("one two", "eins zwei")] * 3)
    printed = run("dictionary", input=pairs, counts=True, **decoding(model)).stdout
    assert printed == "one\teins\t1\t3\ntwo\tzwei\t1\t3\n"


def test_replacement_needs_tokens_of_one_kind(trained):
    mixed = trained(source_tokens="char", max_steps=1)
    assert "--no-allow-unknown" in refusal("translate", model=mixed, replace_unknown=True)
