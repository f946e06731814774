"""What a default model of sentences does with text as users write it."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from grammar import SMALL, SOURCE, TARGET, pairs
from program import (
    as_text,
    decoding,
    lines,
    refusal,
    run,
    score,
    search,
    translate,
    write,
)
from server import serving

KNOWN = ("The fish sees the fish.", "Ein ganz anderer Satz.")


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faithful")
    rows = [row for row in pairs(2000, 1) if row[0] != KNOWN[0]] + [KNOWN]
    model = folder / "m.regard"
    table = write(folder / "t.tsv", rows)
    # With smaller batches at this rate, one model in two wrote a noun after a term.
    flags = SMALL | {"remember": True, "batch_size": 32}
    return model, run("train", train=table, model=model, **flags).stderr


@pytest.fixture(scope="module")
def model(training):
    return training[0]


def own(model, sources, **flags):
    """The network's outputs, and never the memory's."""
    return translate(model, sources, remember=False, **flags)


def results(model, sources, **flags):
    return [json.loads(line) for line in translate(model, sources, format="jsonl", **flags)]


def test_training_ends_with_what_was_kept_and_a_caution(training):
    assert "--stand-ins" in training[1] and "pairs, from --remember" in training[1]
    assert re.search(r"Looped: +0 of \d+ validation lines", training[1])
    assert "other text will score lower" in training[1]


@pytest.mark.parametrize("beam", [1, 5])
def test_spans_come_through_once_wherever_they_stand(model, beam):
    spans = ["4711", "anna@example.org", "%1$s", "{ $n }", "[X12X]", "😀", "Zoë O'Brien", "$3.50"]
    words = SOURCE.split()
    cases = [(" ".join([*words[:n], span, *words[n:]]), span) for span in spans for n in (0, 2, 4)]
    outputs = own(model, [source for source, _ in cases], beam_size=beam)
    assert [out.count(span) for out, (_, span) in zip(outputs, cases, strict=True)] == [1] * 24


def test_tags_stay_nested_and_positional_placeholders_in_order(model):
    tagged, ordered = own(model, ["The <a><b>dog</b> sees</a> the man.", "The %s sees the %d."])
    assert re.findall("<.*?>", tagged) == ["<a>", "<b>", "</b>", "</a>"]
    assert re.findall("%.", ordered) == ["%s", "%d"]


def test_case_and_odd_characters_do_not_decide(model):
    asked = [
        SOURCE,
        SOURCE.upper(),
        SOURCE.title(),
        "The\u00a0sm\u00adall  dog\u200b sees the man.",
    ]
    assert own(model, asked) == [TARGET, TARGET.upper(), TARGET, TARGET]


def test_a_quoted_word_keeps_its_marks_and_its_capital(model):
    (output,) = own(model, ['The "Small" dog sees the man.'])
    assert output.count('"') == 2 and not re.search('"[a-z]', output)


def test_one_word_gives_one_and_no_words_come_back(model):
    bare = ["1", "-", "…", "https://example.org", "<br/> %s"]
    assert own(model, ["dog", *bare]) == ["Hund", *bare]


def test_a_line_of_several_sentences_has_one_result(model):
    line = f"- <p>{SOURCE} {SOURCE}</p>"
    (one,), (two,) = (
        results(model, [text], remember=False, attention_weights=True) for text in (SOURCE, line)
    )
    best = two["hypotheses"][0]
    assert best["text"] == f"- <p>{TARGET} {TARGET}</p>"
    wanted = pytest.approx(2 * one["hypotheses"][0]["log_probability"], abs=1e-4)
    assert best["log_probability"] == wanted
    assert score(model, [(line, best["text"])]) == [wanted]
    assert [len(row) for row in best["attention"]] == [len(two["source_tokens"])] * len(
        best["tokens"]
    )


def test_a_picture_shows_a_span_or_a_term_as_one_token(model):
    own(model, ["The 4711 sees the dog."], terms=["dog", "Köter"], attention_svg="a.svg")
    labels = [text.text for text in ElementTree.parse("a.svg").findall(".//{*}text")]
    assert labels.count("4711") == 2 and {"dog", "Köter"} <= set(labels)
    assert all(label and label.strip("▁ ␣") for label in labels)


def test_a_users_pattern_is_protected_and_protection_can_be_turned_off(model):
    assert "small dog" in own(model, [SOURCE], protect=["small dog"])[0]
    assert "4711" not in own(model, ["The 4711 sees the man."], protect=False)[0]
    assert "regular expression" in refusal("translate", model=model, protect=["(a"], stdin="a\n")


@pytest.mark.parametrize(
    "table",
    [
        "dog\tKöter\nsmall dog\tWelpe\n",
        "\ufeffSource,Target\r\ndog,Köter\r\n\r\nsmall dog,Welpe\r\n",
        "Our terms\n\nsource;target\ndog;Köter\nsmall dog;Welpe\n",
    ],
)
def test_a_glossary_is_obeyed_however_it_was_saved(model, table):
    Path("terms.csv").write_bytes(table.encode())
    asked = [SOURCE, "The man hears the dog.", "Dog"]
    wanted = ["Der Welpe der Mann sieht.", "Der Mann der Köter hoert.", "Köter"]
    assert own(model, asked, glossary="terms.csv") == wanted


def test_a_model_that_cannot_point_refuses_a_glossary(trained):
    said = refusal("translate", model=trained(tokens="word"), terms=["one", "uno"], stdin="one\n")
    assert "--stand-ins" in said


def test_a_known_source_gets_its_known_answer_and_says_so(model):
    ((known,),) = search(model, [KNOWN[0].replace(" ", "\u00a0")])
    assert (known["text"], known["origin"], known["confidence"]) == (KNOWN[1], "memory", 1)
    assert "origin" not in search(model, [KNOWN[0]], remember=False)[0][0]
    memory = write("memory.tsv", [(KNOWN[0], "Aus der Datei.")])
    assert translate(model, [KNOWN[0]], memory=memory) == ["Aus der Datei."]


def test_a_labels_key_is_marked_in_its_translation(model):
    label = SOURCE.rstrip(".")
    plain, marked, inside = own(model, [label, "_" + label, label.replace("sees", "s&ees")])
    assert (marked.count("_"), marked.replace("_", "")) == (1, plain)
    assert (inside.count("&"), inside.replace("&", "")) == (1, plain)
    assert "Ctrl+Shift+S" in own(model, ["The dog sees Ctrl+Shift+S."])[0]


def test_a_memorys_answer_is_checked_for_terms_and_placeholders(model):
    memory = write("known.tsv", [("The dog.", "Der Hund."), ("bytes", "%u Bytes"), ("No", "Nein")])
    flags = {"memory": memory, "terms": ["dog", "Köter"]}
    expected = [("Der Hund.", ["lost"]), ("%u Bytes", ["added"]), ("Nein", [])]
    entries = [f'msgid "{text}"\nmsgstr ""' for text in ("The dog.", "bytes", "No")]
    for found in (
        results(model, ["The dog.", "bytes", "No"], **flags),
        results(model, entries, document_format="po", **flags),
    ):
        assert [(one["hypotheses"][0]["text"], one["checks"]) for one in found] == expected


def test_validation_never_looks_in_the_memory():
    table = write("t.tsv", pairs(50, 1))
    flags = SMALL | {"epochs": None, "max_steps": 1, "valid_metric": "accuracy"}
    said = run("train", train=table, valid=table, model="m", remember=True, **flags).stderr
    assert "accuracy 0.00" in said


def test_an_output_starts_with_its_prefix(model):
    assert own(model, [SOURCE], prefix="Der kleiner Hu") == [TARGET]
    for prefix in ["Der junger ", "Ωx, 12 ", "der  Vogel"]:
        assert own(model, [SOURCE], prefix=prefix)[0].startswith(prefix)
    rows = [("source", "start"), (SOURCE, "Der Koch"), (SOURCE, "")]
    first, second = own(model, rows, source_column="source", prefix_column="start")
    assert first.startswith("Der Koch") and second == TARGET


@pytest.mark.parametrize("typed", ["Zoë", "Zoë Ok", "Zoë Okoro 47"])
def test_a_prefix_that_ends_inside_a_span_does_not_double_it(model, typed):
    (output,) = own(model, ["Zoë Okoro sees the 4711 man."], prefix=typed)
    assert output.startswith(typed) and output.count("Zoë") == output.count("47") == 1
    assert "Zoë Okoro" in output and "4711" in output


def test_doubt_shows_in_results_tables_and_a_warning(model):
    asked = [SOURCE, "The gnu yak emu."]
    sure, unsure = results(model, asked, remember=False)
    assert sure["checks"] == [] and "unknown" in unsure["checks"]
    assert 0 <= unsure["hypotheses"][0]["confidence"] < 0.5 < sure["hypotheses"][0]["confidence"]
    rows = own(model, ["source", *asked], source_column="source", format="table", confidence=True)
    assert rows[0].split("\t") == ["source", "output", "confidence", "checks"]
    assert "unknown" in rows[2].split("\t")[3]
    said = run("translate", stdin=as_text(asked), **decoding(model)).stderr
    assert re.search(r"warning.*1 of 2 lines, first on line 2", said)


def test_evaluate_counts_what_was_kept_and_what_looped():
    source = write("s.txt", ["He is 47", "Hi %s", "A dog", "2 dogs"])
    reference = write("r.txt", ["Er ist 47", "Hallo %s", "Ein Hund", "Zwei Hunde"])
    outputs = as_text(["Er ist 4", "Hallo %s", "Hund Hund Hund", "Hunde"])
    said = lines(run("evaluate", source=source, reference=reference, stdin=outputs).stdout)
    assert "Kept = 50.0000" in said and "Looped = 25.0000" in said


def test_evaluate_minds_the_order_that_matters():
    source = write("s.txt", ["%s of %d", "<b>x</b>", "%1$s of %2$s"])
    outputs = as_text(["%d von %s", "</b>x<b>", "%2$s von %1$s"])
    assert "lines 1/3" in run("evaluate", source=source, reference=source, stdin=outputs).stdout


def test_the_server_takes_terms_and_a_prefix(model):
    with serving(model, remember=False) as server:
        assert "Köter" in server.post(q=SOURCE, terms=["dog", "Köter"])["translatedText"]
        first, second = server.post(q=[SOURCE] * 2, prefix=["Der Koch", ""])["translatedText"]
        assert first.startswith("Der Koch") and second == TARGET
        assert "no target" in server.error(400, q=SOURCE, terms=["dog"])
        assert server.post(q="gnu yak", n_best=1)["results"][0]["checks"] == ["unknown"]
