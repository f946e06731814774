"""Workbooks and compressed files are read, and other kinds of file are named."""

import bz2
import csv
import io
import json
import lzma
import tarfile
from pathlib import Path

import pytest
from program import as_text, decoding, refusal, run, score, train, training, translate, write
from tasks import TRAIN, UNSEEN, sources, targets
from workbooks import ods, ods_cell, ods_row, ods_rows, xlsx, xlsx_rows, zipped

PAIRS = TRAIN[:20]
BOOKS = {"xlsx": (xlsx, xlsx_rows), "ods": (ods, ods_rows)}


def put(name, data):
    Path(name).write_bytes(data)
    return name


def zstd(data):
    """A frame of one block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


COMPRESSIONS = {"bz2": bz2.compress, "xz": lzma.compress, "zst": zstd}


def model_from(pairs, **flags):
    train(pairs, max_steps=2, overwrite=True, **flags)
    return Path("m.regard").read_bytes()


def cells_of(model, book):
    """As translate gives them back, without its own column."""
    flags = {"format": "table", "header": "no", "source_column": 1}
    result = run("translate", input=put("book", book), **decoding(model, **flags))
    rows = csv.reader(io.StringIO(result.stdout.removeprefix("\ufeff"), newline=""))
    return [row[:-1] for row in rows], result.stderr


@pytest.mark.parametrize("kind", BOOKS)
def test_a_workbook_is_a_table_for_every_command(model, kind):
    book, rows = BOOKS[kind]
    table = rows([("My words",), (), ("", "English", "German"), *(("", *pair) for pair in PAIRS)])
    name = put(f"words.{kind}", book({"Words": table}))
    assert model_from(name) == model_from(write("plain.tsv", PAIRS))
    assert score(model, [], input=name) == score(model, PAIRS)
    piped = run("translate", stdin=Path(name).read_bytes(), sheet="Words", **decoding(model))
    assert piped.stdout == as_text(translate(model, sources(PAIRS)))
    flags = {"reference": name, "metrics": "accuracy", "format": "json"}
    scores = run("evaluate", stdin=as_text(targets(PAIRS)), **flags).stdout
    assert json.loads(scores)[0]["score"] == 100
    assert "--source-column" in refusal("translate", model=model, input=name)


@pytest.mark.parametrize("kind", BOOKS)
def test_the_sheet_is_the_first_that_shows_unless_one_is_named(kind):
    book, rows = BOOKS[kind]
    sheets = {name: rows([(name, "x")]) for name in ("Old", "Spring", "1")} | {"Notes": rows(["a"])}
    name = put(f"book.{kind}", book(sheets, hidden=["Old"]))
    for sheet, read in [(None, "Spring"), ("old", "Old"), (2, "Spring"), (1, "1")]:
        assert f'"{read}" -> "x"' in train(name, sheet=sheet, max_steps=1, overwrite=True).stderr
    assert '"Spring", "1"' in refusal("train", **training(name, "new", sheet="Autumn"))
    notes_first = put(name, book({"Notes": rows(["a"]), "Words": rows(PAIRS)}))
    assert '--sheet can choose "Words"' in refusal("train", **training(notes_first, "new"))


def test_excels_kinds_of_text_are_read(model):
    strings = (
        "<si><t>one</t></si>"
        '<si><r><rPr><b/></rPr><t>t</t></r><r><t xml:space="preserve">wo </t></r></si>'
        "<si><t>猫</t><rPh><t>ネコ</t></rPh></si>"
        "<si><t>a_x000D_\nb_x005F_x0041_ _xD83D__xDE00_</t></si>"
    )
    rows = (
        '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c></row>'
        '<row r="3"><c t="s"><v>2</v></c><c t="s"><v>3</v></c><c r="Z3" s="1"/></row>'
        '<row><c t="str"><f>A1</f><v>one</v></c><c t="e"><v>#N/A</v></c><c><f>A1</f><v/></c></row>'
        '<row r="900"><c s="1"/></row>'
    )
    cells, said = cells_of(model, xlsx({"S": rows}, strings=strings))
    assert cells == [
        ["one", "", "two "],
        ["", "", ""],
        ["猫", "a\r\nb_x0041_ 😀", ""],
        ["one", "", ""],
    ]
    assert "#N/A in 1 cell" in said and "1 formula with no saved value" in said


@pytest.mark.parametrize(("asks", "read"), [("1", ""), ("0", "0")])
def test_the_zero_of_a_formula_that_awaits_calculation_is_no_value(model, asks, read):
    rows = "<row><c><v>0</v></c><c><f>A1</f><v>0</v></c><c><f>A1</f><v>7</v></c></row>"
    cells, said = cells_of(model, xlsx({"S": rows}, more=f'<x:calcPr fullCalcOnLoad="{asks}"/>'))
    assert cells == [["0", read, "7"]]
    assert ("no saved value" in said) == (read == "")


def test_excels_numbers_and_dates_are_read_as_they_are_meant(model):
    codes = {164: "[$-409]d\\ mmm", 165: "0.0&quot; days&quot;", 166: "00000"}
    styles = "<numFmts>{}</numFmts><cellXfs>{}</cellXfs>".format(
        "".join(f'<numFmt numFmtId="{n}" formatCode="{code}"/>' for n, code in codes.items()),
        "".join(f'<xf numFmtId="{n}"/>' for n in [0, 14, 20, 9, *codes]),
    )
    values = [
        (0, "0.30000000000000004", "0.3"),
        (0, "1.2E+3", "1200"),
        (1, "45322", "2024-01-31"),
        (1, "45322.5", "2024-01-31 12:00:00"),
        (2, "0.75", "18:00:00"),
        (3, "0.07", "7%"),
        (4, "1", "1900-01-01"),
        (5, "2.5", "2.5"),
        (6, "1067", "01067"),
    ]
    row = "".join(f'<c s="{style}"><v>{value}</v></c>' for style, value, _ in values)
    sheets = {"S": f'<row>{row}<c t="b"><v>1</v></c></row>'}
    expected = [text for *_, text in values]
    assert cells_of(model, xlsx(sheets, styles=styles))[0] == [[*expected, "TRUE"]]
    from_a_mac = xlsx(sheets, styles=styles, properties='date1904="1"')
    assert cells_of(model, from_a_mac)[0][0][2] == "2028-02-01"


def test_opendocuments_repeats_groups_and_markup_are_read(model):
    marked = 'a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c'
    note = "<office:annotation><text:p>a note</text:p></office:annotation>"
    twice = ods_row(ods_cell("one", 'table:number-columns-repeated="3"'), times=2)
    rows = f"<table:table-row-group>{twice}</table:table-row-group>" + ods_row(
        ods_cell(marked).replace("<text:p>", note + "<text:p>", 1)
        + '<table:covered-table-cell/><table:table-cell office:value="7"/>'
    )
    assert cells_of(model, ods({"S": rows}))[0] == [3 * ["one"], 3 * ["one"], ["a  b\nc", "", "7"]]


@pytest.mark.parametrize("kind", BOOKS)
def test_a_cut_workbook_is_refused(kind):
    book, rows = BOOKS[kind]
    name = put(f"book.{kind}", book({"S": rows(PAIRS)})[:-40])
    assert "cut short" in refusal("train", **training(name))


@pytest.mark.parametrize("ending", COMPRESSIONS)
def test_compressed_files_are_read_wherever_text_is(model, ending):
    def packed(name, rows):
        half = len(rows) // 2  # as `cat` joins two files
        parts = (
            COMPRESSIONS[ending](as_text(part).encode()) for part in (rows[:half], rows[half:])
        )
        return put(f"{name}.{ending}", b"".join(parts))

    expected = model_from(write("plain.tsv", PAIRS))
    assert model_from(packed("t.csv", [",".join(pair) for pair in PAIRS])) == expected
    assert model_from([packed("s", sources(PAIRS)), packed("t", targets(PAIRS))]) == expected
    lines = Path(packed("s", sources(UNSEEN))).read_bytes()
    words = packed("words", [("ulm", "Ulm"), ("bonn", "Bonn")])
    answers = run("translate", stdin=lines, dictionary=words, **decoding(model)).stdout
    assert answers == as_text(targets(UNSEEN))
    flags = {"input": packed("t", targets(UNSEEN)), "metrics": "accuracy", "format": "json"}
    for reference in (f"t.{ending}", packed("r.tsv", UNSEEN)):
        assert json.loads(run("evaluate", reference=reference, **flags).stdout)[0]["score"] == 100


@pytest.mark.parametrize("ending", COMPRESSIONS)
def test_compressed_data_that_is_cut_short_is_refused(ending):
    whole = COMPRESSIONS[ending](as_text(PAIRS).encode())
    for size in (12, len(whole) // 2, len(whole) - 1):
        assert "cut short" in refusal("train", **training(put("t", whole[:size])))


def tar_of_nothing():
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("pairs.tsv"))
    return data.getvalue()


KINDS = {
    "a Word document": ("a", zipped({"word/document.xml": "<w/>"})),
    "an OpenDocument text": ("a.odt", zipped({"content.xml": "<a/>"})),
    "a zip archive": ("a.zip", zipped({"pairs.tsv": "a\tb\n"})),
    "old .xls format": ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)),
    "a PDF document": ("a.csv", b"%PDF-1.4\n1 0 obj\n<< /A [1, 2] >>\n"),
    "an RTF document": ("a.txt", b"{\\rtf1\\ansi\ncat\tKatze\\\n}"),
    "a PNG picture": ("a", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
    "a JPEG picture": ("a", b"\xff\xd8\xff\xe0\0\x10JFIF"),
    "a Parquet table": ("a", b"PAR1\x15\x04\x15\x10"),
    "a tar archive": ("a.tar.gz", tar_of_nothing()),
}


@pytest.mark.parametrize("kind", KINDS)
def test_another_kind_of_file_is_named_for_what_it_is(model, kind):
    name = put(*KINDS[kind])
    assert kind in refusal("train", **training(name, encoding="latin1"))
    assert kind in refusal("translate", model=model, input=name)


def test_a_model_is_not_taken_for_a_table(model):
    assert "a model or checkpoint" in refusal("train", **training(model))
