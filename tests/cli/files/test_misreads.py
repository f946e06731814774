"""Tables as other programs save them are read as they are meant, or the doubt is spoken."""

import csv
import io
import json
from pathlib import Path

import pytest
from program import as_text, decoding, refusal, run, train, training, write

WORDS = [("cat", "Katze"), ("dog", "Hund"), ("cow", "Kuh")]
CAT = '"cat" -> "Katze"'


def put(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def said(pairs, **flags):
    return train(pairs, max_steps=1, overwrite=True, **flags).stderr


def accuracy(stdin, **flags):
    result = run("evaluate", stdin=stdin, metrics="accuracy", format="json", **flags)
    return json.loads(result.stdout)[0]["score"]


def memory(units, srclang="en"):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'
    body = "".join(
        f"<tu {own}>{''.join(variant.format(*item) for item in texts.items())}</tu>"
        for own, texts in units
    )
    return put("memory.tmx", f'<tmx><header srclang="{srclang}"/><body>{body}</body></tmx>')


@pytest.mark.parametrize(
    ("header", "spare"),
    [(",0,1\n", "{}"), ("Timestamp,English,German\n", "1/{}/2024 9:00:00"), ("", "0.9{}")],
)
def test_a_spare_first_column_is_passed_over(header, spare):
    rows = (f"{spare.format(n)},{en},{de}\n" for n, (en, de) in enumerate(WORDS))
    message = said(put("t.csv", header + "".join(rows)))
    assert f"3 pairs, the first {CAT}" in message and "warning" not in message


@pytest.mark.parametrize("language", [None, "id"])
def test_indonesian_is_told_from_a_row_number(language):
    record = '{"id": "0", "translation": {"en": "cat", "id": "kucing"}}'
    assert '"cat" -> "kucing"' in said(put("t.jsonl", record), target_language=language)


@pytest.mark.parametrize("cache", [None, "cache"])
@pytest.mark.parametrize("flag", ["--train", "--valid"])
@pytest.mark.parametrize("header", ["German,English", "de,en"])
def test_later_tables_follow_the_first_ones_names(header, flag, cache):
    first = put("a.csv", "English,German\ndog,Hund\n")
    second = put("b.csv", f"{header}\nKatze,cat\n")
    assert CAT in said([first, flag, second], corpus_cache=cache)


def test_a_later_table_in_another_language_is_warned_of():
    tables = [put("a.csv", "en,de\ndog,Hund\n"), "--train", put("b.csv", "fr,en\nchat,cat\n")]
    message = said(tables)
    assert '"cat" -> "chat"' in message and 'the target is read from "fr"' in message


@pytest.mark.parametrize(
    ("ending", "row"),
    [("csv", "{},{}"), ("txt", "{}\t{}"), ("jsonl", '{{"en": "{}", "de": "{}"}}')],
)
def test_two_tables_are_not_paired_line_by_line(ending, row):
    both = [write(f"{name}.{ending}", [row.format(*pair) for pair in WORDS]) for name in "ab"]
    assert f"--train a.{ending} --train b.{ending}" in refusal("train", **training(both))
    assert "line by line" in said(both, table_format="lines")


def test_a_column_in_another_language_is_warned_of(trained):
    table = put("t.csv", "English,German\ncat,Katze\n")
    assert 'the target is read from "German"' in said(table, target_language="fr")
    model = trained(tokens="word", source_language="en", max_steps=1)
    table = put("t.csv", "id,Spanish\n1,uno\n")
    result = run("translate", input=table, format="table", **decoding(model))
    assert 'the source is read from "Spanish"' in result.stderr


def test_comments_above_a_table_are_skipped_and_counted():
    message = said(put("t.tsv", "# made on Monday\ncat\tKatze\n"))
    assert CAT in message and "skipped 1 comment line" in message


def test_excels_unicode_text_is_read_as_it_is():
    text = '"Yes, please"\t"Ja, ""bitte"""\r\ncat\tKatze\r\n'
    assert '"Yes, please" -> "Ja, "bitte""' in said(put("t.txt", text.encode("utf-16")))
    assert '""ab" -> "a b"' in said(put("t.txt", '"ab\ta b\ncd\tc d\n'.encode("utf-16")))


def test_flickr30ks_captions_are_read():
    rows = [
        "image_name| comment_number| comment",
        "1.jpg| 0| A dog , wet",
        '2.jpg| 0| " Hi " it says',
    ]
    output = write("output.tsv", [("1.jpg", "a dog wet"), ("2.jpg", "hi it says")])
    assert accuracy("", input=output, reference=write("results.csv", rows), captions=True) == 100


def test_the_output_has_an_encoding_of_its_own():
    flags = {"reference": put("r.csv", "cheese,Käse\n".encode("cp1252")), "encoding": "cp1252"}
    assert accuracy("Käse\n", **flags) == 100
    assert accuracy("Käse\n".encode("cp1252"), output_encoding="cp1252", **flags) == 100
    assert "--output-encoding" in refusal("evaluate", stdin="Käse\n".encode("cp1252"), **flags)
    table = put("out.csv", "source,output\ncheese,Käse\n")
    assert accuracy("", input=table, output_column="output", **flags) == 100
    captions = {"reference": put("c.csv", "1.jpg,Käse\n".encode("cp1252")), "captions": True}
    assert accuracy("1.jpg\tKäse\n", **flags | captions) == 100


def test_a_byte_order_mark_beats_the_flag():
    assert '"cheese" -> "Käse"' in said(put("t.csv", "\ufeffcheese,Käse\n"), encoding="cp1252")


def test_plain_files_with_other_line_ends_are_clean_or_refused():
    def files(end):
        return [put("s", f"cat{end}dog{end}"), put("t", f"Katze{end}Hund{end}")]

    assert "bare CR" in refusal("train", **training(files("\r")))
    assert f"2 pairs, the first {CAT}" in said(files("\r\r\n"))


def test_a_folder_gives_only_the_languages_that_are_asked_for():
    Path("all").mkdir()
    for language, word in [("de", "Katze"), ("fr", "chat")]:
        Path(memory([("", {"en": "cat", language: word})])).rename(f"all/{language}.tmx")
    unit = "<trans-unit><source>chien</source><target>Hund</target></trans-unit>"
    languages = 'source-language="fr" target-language="de"'
    put("all/a.xlf", f'<xliff version="1.2"><file {languages}><body>{unit}</body></file></xliff>')
    note = said("all", source_language="en", target_language="de")
    assert f"1 pair, the first {CAT}; skipped 2 files in other languages" in note


def test_a_line_break_in_a_memory_parts_words():
    units = [("", {"en": "Press<ph>&lt;br/&gt;</ph>the", "de": "x"})]
    assert '"Press the"' in said(memory(units))


def test_a_memorys_scripts_are_not_mixed():
    units = [("", {"en": "cat", "sr-Latn": "mačka"}), ("", {"en": "dog", "sr-Cyrl": "пас"})]
    assert '1 pair, the first "dog" -> "пас"' in said(memory(units), target_language="sr-Cyrl")


@pytest.mark.parametrize("srclang", ["*all*", "de"])
def test_a_units_own_source_language_beats_the_headers(srclang):
    units = [('srclang="en"', {"de": de, "en": en}) for en, de in WORDS]
    message = said(memory(units, srclang))
    assert CAT in message and "warning" not in message
    odd = ('srclang="de"', {"de": "Ei", "en": "egg"})
    assert "1 unit with another" in said(memory([*units, odd], srclang))


def test_a_table_is_written_in_the_format_that_its_name_says(model):
    def written(name, output):
        run("translate", input=name, format="table", output=output, **decoding(model))
        return Path(output).read_text("utf-8-sig")

    text = written(write("list.txt", ["one", "Yes,=1+1,no", "two"]), "answers.csv")
    assert [row[0] for row in csv.reader(io.StringIO(text))] == ["one", "Yes,=1+1,no", "two"]
    assert written(put("t.tsv", "one\ta,=1\n"), "answers.csv") == 'one,"a,=1",eins\n'
    assert written(put("t.csv", 'one,"a,\nb"\n'), "answers.tsv") == "one\ta, b\teins\n"


@pytest.mark.parametrize("cache", [None, "cache"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "t.csv is empty"), ("\n,\n", "2 blank rows"), ("English,German\n", "has a header")],
)
def test_a_table_without_pairs_has_its_cause_named(content, cause, cache):
    assert cause in refusal("train", **training(put("t.csv", content), corpus_cache=cache))
    assert cause in refusal("evaluate", stdin="a\n", reference="t.csv")


@pytest.mark.parametrize("row", ["{}, {}", '"{}"\t"{}"', "{};die {}"])
def test_a_dictionary_written_as_csv_is_refused(model, row):
    words = write("words.txt", [row.format(*pair) for pair in WORDS])
    assert "written as CSV" in refusal("translate", model=model, dictionary=words)


def test_a_last_blank_line_is_named_as_the_difference():
    files = [put("s", "a\nb\n"), put("t", "x\ny\n\n")]
    assert "t ends in 1 blank line" in refusal("train", **training(files))
    assert "t ends in 1 blank line" in refusal("evaluate", input="s", reference="t")
    assert "t ends in 1 blank line" in refusal("evaluate", input="t", reference="s")


@pytest.mark.parametrize(
    "line", ['epochs = "many"', "dropout = 7", 'header = "maybe"', "epoks = 1"]
)
def test_a_bad_setting_is_named_with_its_line(line):
    config = put("settings.toml", as_text(["seed = 1", line]))
    pairs = write("t.tsv", WORDS)
    assert "settings.toml, line 2" in refusal("train", **training(pairs, config=config))


@pytest.mark.parametrize("second", ["German,English", "English,French"])
def test_the_header_of_a_second_table_is_spoken_of(second):
    rows = "English,German\ncat,Katze\nGerman,Deutsch\ndog,Hund\n"
    assert "warning" not in said(put("one.csv", rows))
    assert "line 5: this looks like the header" in said(put("two.csv", f"{rows}{second}\na,b\n"))


def test_languages_that_every_row_states_are_no_header():
    rows = "".join(f"English,German,{en},{de}\n" for en, de in WORDS)
    assert f"3 pairs, the first {CAT}" in said(put("phrases.csv", rows))


@pytest.mark.parametrize(
    "header", ["completion,prompt", "translation,original", "Target,English", "German,Source"]
)
def test_a_name_that_says_its_side_is_followed(header):
    rows = "".join(f"{de},{en}\n" for en, de in WORDS)
    assert CAT in said(put("t.csv", f"{header}\n{rows}"))


@pytest.mark.parametrize("header", ["Front,Back", "'English','German'"])
def test_more_headers_are_known(header):
    assert f"1 pair, the first {CAT}" in said(put("t.csv", f"{header}\ncat,Katze\n"))


def test_a_second_column_of_references_is_spoken_of():
    table = put("t.csv", "source,reference1,reference2\ncat,chat,Katze\n")
    assert '"reference2" might be meant' in run("evaluate", stdin="Katze\n", reference=table).stderr


def test_a_table_that_is_scored_as_lines_is_spoken_of():
    sheet = put("sheet.txt", as_text(WORDS).encode("utf-16"))
    answers = write("answers.txt", [de for _, de in WORDS])
    assert "add --target-column" in run("evaluate", input=answers, reference=sheet).stderr
    table = write("T.TSV", WORDS)
    assert "add --output-column" in run("evaluate", input=table, reference=answers).stderr


@pytest.mark.parametrize(
    ("first", "kept"), [(("English", "German"), "headings"), (('"a, b"', '"c, d"'), "quotes")]
)
def test_two_columns_in_two_files_are_spoken_of(first, kept):
    sides = [write(f"{n}.csv", [pair[n] for pair in [first, *WORDS]]) for n in (0, 1)]
    assert kept in said(sides)
    assert kept in run("align", input=sides).stderr
    assert "warning" not in said(sides, table_format="lines")
