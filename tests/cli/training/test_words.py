"""Models of words: learning from little, ensembles in one file, lexicons and running text."""

import csv
import json
import math
from pathlib import Path

import pytest
from program import as_text, lines, refusal, run, write
from tasks import ENDINGS, inflections, made_up_words, pronunciations, sources, targets

SMALL = {"hidden_size": 32, "embedding_size": 16, "threads": 1}
LEXICON = pronunciations(300, seed=1)
NEW_WORDS = pronunciations(30, seed=2)


def learn(pairs, model="m.regard", **flags):
    table = write(Path(model).with_suffix(".tsv"), pairs)
    return run("train", train=table, model=model, **SMALL | {"epochs": 30} | flags)


def answers(model, rows, **flags):
    return lines(run("translate", model=model, stdin=as_text(rows), threads=1, **flags).stdout)


def results(model, rows, **flags):
    return [json.loads(line) for line in answers(model, rows, format="jsonl", **flags)]


def settings_of(model):
    return json.loads(run("info", model=model, format="json").stdout)["settings"]


@pytest.fixture(scope="module")
def speaker(tmp_path_factory):
    model = tmp_path_factory.mktemp("speaker") / "m.regard"
    learn(LEXICON, model, members=2)
    return model


@pytest.fixture(scope="module")
def inflector(tmp_path_factory):
    """From thirty pairs, with no flag for its columns."""
    model = tmp_path_factory.mktemp("inflector") / "m.regard"
    learn(inflections(30, seed=1), model, epochs=200, members=1)
    return model


def test_a_few_pairs_teach_endings_and_leave_stems_whole(inflector):
    assert settings_of(inflector)["architecture"] == "transducer"
    new = inflections(40, seed=2) + [("Łódźabdegiklmnorstu", "Łódźabdegiklmnorstuen", "N;PL")]
    found = answers(inflector, [(word, tags) for word, _, tags in new])
    assert len(set(found) - set(targets(new))) <= 2 and found[-1] == new[-1][1]


@pytest.mark.parametrize("architecture", ["transducer", "luong"])
def test_tags_are_a_set(architecture):
    learn(inflections(60, seed=1), architecture=architecture, epochs=3)
    first, second = results("m.regard", [("bad", "N;PL"), ("bad", "PL;N")])
    assert first["hypotheses"] == second["hypotheses"]


def test_tags_keep_an_order_that_the_pairs_depend_on():
    words = made_up_words(30, seed=1)
    learn(
        [(w, w + end, tags) for w in words for end, tags in [("a", "A;B"), ("o", "B;A")]], epochs=1
    )
    first, second = results("m.regard", [("bad", "A;B"), ("bad", "B;A")])
    assert first["hypotheses"] != second["hypotheses"]


def test_targets_in_another_order_get_attention():
    learn([(word, word[::-1]) for word in made_up_words(200, seed=1)], epochs=1)
    assert settings_of("m.regard")["architecture"] == "luong"


def test_kaldis_marks_and_a_transcriptions_brackets_change_no_choice():
    rows = [(word, f"/ˈ{phones.replace('X ', '')}/") for word, phones in LEXICON]
    learn([("!SIL", "/S/"), ("<UNK>", "/N/"), *rows], epochs=1)
    settings = settings_of("m.regard")
    assert (settings["architecture"], settings["fold-case"]) == ("transducer", "lower")


def test_a_word_three_times_as_long_as_any_in_training_keeps_every_sound(speaker):
    long = ["".join(made_up_words(12, seed))[:21] for seed in range(5)]
    assert answers(speaker, long) == [" ".join(f"{c.upper()}X" for c in word) for word in long]


def test_no_answer_is_empty(speaker):
    assert all(answers(speaker, ["?", "ß", "7"]))


def test_the_pointer_is_drawn_as_attention_and_gives_links(speaker):
    [result] = results(speaker, ["mode"], attention_weights=True)
    rows = result["hypotheses"][0]["attention"]
    assert [sum(row) for row in rows] == pytest.approx([1] * 4, abs=1e-4)
    assert [row.index(max(row)) for row in rows] == [0, 1, 2, 3]
    pair = write("pair.tsv", [("mode", "MX OX DX EX")])
    assert (
        run("align", model=speaker, input=pair, source_units="char").stdout == "0-0 1-1 2-2 3-3\n"
    )


def test_members_score_as_they_search_and_can_be_quantised(speaker):
    best = [result["hypotheses"][0] for result in results(speaker, sources(NEW_WORDS))]
    pairs = write("pairs.tsv", zip(sources(NEW_WORDS), [one["text"] for one in best], strict=True))
    scores = [float(line) for line in lines(run("score", model=speaker, input=pairs).stdout)]
    assert scores == pytest.approx([one["log_probability"] for one in best], abs=1e-2)
    run("quantize", model=speaker, output="small.regard")
    assert answers("small.regard", sources(NEW_WORDS)) == targets(NEW_WORDS)


@pytest.mark.parametrize("architecture", ["transducer", "luong"])
def test_members_are_the_same_on_any_threads_and_after_a_resume(architecture):
    pairs = inflections(60, seed=1)
    flags = {"architecture": architecture, "members": 3, "epochs": None, "precision": "fp32"}
    learn(pairs, "whole.regard", max_steps=20, **flags)
    learn(pairs, "parts.regard", max_steps=7, threads=2, **flags)
    learn(pairs, "parts.regard", max_steps=20, threads=2, resume=True, **flags)
    assert Path("whole.regard").read_bytes() == Path("parts.regard").read_bytes()


def test_confidence_is_fitted_to_validation():
    """The validation pairs want what training never shows, for half of their words."""
    valid = [(w, p + " AX" * (i % 2)) for i, (w, p) in enumerate(pronunciations(200, seed=3))]
    learn(LEXICON, valid=write("valid.tsv", valid), members=1, keep="last")
    found = [result["hypotheses"] for result in results("m.regard", sources(NEW_WORDS), n_best=3)]
    assert sum(best["confidence"] for best, *_ in found) / len(found) == pytest.approx(0.5, abs=0.1)
    for hypotheses in found:
        chances = [one["confidence"] for one in hypotheses]
        assert chances == sorted(chances, reverse=True) and sum(chances) < 1


def test_each_format_gives_each_answers_confidence(speaker):
    asked = {"n_best": 2, "confidence": True}
    expected = [one["confidence"] for one in results(speaker, ["mode"], **asked)[0]["hypotheses"]]
    moses = [
        line.split("Confidence0= ")[1].split()[0] for line in answers(speaker, ["mode"], **asked)
    ]
    entries = [
        line.split("\t")[1] for line in answers(speaker, ["mode"], format="entries", **asked)
    ]
    [table] = answers(speaker, ["mode"], format="table", **asked)
    for found in moses, entries, table.split("\t")[3::2]:
        assert [float(text) for text in found] == pytest.approx(expected, abs=0.006)


def test_running_text_keeps_what_is_between_its_words(speaker):
    assert answers(speaker, ["Bad, “mode” 42!", "", "see www.dog.org"], by_word=True) == [
        "BX AX DX ,  “ MX OX DX EX ”  42!",
        "",
        "SX EX EX  www.dog.org",
    ]
    memory = write("known.dict", ["bad B AE1 D", "bad(2) B AA1 D"])
    assert answers(speaker, ["BAD dog"], by_word=True, memory=memory) == ["B AE1 D  DX OX GX"]


def test_a_known_word_keeps_its_inner_marks_but_not_the_sentences(speaker):
    known = write("known.dict", ["e-mail IY1 M", "u.s. Y EH1", "'em AH0 M", "in IH0 N", "in. CH"])
    said = answers(speaker, ["E-mail 'em (U.S.) in."], by_word=True, memory=known)
    assert [" ".join(line.split()) for line in said] == ["IY1 M AH0 M ( Y EH1 ) IH0 N ."]


def test_a_transcription_gets_no_capitals():
    ipa = str.maketrans("aegiorsu", "ɑɛɡɪɔɾʃʊ")
    learn([(word, word.translate(ipa)) for word in made_up_words(300, seed=1)])
    assert answers("m.regard", ["Boris, OLGA"], by_word=True) == ["bɔɾɪʃ, ɔlɡɑ"]


def test_a_transliterated_text_keeps_its_capitals():
    cyrillic = str.maketrans("abdegiklmnorstu", "абдегиклмнорсту")
    learn([(word, word.translate(cyrillic)) for word in made_up_words(300, seed=1)], members=1)
    assert answers("m.regard", ["Boris i OLGA: dom-sad."], by_word=True) == [
        "Борис и ОЛГА: дом-сад."
    ]


def test_by_word_refuses_a_model_with_tags(inflector):
    assert "--by-word" in refusal("translate", model=inflector, by_word=True)


def test_a_lexicon_is_scored_and_written_in_its_own_format(speaker):
    lexicon = write("test.dict", ["mode M OW1 D # loan", "mode(2) MX OX DX EX", "dog D AO1 G"])
    run("translate", model=speaker, input=lexicon, format="entries", output="out.dict")
    assert Path("out.dict").read_text() == "mode MX OX DX EX\ndog DX OX GX\n"
    said = run("translate", model=speaker, input=lexicon, source_column=1).stdout
    scores = run("evaluate", reference=lexicon, metrics="word-error", format="json", stdin=said)
    assert json.loads(scores.stdout)[0]["score"] == 50
    scores = run("evaluate", input="out.dict", reference=lexicon, format="json")
    assert json.loads(scores.stdout)[0]["score"] == 50


def word_error(**flags):
    result = run("evaluate", metrics="word-error", format="json", **flags)
    return json.loads(result.stdout)[0]["score"], result.stderr


@pytest.mark.parametrize("separator", [" ", "\t", "\t0.99\t0.05\t1.0\t1.0\t"])
def test_a_lexicon_is_known_by_its_content_under_any_name(speaker, separator):
    entries = [f"{word}{separator}{phones}" for word, phones in NEW_WORDS]
    lexicon = write("lexicon.txt", entries)
    said = run("translate", model=speaker, input=lexicon).stdout
    assert lines(said) == targets(NEW_WORDS)
    assert word_error(reference=lexicon, stdin=said)[0] == 0
    assert word_error(reference=lexicon, input=write("said.txt", entries[::-1]))[0] == 0
    assert word_error(reference=lexicon, stdin=as_text(entries[::-1]))[0] == 0
    assert "BLEU" not in run("evaluate", reference=lexicon, stdin=said).stdout
    # Phones alone, and sentences of short words, are lines still.
    for rows in (targets(NEW_WORDS), [f"the {' '.join('ab' * 3)} ox is in it"] * 30):
        plain = write("plain.txt", rows)
        assert word_error(reference=plain, input=plain) == (0, "")


def test_a_file_of_inflections_is_answered_without_its_forms(inflector):
    rows = inflections(20, seed=5)
    expected = answers(inflector, [(lemma, tags) for lemma, _, tags in rows])
    for order in (rows, [(lemma, tags, form) for lemma, form, tags in rows]):
        assert answers(inflector, [], input=write("german-dev", order)) == expected
    assert "--source-column" in run("translate", model=inflector, stdin=as_text(rows)).stderr


def test_a_space_beside_a_word_is_no_letter(speaker, inflector):
    assert answers(speaker, ["dog ", " dog", "dog\u00a0", " "]) == ["DX OX GX"] * 3 + [""]
    assert answers(inflector, ["dog \tN;PL"]) == ["dogen"]


def test_a_lexicon_answers_words_however_their_accents_were_typed():
    reference = write("test.tsv", [("cafe\u0301 ", "k a f e"), ("dog", "d o g")])
    assert word_error(reference=reference, stdin="dog d o g\ncaf\u00e9 k a f e\n")[0] == 0


def test_a_comment_may_stand_anywhere_in_a_lexicon(speaker):
    rows = ["dog D AO G", "# animals", "#", "# HH AE SH"]
    said = run("translate", model=speaker, input=write("a.dict", rows), format="entries").stdout
    assert lines(said)[:3] == ["dog DX OX GX", *rows[1:3]] and lines(said)[3] != rows[3]


def test_a_piped_table_gets_a_warning(speaker):
    assert "--source-column" in run("translate", model=speaker, stdin="dog\tD AO G\n").stderr


def test_a_known_abbreviation_has_its_full_stop(speaker):
    memory = write("known.dict", ["etc. EH T S", "in. IH N CH", "in IH N"])
    assert answers(speaker, ["etc. in."], by_word=True, memory=memory) == ["EH T S  IH N ."]


def test_a_mark_of_tone_does_not_hide_the_order():
    learn([(word, "²" + phones) for word, phones in LEXICON], epochs=1)
    assert settings_of("m.regard")["architecture"] == "transducer"


def test_stray_spaces_are_nothing_to_any_model_of_letters():
    learn(LEXICON, attention="global", valid_metric="chrf", epochs=3)
    plain, spaced = results("m.regard", ["dog", " dog "])
    assert spaced["hypotheses"] == plain["hypotheses"]


def test_a_numbers_ending_is_not_pronounced(speaker):
    assert answers(speaker, ["3rd dog 1990s"], by_word=True) == ["3rd  DX OX GX  1990s"]


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_a_memory_answers_with_the_likeliest_pronunciation(speaker, separator):
    rows = [("read", "0.1", "R IY D"), ("read", "0.9", "R EH D"), ("dog", "1.0", "D AO G")]
    memory = write("lexiconp.dict", [separator.join(row) for row in rows])
    assert answers(speaker, ["read", "dog"], memory=memory) == ["R EH D", "D AO G"]


def test_a_cell_may_hold_several_spaced_pronunciations():
    rows = [("casa", "k a z a, k a s a"), ("well", "so it is, I do see")]
    reference = write("test.tsv", rows)
    assert word_error(reference=reference, stdin="k a s a\nso it is, I do see\n")[0] == 0
    assert word_error(reference=reference, stdin="k a z a\nso it is\n")[0] == 50


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("text", ["dog \n\n  \n mode\n", "dog\r\n\tmode\r\n", "\ndog\t\n\nmode"])
def test_an_untidy_list_of_words_makes_a_clean_lexicon(speaker, text, encoding):
    Path("words.txt").write_bytes(text.encode(encoding))
    assert answers(speaker, [], input="words.txt", format="entries") == [
        "dog\tDX OX GX",
        "mode\tMX OX DX EX",
    ]


def test_entries_in_csv_open_in_a_spreadsheet(speaker):
    table = write("words.csv", ["word,phones", "dog,ɔ"])
    assert answers(speaker, [], input=table, format="entries") == [
        "\ufeffword,phones",
        "dog,DX OX GX",
    ]


def test_entries_have_no_guard_and_a_table_keeps_its_numbers_apart(speaker):
    assert answers(speaker, ["-dog"], format="entries")[0].startswith("-dog\t")
    rows = [("bad", "B AE1 D"), ("dog", "0.99", "0.1", "1.0", "1.0", "D AO1 G"), ("sad", "S D")]
    table = lines(
        run("translate", model=speaker, input=write("a.dict", rows), format="table").stdout
    )
    assert table[1] == "dog\tD AO1 G\tDX OX GX\t0.99\t0.1\t1.0\t1.0"


def treebank(path, words):
    rows = [
        (str(i), form, lemma, tags[0], "_", f"Form={tags[2:]}", "0", "dep", "_", "_")
        for i, (lemma, form, tags) in enumerate(words, 1)
    ]
    return write(path, ["# sent_id = 1", *rows, ""])


def test_a_treebank_is_lemmatised_and_scored_by_row():
    run(
        "train",
        train=treebank("a.conllu", inflections(200, 1)),
        model="m.regard",
        epochs=40,
        **SMALL,
    )
    words = [("dog", "dogen", "N;PL"), ("bad", "badte", "V;PST")]
    bare = treebank("bare.conllu", [("_", form, tags) for _, form, tags in words * 2])
    run("translate", model="m.regard", input=bare, output="out.conllu")
    assert Path("out.conllu").read_text() == treebank("same.conllu", words * 2).read_text()
    # One form has two lemmas, and only one of its rows can be right. The last takes any.
    gold = treebank("gold.conllu", [*words, ("doge", "dogen", "N;PL"), ("_", "badte", "V;PST")])
    scores = run("evaluate", input="out.conllu", reference=gold, format="json").stdout
    assert [(one["name"], one["score"]) for one in json.loads(scores)] == [("accuracy", 75)]
    run("report", model="m.regard", input=gold, output="report.html")
    assert '"all":75.0' in Path("report.html").read_text()

    run("translate", model="m.regard", input=bare, output="once.conllu", confidence=True)
    twice = run("translate", model="m.regard", input="once.conllu", confidence=True).stdout
    assert twice == Path("once.conllu").read_text()


def test_cross_validation_puts_the_files_mistakes_first():
    pairs = inflections(120, seed=1)
    wrong = [("kobold", "kobolten", "N;PL"), ("=mirat", "=miratte", "N;SG")]
    flags = SMALL | {"folds": 3, "seeds": 2, "epochs": 40, "members": 1, "format": "json"}
    done = run("cross-validate", train=write("a.tsv", pairs + wrong), output="b.csv", **flags)
    accuracy = json.loads(done.stdout)[0]
    assert 90 < accuracy["score"] < 100 * 120 / 122 + 1e-9
    assert accuracy["low"] < accuracy["score"] < accuracy["high"]
    assert [len(folds) for folds in accuracy["folds"]] == [3, 3]
    with Path("b.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 122 and {row["source"] for row in rows[:2]} == {"kobold", "'=mirat"}
    assert {row["right"] for row in rows[:2]} == {"no"} and rows[-1]["right"] == "yes"
    assert rows[-1]["answer"] == rows[-1]["source"] + ENDINGS[rows[-1]["features"]]


def test_cross_validation_refuses_what_it_cannot_do():
    few = write("few.tsv", LEXICON[:3])
    assert "--folds" in refusal("cross-validate", train=few, folds=1)
    assert "too few for 5 folds" in run("cross-validate", train=few, status=2).stderr
    assert "--model" in refusal("cross-validate", train=few, model="m.regard")


def test_the_report_marks_and_counts_mistakes(browser):
    learn(LEXICON, members=1, log="log.jsonl", valid=write("valid.tsv", NEW_WORDS))
    validations = [line for line in lines(Path("log.jsonl").read_text()) if "valid_loss" in line]
    assert len(validations) >= 5 and math.isfinite(json.loads(validations[0])["valid_loss"])
    pairs = [("dog", "DX OX GX"), ("bad", "BX <b> DX"), ("sad", "SX <b> DX")]
    flags = {"input": write("test.tsv", pairs), "log": "log.jsonl", "output": "report.html"}
    run("report", model="m.regard", **flags)
    browser.open(Path("report.html"))
    assert browser.texts("#list .right, #list .wrong") == ["✓ right", "✗ wrong", "✗ wrong"]
    assert len(browser.all(".answers tr")) == 5
    browser.all("#mistakes")[0].click()
    assert browser.texts("#list .source") == ["bad", "sad"]
    assert browser.texts(".difference mark") == ["<b>", "AX"]
    browser.click("Scores")
    assert browser.texts(".confusions tbody td") == ["<b>", "AX", "2", "bad"]
    browser.click("Training")
    assert {"log, training", "log, validation"} <= set(
        browser.texts("#training .panel:first-child text")
    )
