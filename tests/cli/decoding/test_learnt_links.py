"""`align` and `dictionary` with no model, and the guidance that training takes from such links."""

import json
import random

import pytest
from program import as_text, info, lines, refusal, run, train, write
from tasks import QUICK, made_up_words, pronunciations, sentences

NOUNS = list(zip(made_up_words(40, 1), made_up_words(40, 2, "cfhjpqvwxyz"), strict=True))
ADJECTIVES = list(zip(made_up_words(10, 3), made_up_words(10, 4, "cfhjpqvwxyz"), strict=True))


def phrases(count, seed):
    """Pairs and their links. An adjective moves behind its noun, and `zu` has no source."""
    draw, pairs, links = random.Random(seed), [], []
    for _ in range(count):
        source, target, linked = [], [], []
        for noun in draw.sample(NOUNS, draw.randint(2, 5)):
            if draw.random() < 0.15:
                target.append("zu")
            words = [draw.choice(ADJECTIVES), noun][draw.randint(0, 1) :]
            last = len(target) + len(words) - 1
            linked += [f"{len(source) + n}-{last - n}" for n in range(len(words))]
            source += [word for word, _ in words]
            target += [word for _, word in reversed(words)]
        pairs.append((" ".join(source), " ".join(target)))
        links.append(" ".join(linked))
    return pairs, links


PAIRS, LINKS = phrases(600, 1)


def align(pairs, **flags):
    return lines(run("align", input=write("pairs.tsv", pairs), **flags).stdout)


def error(found, right):
    files = {"input": write("found", found), "reference": write("right", right)}
    return json.loads(run("evaluate", metrics="aer", format="json", **files).stdout)[0]["score"]


def test_it_finds_moved_words_and_leaves_those_with_no_source():
    assert error(align(PAIRS), LINKS) < 1


def test_any_number_of_threads_gives_the_same_weights():
    many, _ = phrases(4000, 2)
    assert align(many, threads=1, format="jsonl") == align(many, threads=2, format="jsonl")


def test_case_and_punctuation_change_no_link():
    written = [(f"{source.capitalize()}.", f"«{target.upper()}»!") for source, target in PAIRS]
    assert align(written) == align(PAIRS)


def test_every_kind_of_file_gives_the_same_links():
    sides = [write(f"side{n}", [pair[n] for pair in PAIRS]) for n in (0, 1)]
    joined = [" ||| ".join(pair) for pair in PAIRS]
    expected = align(PAIRS)
    assert lines(run("align", input=sides).stdout) == expected
    assert lines(run("align", input=write("corpus.f-e", joined)).stdout) == expected
    assert lines(run("align", input="-", stdin=as_text(joined)).stdout) == expected


def test_a_file_of_bars_loses_no_line_and_no_text_in_silence():
    joined = ["it ||| es", *(" ||| ".join(pair) for pair in PAIRS), "a ||| b ||| c"]
    result = run("align", input=write("a", joined))
    assert len(lines(result.stdout)) == len(joined)
    assert f"line {len(joined)}: the row has more cells" in result.stderr
    assert "both tables" in refusal("align", input=["a", write("b", joined)])


def test_a_side_with_no_spaces_is_spoken_of():
    pairs = write("pairs.tsv", [(source, target.replace(" ", "")) for source, target in PAIRS])
    assert "--target-units char" in run("align", input=pairs).stderr
    assert "hardly any spaces" in run("dictionary", input=pairs).stderr
    assert "at most 2000" in refusal("align", input=pairs, max_input_length=2001)


def test_the_pairs_of_train_are_learnt_from_and_not_printed():
    more = ["--train", write("a.tsv", PAIRS[20:300]), "--train", write("b.tsv", PAIRS[300:])]
    found = lines(run("align", *more, input=write("few.tsv", PAIRS[:20])).stdout)
    assert found == align(PAIRS)[:20] != align(PAIRS[:20])


def test_empty_sides_and_long_pairs_get_blank_lines():
    odd = [("", "x"), ("x", " "), ("", ""), ("x " * 31, "y"), *PAIRS]
    sides = [write(f"side{n}", [pair[n] for pair in odd]) for n in (0, 1)]
    result = run("align", input=sides, max_input_length=30)
    assert lines(result.stdout) == ["", "", "", "", *align(PAIRS)]
    assert "line 4" in result.stderr and "--max-input-length" in result.stderr


@pytest.mark.parametrize(("text", "links"), [("", ""), ("a\tb\n", "0-0\n"), ("\t\n", "\n")])
def test_next_to_no_input(text, links):
    assert run("align", input="-", stdin=text, table_format="tsv").stdout == links


def test_letters_are_linked_to_their_sounds():
    words = pronunciations(300, 1)
    right = [" ".join(f"{i}-{i}" for i in range(len(word))) for word, _ in words]
    assert align(words, source_units="char") == right
    assert "--source-units char" in run("align", input="pairs.tsv").stderr


def test_the_weights_are_those_of_both_directions():
    (source, target), found = PAIRS[0], json.loads(align(PAIRS, format="jsonl")[0])
    assert found["alignment"] == LINKS[0]
    assert len(found["attention"]) == len(target.split())
    assert len(found["reverse_attention"]) == len(source.split())


@pytest.mark.parametrize(
    "flags", [{"posterior": True}, {"small_jumps": True}, {"reverse_model": "m"}, {"model": ""}]
)
def test_flags_for_a_model_are_not_passed_over(flags):
    assert "--model" in refusal("align", input=write("pairs.tsv", PAIRS), **flags)


def test_a_model_learns_from_no_more_pairs(model, pairs):
    assert "--train is for" in refusal("align", model=model, input=pairs, train=pairs)


def entries(**flags):
    rows = (row.split("\t") for row in lines(run("dictionary", **flags).stdout))
    return {source: (target, float(p), int(count)) for source, target, p, count in rows}


def test_a_dictionary_has_counts_and_probabilities():
    noun, translation = NOUNS[0]
    other = [(f"{noun}, {NOUNS[1][0]}.", f"qqq, {NOUNS[1][1]}.")] * 10
    found = entries(input=write("pairs.tsv", PAIRS + other))
    assert {word: entry[0] for word, entry in found.items()} == dict(NOUNS + ADJECTIVES)
    count = sum(noun in source.split() for source, _ in PAIRS)
    assert found[noun] == (translation, pytest.approx(count / (count + 10), abs=1e-3), count)


def test_a_dictionary_of_nothing_is_refused():
    assert "both sides" in refusal("dictionary", input=[write("a", ["x"]), write("b", [""])])


@pytest.fixture(scope="module")
def guided(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guided")
    pairs, path = write(folder / "pairs.tsv", phrases(3000, 3)[0]), folder / "m.regard"
    train(pairs, model=path, max_steps=600, schedule="linear", tokens="subword", **QUICK)
    return path


def test_a_model_of_sentences_is_guided_and_aligns_well(guided):
    described = info(guided)
    assert described["settings"]["guide-attention"] and described["settings"]["foresight"]
    assert described["format_version"] == 2
    plain = align(PAIRS, model=guided)
    assert plain == align(PAIRS, model=guided, posterior=False, small_jumps=False)
    assert error(plain, LINKS) < 8
    assert error(align(PAIRS, model=guided, posterior=True, small_jumps=True), LINKS) < 8


def test_translate_links_its_output_as_align_does(guided):
    texts = [source for source, _ in PAIRS[:50]]
    flags = {"model": guided, "precision": "fp32"}
    printed = lines(run("translate", stdin=as_text(texts), alignments=True, **flags).stdout)
    outputs, links = zip(*(line.split(" ||| ") for line in printed), strict=True)
    assert align(list(zip(texts, outputs, strict=True)), **flags) == list(links)


# Balance slows attention's learning, so in so few updates it stays softer.
@pytest.mark.parametrize(("balance", "usual"), [(False, 0.75), (True, 0.6)])
def test_an_ending_is_shown_to_come_from_its_word(balance, usual):
    draw, pairs = random.Random(1), []
    for _ in range(2000):
        words = draw.sample(NOUNS, 6)
        targets = (word + draw.choice(["", "", "ä", "ö", "ü", "ß"]) for _, word in words)
        pairs.append((" ".join(word for word, _ in words), " ".join(targets)))
    flags = QUICK | {"tokens": "subword", "subwords": 380, "max_steps": 600, "schedule": "linear"}
    train(write("train.tsv", pairs), balance=balance, output_norm=balance, **flags)
    found = [json.loads(line) for line in align(pairs[:50], model="m.regard", format="jsonl")]
    weights = sorted(row[t] for pair in found for t, row in enumerate(pair["attention"]))
    assert weights[0] > 0.5 and weights[3] > usual


def test_a_full_stop_does_not_take_its_words_link():
    pairs = [(f"{source} .", f"{target}.") for source, target in phrases(3000, 3)[0]]
    train(write("train.tsv", pairs), max_steps=600, schedule="linear", tokens="subword", **QUICK)
    for (source, _), links in zip(pairs[:50], align(pairs[:50], model="m.regard"), strict=True):
        assert f" {len(source.split()) - 1}-" not in links


@pytest.mark.parametrize(
    "flags",
    [
        {"attention": "none", "tie_embeddings": False},
        {"guided_alignment": "links"},
        {"guide_attention": False},
    ],
    ids=str,
)
def test_a_guided_models_configuration_gives_way(guided, flags):
    write("links", LINKS)
    config = write("m.toml", [run("info", model=guided).stdout])
    pairs = write("pairs.tsv", PAIRS)
    run("train", config=config, train=pairs, model="m.regard", max_steps=2, **flags)
    assert "guide-attention" not in info("m.regard")["settings"]


def test_a_guided_model_with_no_foresight_aligns_by_the_posterior():
    as_in_version_1 = {"foresight": False, "balance": False, "output_norm": False}
    as_in_version_1["weight_decay"] = 0
    train(write("train.tsv", PAIRS), max_steps=50, **as_in_version_1, **QUICK)
    found = align(PAIRS, model="m.regard")
    assert found == align(PAIRS, model="m.regard", posterior=True, small_jumps=True)
    assert found != align(PAIRS, model="m.regard", posterior=False)
    assert info("m.regard")["format_version"] == 1


def test_fine_tuning_keeps_foresight_and_warns_if_nothing_guides_it(guided):
    flags = {"max_steps": 2, "fine_tune": guided, "overwrite": True}
    pairs = write("pairs.tsv", PAIRS)
    assert "grow worse" not in run("train", train=pairs, model="m.regard", **flags).stderr
    flags["guide_attention"] = False
    assert "grow worse" in run("train", train=pairs, model="m.regard", **flags).stderr
    assert info("m.regard")["settings"]["foresight"]


@pytest.mark.parametrize(
    "flags",
    [{"guide_attention": False}, {"preset": "luong"}, {"architecture": "bahdanau"}],
    ids=str,
)
def test_foresight_that_cannot_be_had_is_refused(flags):
    pairs = write("pairs.tsv", PAIRS)
    assert "--foresight" in refusal("train", train=pairs, model="m.regard", foresight=True, **flags)


def test_a_model_of_subwords_gives_a_dictionary_of_words(guided):
    found = entries(model=guided, input=write("pairs.tsv", PAIRS))
    assert {word: entry[0] for word, entry in found.items()} == dict(NOUNS + ADJECTIVES)


@pytest.mark.parametrize(
    "flags",
    [
        {"preset": "reference"},
        {"score": "concat"},
        {"guide_attention": False},
        {"guided_alignment_weight": 0},
    ],
    ids=str,
)
def test_other_models_are_not_guided_nor_become_so(flags):
    pairs = write("pairs.tsv", sentences(200, 1))
    train(pairs, max_steps=2, **QUICK, **flags)
    train(pairs, max_steps=4, resume=True, **QUICK, **flags)
    train(pairs, max_steps=2, fine_tune="m.regard", model="tuned.regard", **QUICK)
    for model in ("m.regard", "tuned.regard"):
        settings = info(model)["settings"]
        assert "guide-attention" not in settings and not settings["foresight"]


@pytest.mark.parametrize("flags", [{"attention": "none"}, {"guided_alignment": "links"}], ids=str)
def test_guidance_that_cannot_be_had_is_refused(flags):
    write("links", LINKS)
    pairs = write("pairs.tsv", PAIRS)
    said = refusal("train", train=pairs, model="m.regard", guide_attention=True, **flags)
    assert "--guide-attention" in said
