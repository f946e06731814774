"""Every command reads the user's own table, however it was saved."""

import csv
import gzip
import io
import json
import os
import select
from pathlib import Path

import pytest
from program import (
    TIMEOUT,
    as_text,
    decoding,
    lines,
    refusal,
    run,
    running,
    score,
    train,
    translate,
    write,
)
from tasks import TRAIN, UNSEEN, sources, targets

PAIRS = TRAIN[:20]
DATA = Path(os.environ.get("REGARD_DATA", "")).resolve()
needs_data = pytest.mark.skipif(not (DATA / "cmudict").is_dir(), reason="needs REGARD_DATA")


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_tmx(pairs):
    unit = (
        '<tu><tuv xml:lang="de"><seg>{1}</seg></tuv><tuv xml:lang="EN-US"><seg>{0}</seg></tuv></tu>'
    )
    body = "\n".join(unit.format(*pair) for pair in pairs)
    return f'<?xml version="1.0"?>\n<tmx><header srclang="en"/><body>{body}</body></tmx>'


def as_spreadsheet(pairs):
    rows = [(n, *pair, "a note; or two") for n, pair in enumerate(pairs)]
    title = [("My numbers", "", "", ""), ("",) * 4, ("ID", "English", "German", "Notes")]
    return as_csv(title + rows, delimiter=";").encode("utf-8-sig")


FORMS = {
    "commas.csv": lambda pairs: as_csv(pairs).encode(),
    "quoted.txt": lambda pairs: as_csv([("SRC", "TGT"), *pairs], quoting=csv.QUOTE_ALL).encode(),
    "sheet.csv": as_spreadsheet,
    "pipes.gz": lambda pairs: gzip.compress(as_text(map(" ||| ".join, pairs)).encode()),
    "nested.jsonl": lambda pairs: as_text(
        json.dumps({"translation": {"en": source, "de": target}}) for source, target in pairs
    ).encode(),
    "memory.tmx": lambda pairs: as_tmx(pairs).encode("utf-16"),
}


def saved(name, pairs):
    Path(name).write_bytes(FORMS[name](pairs))
    return name


def as_table(model, name, **flags):
    text = run("translate", input=name, format="table", **decoding(model, **flags)).stdout
    return text.removeprefix("\ufeff")


def evaluate(outputs, **flags):
    result = run("evaluate", stdin=as_text(outputs), format="json", **flags)
    return [round(metric["score"], 2) for metric in json.loads(result.stdout)]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_trains_the_same_model(name):
    train(write("plain.tsv", PAIRS), "plain.regard", max_steps=2)
    train(saved(name, PAIRS), "other.regard", max_steps=2)
    assert Path("other.regard").read_bytes() == Path("plain.regard").read_bytes()


@pytest.mark.parametrize("name", FORMS)
def test_every_form_is_scored_translated_and_evaluated(model, name):
    saved(name, UNSEEN)
    assert score(model, [], input=name) == score(model, UNSEEN)
    outputs = translate(model, [], input=name, format="table")
    write("out", outputs)
    flags = {"reference": name, "metrics": "accuracy"}
    if not name.endswith((".csv", ".jsonl", ".tmx")):
        flags["source_column"] = 1
    column = 3 if name in ("commas.csv", "pipes.gz") else "output"
    assert evaluate([], input="out", output_column=column, **flags) == [100]
    assert evaluate(targets(UNSEEN), **flags) == [100]


def test_blank_rows_are_answered_and_headers_are_not(model):
    rows = ["Title", "", "n,Mine", "1,one", ",", "n,mine", "2,two"]
    result = run("translate", stdin=as_text(rows), source_column="MINE", **decoding(model))
    assert lines(result.stdout) == ["eins", "", "zwei"]
    assert "1 title row, 2 blank rows, 1 repeated header" in result.stderr
    numbered = translate(model, rows, source_column="mine", format="moses")
    assert [answer.split()[0] for answer in numbered] == ["0", "1", "2"]


def test_a_table_on_an_open_pipe_is_answered_row_by_row(model):
    exchanges = [("\n", ""), ("id,text\n1,one\n", "eins"), ('2,two\n3,"one\n', "zwei")]
    with running("translate", source_column="text", **decoding(model)) as process:
        for chunk, expected in [*exchanges, ('two"\n', "eins zwei")]:
            process.stdin.write(chunk.encode())
            process.stdin.flush()
            assert select.select([process.stdout], [], [], TIMEOUT)[0], "no answer came"
            assert process.stdout.readline().decode() == f"{expected}\n"


def test_an_overlong_row_is_named_and_the_rest_are_answered(model):
    rows = ["one,x", "two " * 300_000 + ",x", "three,x"]
    result = run("translate", stdin=as_text(rows), source_column=1, **decoding(model))
    assert lines(result.stdout) == ["eins", "", "drei"]
    assert "line 2: the row is longer" in result.stderr


def test_the_models_languages_pick_the_source(trained):
    model = trained(tokens="word", source_language="en", max_steps=1)
    write("in.csv", ["de,en", "eins,one"])
    (answer,) = translate(model, [], input="in.csv", table_format="csv", format="jsonl")
    assert json.loads(answer)["source"] == "one"


def test_the_table_comes_back_with_outputs_and_no_formula(model):
    rows = [("text", "note", "score"), ("one", "=1+1", "-2"), ("two", 'a;"b"\nc', "@x")]
    Path("in.csv").write_text(as_csv(rows, delimiter=";"))
    header, one, two = csv.reader(io.StringIO(as_table(model, "in.csv", n_best=2)), delimiter=";")
    assert header == ["text", "note", "score", "output", "output 2"]
    assert one[:4] == ["one", "'=1+1", "-2", "eins"]
    assert two[:4] == ["two", 'a;"b"\nc', "'@x", "zwei"]


def test_a_table_read_as_lines_gets_a_warning(model):
    result = run("translate", input=write("in.tsv", UNSEEN), **decoding(model))
    assert "--source-column" in result.stderr


def test_dictionary_reads_tables(model):
    def dictionary(name):
        return run("dictionary", input=name, **decoding(model)).stdout

    assert dictionary(saved("sheet.csv", PAIRS)) == dictionary(write("plain.tsv", PAIRS)) != ""


LEXICON = [("READ", "R IY D"), ("CAT", "K AE T"), "", ("READ", "R EH D")]


def test_rows_with_one_source_are_alternatives():
    flags = {"reference": write("t.tsv", LEXICON), "metrics": "accuracy,word-error,phone-error"}
    assert evaluate(["R EH D", "K AA T", "", "R EH D"], **flags) == [66.67, 50, 16.67]
    assert evaluate(["R EH D", "K AA T", "R EH D"], **flags) == [66.67, 50, 16.67]
    assert "has 2 lines but t.tsv has 4" in refusal("evaluate", stdin="a\nb\n", **flags)


def test_plain_files_are_grouped_by_source_for_error_rates_alone():
    rows = [row for row in LEXICON if row]
    flags = {"reference": write("r", targets(rows)), "metrics": "accuracy,word-error"}
    outputs = ["R EH D", "K AE T", "R EH D"]
    assert evaluate(outputs, **flags) == [66.67, 33.33]
    assert evaluate(outputs, source=write("s", sources(rows)), **flags) == [66.67, 0]


def test_features_tell_rows_apart():
    table = write("t.tsv", [("go", "went", "V;PST"), ("go", "goes", "V;3;SG")])
    flags = {"reference": table, "metrics": "accuracy", "target_column": 2}
    assert evaluate(["goes", "goes"], features_column=3, **flags) == [50]
    assert "--features-column" in run("evaluate", stdin="went\ngoes\n", **flags).stderr


def test_guarded_cells_are_scored_without_their_guard():
    write("out.csv", ["source,target,output", "a,'-ing,'-ing"])
    flags = {"input": "out.csv", "output_column": "output", "metrics": "accuracy"}
    assert evaluate([], reference=write("r", ["-ing"]), **flags) == [100]
    assert evaluate([], reference="out.csv", **flags) == [100]


def test_error_rates_have_intervals_and_length_groups():
    table = write("t.tsv", [(f"w{n // 2}", f"p{n}") for n in range(40)])
    outputs = as_text(f"p{n // 2 * 2}" if n < 20 else "x" for n in range(40))
    flags = {"metrics": "word-error", "confidence": True, "by_length": True, "format": "json"}
    (result,) = json.loads(run("evaluate", stdin=outputs, reference=table, **flags).stdout)
    assert result["confidence"]["low"] < result["score"] == 50 < result["confidence"]["high"]
    assert [group["sentences"] for group in result["by_length"]] == [20]


@needs_data
def test_conlls_persian_baseline_gets_its_published_scores():
    folder = DATA / "conll2017-inflection"
    assert evaluate(
        [],
        input=folder / "system" / "persian_dev.baseline-medium.tsv",
        output_column=2,
        reference=folder / "persian_dev.tsv",
        target_column=2,
        features_column=3,
        metrics="accuracy,edit-distance",
    ) == [66.20, 1.03]


def test_a_stray_tab_under_a_header_is_warned_of(model):
    rows = write("t.tsv", ["source\ttarget", "one\teins", "one\ttwo\teins zwei", "two\tzwei\t"])
    said = run("score", input=rows, **decoding(model)).stderr
    assert "line 3: the row has more cells than the header (1 such row in all)" in said
