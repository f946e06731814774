"""Ordinary files work, and ambiguous ones get a message that names the cause."""

import gzip
from pathlib import Path

import pytest
from program import as_text, info, refusal, score, train, training, translate, write
from tasks import TRAIN, UNSEEN, sources, targets

PAIRS = TRAIN[:20]
TABLE = as_text(PAIRS)


def model_from(pairs, **flags):
    train(pairs, max_steps=2, overwrite=True, **flags)
    return Path("m.regard").read_bytes()


@pytest.fixture
def expected():
    return model_from(write("plain.tsv", PAIRS))


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        pytest.param(TABLE.replace("\n", "\r\n").encode(), None, id="crlf"),
        pytest.param(TABLE.encode("utf-8-sig"), None, id="byte-order mark"),
        pytest.param(TABLE.rstrip().encode(), None, id="no last newline"),
        pytest.param(TABLE.replace("\n", "\tnote\n").encode(), None, id="third column"),
        pytest.param(gzip.compress(TABLE.encode()), None, id="gzip"),
        pytest.param(TABLE.encode("latin-1"), "latin1", id="latin-1"),
        pytest.param(gzip.compress(TABLE.encode("utf-16")), "utf-16", id="gzipped utf-16"),
    ],
)
def test_every_form_of_a_table_trains_the_same_model(expected, data, encoding):
    Path("other.tsv").write_bytes(data)
    assert model_from("other.tsv", encoding=encoding) == expected


def test_two_files_and_standard_input_equal_a_table(expected):
    assert model_from([write("s", sources(PAIRS)), write("t", targets(PAIRS))]) == expected
    assert model_from("-", stdin=TABLE) == expected


def test_train_may_be_repeated(expected):
    rest = [write("s", sources(PAIRS[7:])), write("t", targets(PAIRS[7:]))]
    assert model_from([write("first.tsv", PAIRS[:7]), "--train", *rest]) == expected


def test_other_commands_read_encodings_and_gzip(model):
    Path("in.gz").write_bytes(gzip.compress("five\n".encode("utf-16")))
    assert translate(model, [], input="in.gz", encoding="utf-16") == ["fünf"]
    Path("pairs.tsv").write_bytes(as_text(UNSEEN).encode("cp1252"))
    Path("config.toml").write_text('encoding = "cp1252"')
    assert translate(model, ["five"], config="config.toml") == ["fünf"]
    assert score(model, [], input="pairs.tsv", encoding="cp1252") == score(model, UNSEEN)


def test_a_table_has_no_quoting():
    Path("quote.tsv").write_text('"ab\ta b\ncd\tc d\n')
    train("quote.tsv", max_steps=1)
    assert info()["outcome"]["pairs"] == 2


def test_a_row_without_a_tab_is_named():
    message = refusal("train", **training(write("pairs.tsv", ["a\tb", "c,d"])))
    assert "pairs.tsv, line 2" in message and "tab" in message


def test_a_table_with_bare_cr_line_ends_is_not_taken_for_one_row():
    Path("pairs.tsv").write_bytes(TABLE.replace("\n", "\r").encode())
    assert "CRLF" in refusal("train", **training("pairs.tsv"))


def test_a_dictionarys_probability_is_not_taken_for_a_missing_translation(model):
    words = write("words.tsv", ["ulm\tUlm\t", "bonn\t\t0.8"])
    assert "words.tsv, line 2" in refusal("translate", model=model, dictionary=words)


def test_utf_16_with_neither_its_mark_nor_its_flag_is_refused():
    Path("pairs.tsv").write_bytes(TABLE.encode("utf-16-le"))
    assert "--encoding" in refusal("train", **training("pairs.tsv"))


def test_a_cut_gzip_file_is_refused():
    Path("pairs.gz").write_bytes(gzip.compress(TABLE.encode())[:-12])
    assert "pairs.gz" in refusal("train", **training("pairs.gz"))


def test_skipped_pairs_are_counted_by_reason(tokens):
    rows = [("a", "b"), ("", "b"), ("a", " "), ("a b c " * 9, "b"), ("a", "a")]
    result = train(write("pairs.tsv", rows), tokens=tokens, max_length=8, max_steps=1)
    assert "2 with an empty side" in result.stderr
    assert "1 longer than --max-length 8" in result.stderr
    assert info()["outcome"]["pairs"] == 2


def test_training_stops_and_names_the_flag_when_no_pair_is_left(tokens):
    pairs = write("pairs.tsv", [("a b c d", "e f g h")])
    assert "raise --max-length" in refusal("train", **training(pairs, tokens=tokens, max_length=2))
    assert not Path("m.regard").exists()


@pytest.mark.parametrize("rows", [[], ["", " "], [("a", "")]], ids=["empty", "blank", "one side"])
def test_a_file_without_pairs_is_refused(tokens, rows):
    assert "pairs.tsv" in refusal("train", **training(write("pairs.tsv", rows), tokens=tokens))


def test_twenty_pairs_train_with_a_smaller_vocabulary_and_a_word_about_it():
    result = train(write("pairs.tsv", PAIRS), tokens="subword", vocabulary_size=8000, max_steps=1)
    assert "not 8000" in result.stderr
    assert info()["target_vocabulary"] < 8000


@pytest.mark.parametrize("limit", [{"vocabulary_size": 4}, {"min_count": 2}])
def test_rare_words_are_left_out_of_the_vocabulary(limit):
    train(write("pairs.tsv", [("a a", "p p p q q r s t u v")]), max_steps=1, **limit)
    rare, unseen, common = score("m.regard", [("a", "v"), ("a", "z"), ("a", "p")])
    assert rare == unseen != common
