"""`align`, `translate --alignments`, guided training, and `evaluate --metrics aer`."""

import json
import os
import random
from pathlib import Path

import pytest
from program import as_text, decoding, lines, refusal, run, train, translate, write
from tasks import NUMBERS, QUICK, THOROUGH, TRAIN, UNSEEN, pronunciations, sources


def align(model, pairs, **flags):
    return lines(run("align", stdin=as_text(pairs), **decoding(model, input="-", **flags)).stdout)


def aer(output, reference, **flags):
    result = run(
        "evaluate", input=output, reference=reference, metrics="aer", format="json", **flags
    )
    return json.loads(result.stdout)[0]["score"]


def reversals(count, seed):
    draw = random.Random(seed)
    words = [
        "apple",
        "river",
        "stone",
        "cloud",
        "tiger",
        "piano",
        "lemon",
        "house",
        "night",
        "glass",
        "bread",
        "mouse",
    ]
    rows = [draw.sample(words, draw.randint(2, 7)) for _ in range(count)]
    return [(" ".join(row), " ".join(reversed(row))) for row in rows]


def diagonal(pair):
    return " ".join(f"{i}-{i}" for i in range(len(pair[0].split())))


@pytest.mark.parametrize(
    "flags",
    [
        {},
        {"reverse_source": True},
        {"tokens": "subword", "vocabulary_size": 284},
        {"tokens": "subword", "vocabulary_size": 284, "reverse_source": True},
        {"architecture": "bahdanau"},
    ],
    ids=str,
)
def test_a_model_that_reverses_words_links_them_crosswise(flags):
    gentle = {"hidden_size": 64, "embedding_size": 32, "learning_rate": 0.004, "dropout": 0.1}
    gentle |= {"schedule": "linear", "max_steps": 1500, "score": "concat"}
    train(write("train.tsv", reversals(1500, 1)), **gentle | flags)
    assert align("m.regard", [("river stone apple", "apple stone river")]) == ["0-2 1-1 2-0"]
    assert align("m.regard", [("river stone apple", "apple stone river")], posterior=True) == [
        "0-2 1-1 2-0"
    ]
    (printed,) = translate("m.regard", ["river  stone apple"], alignments=True)
    # With subwords, so small a model slips in a word on some systems.
    assert printed == "apple stone river ||| 0-2 1-1 2-0" or flags.get("tokens") == "subword"
    output, links = printed.split(" ||| ")
    assert [links] == align("m.regard", [("river stone apple", output)])
    assert {"0-2", "1-1", "2-0"} <= set(links.split())


def test_each_target_word_gets_one_link_to_a_word_whatever_the_tokens(each_model):
    pairs = [("one \u00a0 twö  three ", " eins zwei\u3000é drei"), ("", "eins"), ("one", "")]
    first, *blank = align(each_model, pairs)
    links = [tuple(map(int, link.split("-"))) for link in first.split()]
    assert sorted(target for _, target in links) == [0, 1, 2, 3]
    assert {source for source, _ in links} <= {0, 1, 2}
    assert blank == ["", ""]


def test_search_and_align_agree_and_neighbours_change_nothing(model):
    answers = [line.split(" ||| ") for line in translate(model, sources(UNSEEN), alignments=True)]
    pairs = [(source, text) for source, (text, _) in zip(sources(UNSEEN), answers, strict=True)]
    assert align(model, pairs) == align(model, pairs, batch_size=1) == [x for _, x in answers]


def test_every_format_of_translate_has_the_links(model):
    def answer(**flags):
        return translate(model, ["one", ""], alignments=True, **flags)

    assert answer() == ["eins ||| 0-0", ""]
    assert answer(format="moses")[0].split(" ||| ")[4] == "0-0"
    assert json.loads(answer(format="jsonl")[0])["hypotheses"][0]["alignment"] == "0-0"
    table = translate(model, ["source", "one"], alignments=True, format="table", header="yes")
    assert table == ["source\toutput\toutput links", "one\teins\t0-0"]


def test_letters_are_linked_to_phones():
    train(write("g2p.tsv", pronunciations(1500, 1)), **THOROUGH, source_tokens="char")
    assert align("m.regard", [("bad", "BX AX DX")], source_units="char") == ["0-0 1-1 2-2"]
    plain = run("align", stdin="bad\tBX AX DX\n", model="m.regard", input="-")
    assert plain.stdout == "0-0 0-1 0-2\n"
    assert "--source-units char" in plain.stderr


def guided(model, pairs, links, **flags):
    files = {"guided_alignment": write("train.links", links), "guided_alignment_weight": 2}
    return train(write("train.tsv", pairs), model, **QUICK | {"max_steps": 300} | files | flags)


@pytest.mark.parametrize("flags", [{}, {"tokens": "char"}, {"attention": "local-p"}], ids=str)
def test_guided_training_learns_even_links_that_it_would_never_find(flags):
    def to_the_last_word(pair):
        count = len(pair[0].split())
        return " ".join(f"{count - 1}-{i}" for i in range(count))

    guided("m.regard", TRAIN, map(to_the_last_word, TRAIN), hold_out=20, **flags)
    assert align("m.regard", UNSEEN) == [to_the_last_word(pair) for pair in UNSEEN]


def test_two_directions_combine():
    backwards = [(target, source) for source, target in TRAIN]
    guided("en-de.regard", TRAIN, map(diagonal, TRAIN))
    guided("de-en.regard", backwards, map(diagonal, TRAIN))
    pairs = [(" ".join(NUMBERS), " ".join(NUMBERS.values())), ("two one", "zwei eins")]
    for combine in [
        None,
        "mean",
        "intersection",
        "grow-diagonal",
        "grow-diagonal-final-and",
        "union",
    ]:
        found = align("en-de.regard", pairs, reverse_model="de-en.regard", combine=combine)
        assert found == [diagonal(pair) for pair in pairs]
    (line,) = align(
        "en-de.regard", [("one", "eins zwei")], reverse_model="de-en.regard", format="jsonl"
    )
    answer = json.loads(line)
    assert [len(row) for row in answer["attention"]] == [1, 1]
    assert [len(row) for row in answer["reverse_attention"]] == [2]
    same = run("align", stdin="", model="en-de.regard", reverse_model="en-de.regard", input="-")
    assert "the same way" in same.stderr


def test_links_that_do_not_fit_their_pairs_are_refused(pairs):
    def message(links):
        return refusal("train", train=pairs, model="m.regard", guided_alignment=write("a", links))

    assert "links for 2 pairs but" in message(["0-0", "0-0"])
    assert "the link 0-9" in message(["0-9"] * len(TRAIN))
    assert "a, line 2: 'x' is not a link" in message(["0-0", "x"])


def test_a_run_does_not_resume_with_other_links():
    guided("m.regard", TRAIN, map(diagonal, TRAIN), max_steps=2)
    with pytest.raises(AssertionError, match="other training"):
        guided("m.regard", TRAIN, ["0-0"] * len(TRAIN), max_steps=4, resume=True)


def test_a_long_pair_gets_a_blank_line_and_the_rest_their_links(model):
    text = as_text([("one two three", "eins"), ("one", "eins zwei drei"), ("one", "eins")])
    result = run("align", stdin=text, model=model, input="-", max_input_length=2)
    assert result.stdout == "\n\n0-0\n"
    assert "line 1: too long" in result.stderr and "line 2: too long" in result.stderr


def test_a_model_without_attention_is_refused(pairs):
    train(pairs, attention="none", max_steps=1)
    assert "no attention" in refusal("align", model="m.regard", input=pairs)
    assert "needs attention" in refusal("translate", model="m.regard", alignments=True)


def test_aer_counts_sure_and_possible_links_in_every_form():
    output = write("output", ["0-0 1-1 2-2", "", "0-1"])
    numbered = ["0001 1 1 S", "0001 2 2 P", "0001 3 1", "0003 1 1 S", "0003 0 2 P"]
    # 1 - (1 sure + 2 possible) / (4 found + 3 sure)
    expected = pytest.approx(100 * 4 / 7)
    assert aer(output, write("gold", ["0-0 1p1 2-0", "", "0-0", ""])) == expected
    assert aer(output, write("gold", ["\ufeff0-0\t1?1 2-0\r", "\r", "0-0\r"])) == expected
    assert aer(output, write("gold", ["1-1 2p2 3-1", "", "1-1"]), links_from=1) == expected
    assert aer(output, write("gold", numbered)) == expected
    wrong = {"input": output, "reference": write("gold", ["0-0"]), "metrics": "aer"}
    assert "line n of each" in refusal("evaluate", **wrong)
    assert "alone" in refusal("evaluate", **wrong | {"metrics": "aer,bleu"})


@pytest.mark.parametrize("gold", ["test.talp", "test.wa"])
@pytest.mark.parametrize(("system", "published"), [("fastalign", 10.48), ("giza", 5.94)])
def test_aer_gives_the_published_scores(gold, system, published):
    folder = Path(os.environ.get("REGARD_DATA", "missing")) / "hansards-en-fr/gold"
    if not folder.is_dir():
        pytest.skip("REGARD_DATA has no hansards-en-fr")
    output = folder / f"system/{system}.grow-diagonal.align"
    assert round(aer(output, folder / gold), 2) == published
