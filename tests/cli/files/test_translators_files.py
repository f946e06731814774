"""Documents and catalogues through the program. tests/formats has each format's details."""

import json
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from grammar import SMALL, SOURCE, TARGET, pairs
from past_limits import cap_memory
from program import decoding, info, refusal, run, translate, write
from workbooks import zipped


def catalogue(rows, language="de"):
    header = (
        f'msgid ""\nmsgstr "Language: {language}\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
    )
    return [header, *(f'msgid "{source}"\nmsgstr "{target}"\n' for source, target in rows)]


def compiled(rows):
    texts = [row[side].encode() for side in (0, 1) for row in rows]
    table, start = b"", 20 + 8 * len(texts)
    for text in texts:
        table += struct.pack(">II", len(text), start)
        start += len(text)
    return (
        struct.pack(">5I", 0x950412DE, 0, len(rows), 20, 20 + 8 * len(rows))
        + table
        + b"".join(texts)
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    source = write(folder / "de.po", catalogue([*pairs(2000, 1), ("Not yet.", "")]))
    said = run("train", train=source, model=folder / "m.regard", **SMALL).stderr
    assert 'catalogue, into "de"; 2000 pairs' in said and "1 untranslated message" in said
    return folder / "m.regard"


def document(model, name, text, **flags):
    Path(name).write_bytes(text.encode())
    return run("translate", input=name, document=True, **decoding(model, **flags)).stdout


def test_a_model_takes_its_languages_from_its_catalogue(model):
    assert '"target-language": "de"' in json.dumps(info(model))


def test_a_labels_key_stays_marked_in_a_memory_and_in_jsonl(model):
    source = SOURCE.replace("dog", "do&g")
    entries = write("labels.po", catalogue([(source, "")]))
    filled = run("translate", input=entries, document=True, **decoding(model)).stdout
    target = filled.split('msgstr "')[-1].split('"')[0]
    assert target.count("&") == 1 and target.replace("&", "") == TARGET
    run("translate", input=entries, document=True, output="out.tmx", **decoding(model))
    assert [segment.text for segment in ElementTree.parse("out.tmx").iter("seg")] == [
        source,
        target,
    ]
    said = run("translate", input=entries, document=True, format="jsonl", **decoding(model)).stdout
    result = json.loads(said)
    assert (result["source"], result["hypotheses"][0]["text"]) == (source, target)


def test_a_memory_answers_a_documents_labels_with_its_own_keys(model):
    known = [("Save &As", "Speichern &unter"), ("_Open <b>%s</b>", "<b>%s</b> _laden")]
    labels = [*(source for source, _ in known), "&Save As", "Save As", "O_pen <b>%s</b>"]
    said = document(model, "a.json", json.dumps(labels), memory=write("known.tsv", known))
    assert json.loads(said) == [
        *(target for _, target in known),
        "&Speichern unter",
        "Speichern unter",
        "<b>%s</b> _laden",
    ]


def test_scoring_a_catalogue_by_its_lines_gets_a_warning():
    entries = write("de.po", catalogue([(SOURCE, TARGET)]))
    said = run("evaluate", input=entries, reference=entries).stderr
    assert said.count("markup and all") == 1 and "regard report" in said
    assert run("evaluate", input=entries, reference=entries, table_format="lines").stderr == ""


def test_tags_follow_words_that_move(model):
    page = '<p>The <i>small</i> dog <a href="?a&b">sees</a> the <code>x</code>.</p>'
    assert (
        document(model, "a.HTML", page)
        == '<p>Der <i>kleiner</i> Hund der <code>x</code> <a href="?a&b">sieht</a>.</p>'
    )
    piped = translate(model, ["# The small dog **sees** the man."], document_format="markdown")
    assert piped == ["# Der kleiner Hund der Mann **sieht**."]


def test_a_catalogue_is_filled_and_passes_msgfmt(model):
    rows = [("The dog sees the %s.\\n", ""), ("The man.", "Mein Wort.")]
    filled = document(model, "de.po", "\n".join(catalogue(rows)))
    assert '#, fuzzy\nmsgid "The dog sees the %s.\\n"\nmsgstr "Der Hund der %s sieht.\\n"' in filled
    assert filled.count("fuzzy") == 1 and '"Mein Wort."' in filled
    subprocess.run(
        ["msgfmt", "--check", "--use-fuzzy", "-o", "de.mo", "-"], input=filled.encode(), check=True
    )


def test_a_memory_answers_paragraphs_and_sentences_with_their_tags(model):
    rows = [
        ("Press <b>OK</b> now.", "Jetzt <b>OK</b>!"),
        ("The fish sees the man.", "Ein Fisch der Mann sieht."),
    ]
    memory = write("de.po", catalogue(rows))
    page = f"<li>Press <em>OK</em> now.<li>{SOURCE} The fish <i>sees</i> the man."
    assert (
        document(model, "a.html", page, memory=memory)
        == f"<li>Jetzt <em>OK</em>!<li>{TARGET} Ein Fisch der Mann <i>sieht</i>."
    )


def test_a_folder_gives_the_catalogues_of_one_language(model):
    for language, word in [("de", "Köter"), ("fr", "chien")]:
        Path(f"locale/{language}/LC_MESSAGES").mkdir(parents=True)
        Path(f"locale/{language}/LC_MESSAGES/a.mo").write_bytes(compiled([("menu\x04dog", word)]))
    write("locale/notes.txt", ["not a catalogue"])
    assert " Köter " in translate(model, [SOURCE], glossary="locale")[0]
    assert "choose one with --target-language" in refusal(
        "train", train="locale", model="new.regard"
    )
    back = run(
        "translate",
        stdin="chien\n",
        memory="locale",
        source_language="fr",
        target_language="en",
        **decoding(model),
    )
    assert back.stdout == "dog\n" and "1 file in other languages" in back.stderr


@pytest.mark.parametrize(
    ("name", "is_document"), [("a.txt", False), ("a.txt", True), ("a.html", True)]
)
def test_the_output_may_be_a_translation_memory(model, name, is_document):
    run(
        "translate",
        input=write(name, [SOURCE, ""]),
        output="out.tmx",
        document=is_document,
        **decoding(model),
    )
    assert [segment.text for segment in ElementTree.parse("out.tmx").iter("seg")] == [
        SOURCE,
        TARGET,
    ]
    assert "no finished translation" in refusal("train", train=".", model="new.regard")
    assert "memory" in translate(model, [SOURCE], memory="out.tmx", format="jsonl")[0]


def test_a_forgotten_flag_or_a_wrong_ending_is_pointed_out(model):
    write("a.srt", ["1"])
    assert "add --document" in run("translate", input="a.srt", **decoding(model)).stderr
    assert "kind of file" in refusal(
        "translate", input="a.srt", output="b.vtt", document=True, model=model
    )


LAUGHS = "".join(f'<!ENTITY a{i + 1} "{f"&a{i};" * 10}">' for i in range(9))
HOSTILE = {
    "cut.po": (lambda: b'msgid "a"\nmsgstr "', "line 2"),
    "deep.html": (lambda: b"<b>" * 3_000_000, "nested"),
    "many.html": (lambda: b"<p>a" * 8_000_000, "too many"),
    "deep.md": (lambda: b"> " * 3_000_000 + b"a", "nested"),
    "deep.json": (lambda: b"[" * 9_000_000, "nested"),
    "deep.xlf": (lambda: b"<g>" * 1_000_000 + b"</g>" * 1_000_000, "nested"),
    "laughs.xlf": (lambda: f"<!DOCTYPE x [{LAUGHS}]><xliff>&a9;</xliff>".encode(), "entities"),
    "outside.tmx": (
        lambda: b'<!DOCTYPE x [<!ENTITY a SYSTEM "own.txt">]><tmx>&a;</tmx>',
        "entities",
    ),
    "bomb.docx": (lambda: zipped({"word/document.xml": b" " * (200 << 20)}), "swells"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_damaged_or_hostile_file_is_refused_under_a_cap_and_leaves_nothing(model, name):
    make, cause = HOSTILE[name]
    Path(name).write_bytes(make())
    flags = decoding(model, input=name, output=f"new-{name}", document=True)
    message = refusal("translate", before=cap_memory, **flags)
    assert name in message and cause in message
    assert [path.name for path in Path().iterdir()] == [name]
