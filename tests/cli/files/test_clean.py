"""`clean`, on two made-up languages with one word for each word."""

import csv
import gzip
import json
import random
from collections import Counter
from pathlib import Path

import pytest
from program import as_text, lines, refusal, run, snapshot, write
from tasks import inflections, pronunciations, sources, targets


def vocabulary(consonants, vowels):
    draw, words = random.Random(consonants), {}
    while len(words) < 300:
        syllables = (
            draw.choice(consonants) + draw.choice(vowels) for _ in range(draw.randint(2, 4))
        )
        words["".join(syllables)] = None
    return list(words)


SOURCE, TARGET = vocabulary("bdgklmnrst", "aeiou"), vocabulary("fhkmnprstv", "aeiou")
FOREIGN, CYRILLIC = vocabulary("cjłwzż", "yąęó"), vocabulary("бвгдклм", "аеиоу")


def sentence(words, numbers):
    return " ".join(words[n] for n in numbers).capitalize() + "."


def draw_sentences(count, seed):
    draw, weights = random.Random(seed), [1 / (rank + 3) for rank in range(300)]
    return [draw.choices(range(300), weights, k=draw.randint(5, 12)) for _ in range(count)]


GOOD = [(sentence(SOURCE, each), sentence(TARGET, each)) for each in draw_sentences(1000, 1)]
SPOILERS = {
    "not a translation": lambda own: (SOURCE, own, TARGET, draw_sentences(1, str(own))[0]),
    "left untranslated": lambda own: (SOURCE, own, SOURCE, own),
    "target cut short": lambda own: (SOURCE, own, TARGET, own[: len(own) // 2]),
    "source cut short": lambda own: (SOURCE, own[: len(own) // 2], TARGET, own),
    "wrong language": lambda own: (SOURCE, own, FOREIGN, own),
    "wrong script": lambda own: (SOURCE, own, CYRILLIC, own),
}


def spoilt(reason):
    parts = map(SPOILERS[reason], draw_sentences(50, reason))
    return [(sentence(one, left), sentence(other, right)) for one, left, other, right in parts]


BAD = {pair: reason for reason in SPOILERS for pair in spoilt(reason)}
MIXED = random.Random(2).sample([*GOOD, *BAD], len(GOOD) + len(BAD))


def rows_of(path):
    return [tuple(line.split("\t")) for line in lines(Path(path).read_text())]


def reasons(pairs, **flags):
    run("clean", input=write("found.tsv", pairs), output="good.tsv", **flags)
    return {(row[0], row[1]): row[2] for row in rows_of("good.rejected.tsv")[1:]}


def test_each_kind_of_bad_pair_is_found_and_named():
    found = reasons(MIXED)
    named = Counter(reason for pair, reason in found.items() if BAD.get(pair) == reason)
    assert all(named[reason] >= 40 for reason in SPOILERS), named
    assert len(BAD.keys() - found.keys()) <= 10 and len(found.keys() - BAD.keys()) <= 10
    assert rows_of("good.tsv") == [pair for pair in MIXED if pair not in found]
    for source, target, _, place in rows_of("good.rejected.tsv")[1:]:
        assert place == f"found.tsv, line {MIXED.index((source, target)) + 1}"
    assert reasons(MIXED, threads=1) == reasons(MIXED, threads=3) == found


def test_good_pairs_all_stay():
    assert reasons(GOOD) == {}


def test_nothing_is_dropped_for_want_of_evidence():
    """No word comes twice, so a translation looks like any other pair."""
    draw = random.Random(3)
    words = ["".join(draw.choices("abcdefghijklmnop", k=7)) for _ in range(4000)]
    texts = [" ".join(words[start : start + 4]) for start in range(0, 4000, 4)]
    assert len(reasons(list(zip(texts[::2], texts[1::2], strict=True)))) <= 10


def test_names_and_addresses_may_be_the_same_on_both_sides():
    named = [(f"{source} Zorblax", f"{target} Zorblax") for source, target in GOOD[:5]]
    same = [(text, text) for text in ["Zorblax", "https://example.org/some/page", "%s: 12", "…"]]
    assert reasons([*GOOD[5:], *named, *same]) == {}


@pytest.mark.parametrize(
    ("source", "target", "differs"),
    [
        ("12", "13", True),
        ("5", "15", True),
        ("3 and 45", "3 und 54", True),
        ("1,000.5", "1 000,5", False),
        ("5 pm", "17:00", False),
        ("03/04", "4.3.", False),
        ("12", "١٢", False),
        ("2", "zwei", False),
    ],
)
def test_numbers_differ_only_if_each_side_has_its_own(source, target, differs):
    pair = (f"{GOOD[0][0]} {source}", f"{GOOD[0][1]} {target}")
    assert reasons([*GOOD[1:20], pair]) == ({pair: "numbers differ"} if differs else {})


def test_a_few_pairs_get_the_plain_checks_and_a_warning():
    source, target = GOOD[0]
    pairs = [*GOOD[:20], (source.replace(" ", "  "), target), (source, " ")]
    result = run("clean", input="-", stdin=as_text(pairs))
    assert result.stdout == as_text(GOOD[:20])
    assert "1 empty side, 1 repeated" in result.stderr and "add --rejected" in result.stderr
    assert "warning" in result.stderr and "cannot tell" in result.stderr


def test_a_table_keeps_its_header_its_other_columns_and_its_text():
    rows = [("id", "source", "target"), *((f"={n}", *pair) for n, pair in enumerate(GOOD[:20]))]
    rows.append(("x", '- A "b"; c.', "- D, e."))
    with Path("found.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([*rows, ("y", *rows[-1][1:])])
    run("clean", input="found.csv", output="good.csv")
    with Path("good.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(map(tuple, csv.reader(file, delimiter=";"))) == rows
    with Path("good.rejected.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1][:3] == ['\'- A "b"; c.', "'- D, e.", "repeated"]
    run("clean", input="found.csv", output="good.jsonl")
    records = map(json.loads, lines(Path("good.jsonl").read_text()))
    assert list(records) == [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def test_json_records_come_back_as_they_were():
    more = {"id": 7, "checked": True, "topics": ["a", "b"], "note": None}
    records = [json.dumps({"translation": {"en": s, "de": t}} | more) for s, t in GOOD[:20]]
    languages = {"source_language": "en", "target_language": "de"}
    run("clean", input=write("a.jsonl", [*records, records[3]]), output="good.json", **languages)
    assert lines(Path("good.json").read_text()) == records


def test_sentences_with_a_column_of_tags_are_told_how_to_leave_it_out():
    write("a.tsv", [("source", "target", "tags"), *((*pair, "news;web") for pair in GOOD[:20])])
    assert "--features-column none" in run("clean", input="a.tsv", status=2).stderr
    assert len(lines(run("clean", input="a.tsv", features_column="none").stdout)) == 21


def test_two_files_come_back_as_two_or_as_one():
    pairs = [*GOOD[:20], GOOD[3]]
    files = [write("a.en", sources(pairs)), write("a.de", targets(pairs))]
    run("clean", input=files, output=["good.en.gz", "good.de"])
    assert gzip.decompress(Path("good.en.gz").read_bytes()).decode() == as_text(sources(GOOD[:20]))
    assert lines(Path("good.de").read_text()) == targets(GOOD[:20])
    assert rows_of("good.rejected.tsv")[1] == (*GOOD[3], "repeated", "a.en and a.de, line 21")
    assert run("clean", input=files).stdout == as_text(GOOD[:20])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"output": "found.tsv"}, "--output would write over found.tsv"),
        ({"rejected": "found.tsv"}, "--rejected would write over found.tsv"),
        ({"output": "a.tsv", "rejected": "a.tsv"}, "--rejected would write over a.tsv"),
        ({"rejected": "-"}, "only one of the outputs"),
        ({"output": "good.tmx"}, "writes no .tmx file"),
        ({"output": "good.po"}, "writes no .po file"),
    ],
)
def test_a_wrong_output_is_refused_and_nothing_is_written(flags, cause):
    write("found.tsv", GOOD[:20])
    before = snapshot()
    assert cause in refusal("clean", input="found.tsv", **flags)
    assert snapshot() == before


@pytest.mark.parametrize("words", [pronunciations(300, 1), inflections(300, 1)])
def test_words_are_sent_to_cross_validation(words):
    assert "cross-validate" in run("clean", input=write("words.tsv", words), status=2).stderr


@pytest.mark.parametrize(("pairs", "is_warned"), [(GOOD, False), (MIXED, True)])
def test_training_says_when_much_looks_bad(pairs, is_warned):
    result = run("train", train=write("pairs.tsv", pairs), model="m", max_steps=1, hidden_size=16)
    warnings = [line for line in lines(result.stderr) if "warning" in line]
    assert any("regard clean" in line for line in warnings) == is_warned
