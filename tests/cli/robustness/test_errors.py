"""A wrong call or bad input gets one clear message and status 2, and harms no file."""

import shutil
from pathlib import Path

import pytest
from program import refusal, run, snapshot, training, write

# Calls that would succeed, and would replace the file `earlier`.
CALLS = {
    "train": training(["s.txt", "t.txt"], "earlier", overwrite=True, log="log", max_steps=1),
    "translate": {"model": "m.regard", "input": "s.txt", "output": "earlier"},
    "score": {"model": "m.regard", "input": ["s.txt", "t.txt"], "output": "earlier"},
    "dictionary": {"model": "m.regard", "input": ["s.txt", "t.txt"], "output": "earlier"},
    "evaluate": {"input": "s.txt", "reference": "t.txt"},
    "info": {"model": "m.regard"},
}
READ_TEXT = ["train", "translate", "score", "dictionary", "evaluate"]
READ_MODELS = ["translate", "score", "dictionary", "info"]


@pytest.fixture(autouse=True)
def files(in_empty_folder, model):
    shutil.copy(model, "m.regard")
    write("s.txt", ["one", "two", "three"])
    write("t.txt", ["eins", "zwei", "drei"])
    for name in ["earlier", "earlier.checkpoint"]:
        write(name, ["a night's work"])
    write("log", ['{"step": 1}'])


def message(name, **changes):
    before = snapshot()
    text = refusal(name, **CALLS[name] | changes)
    assert snapshot() == before
    return text


@pytest.mark.parametrize("name", CALLS)
def test_the_calls_succeed_when_nothing_is_wrong(name):
    run(name, **CALLS[name])


@pytest.mark.parametrize("name", READ_TEXT)
def test_missing_text(name):
    Path("s.txt").unlink()
    assert "s.txt" in message(name)


@pytest.mark.parametrize("name", READ_MODELS)
def test_missing_model(name):
    assert "absent.regard" in message(name, model="absent.regard")


@pytest.mark.parametrize("name", ["train", "score", "dictionary", "evaluate"])
def test_unequal_line_counts(name):
    write("t.txt", "abcd")
    text = message(name)
    assert "s.txt has 3" in text and "t.txt has 4" in text


@pytest.mark.parametrize("name", READ_TEXT)
def test_invalid_utf_8(name):
    Path("s.txt").write_bytes(b"one\nf\xfcnf\nthree\n")
    text = message(name)
    assert "s.txt, line 2" in text and "--encoding" in text


@pytest.mark.parametrize("name", CALLS)
def test_unknown_flag(name):
    assert "--colour" in message(name, colour="red")


@pytest.mark.parametrize("name", READ_MODELS)
def test_cut_model(name):
    Path("m.regard").write_bytes(Path("m.regard").read_bytes()[:-100])
    assert "m.regard" in message(name)


DAMAGE = {
    "empty": lambda data: b"",
    "cut in the header": lambda data: data[:100],
    "longer": lambda data: data + b"\0",
    "one bit of a weight": lambda data: data[:-3000] + bytes([data[-3000] ^ 1]) + data[-2999:],
    "a word": lambda data: data.replace(b"zwei", b"zwai"),
    "a setting": lambda data: data.replace(b"global", b"globam"),
    "text": lambda data: b"one two three\n" * 9,
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_altered_model(kind):
    Path("m.regard").write_bytes(DAMAGE[kind](Path("m.regard").read_bytes()))
    assert "m.regard" in message("translate")


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("train", {"valid": "absent.tsv"}, "absent.tsv"),
        (
            "train",
            {"valid": ["s.txt", "t.txt"], "tokens": "char", "max_input_length": 2},
            "-input-",
        ),
        ("train", {"fine_tune": "m.regard", "attention_size": 4}, "the default --attention-size"),
        ("train", {"fine_tune": "m.regard", "preset": "bahdanau"}, "--preset"),
        ("train", {"config": "absent.toml"}, "absent.toml"),
        ("train", {"source_tokenizer": "t.txt"}, "t.txt"),
        ("train", {"model": "absent/m.regard"}, "folder"),
        ("train", {"log": "absent/log"}, "folder"),
        ("train", {"model": "s.txt"}, "write over s.txt"),
        ("train", {"log": "t.txt"}, "write over t.txt"),
        ("train", {"log": "earlier"}, "write over earlier"),
        ("train", {"train": None}, "--train"),
        ("train", {"model": None}, "--model"),
        ("train", {"train": ["s.txt", "t.txt", "t.txt"]}, "3 files"),
        ("train", {"encoding": "klingon"}, "klingon"),
        ("train", {"hidden_size": "big"}, "--hidden-size"),
        ("train", {"dropout": 1}, "--dropout"),
        ("train", {"learning_rate": "nan"}, "--learning-rate"),
        ("train", {"max_time": "soon"}, "--max-time"),
        ("train", {"preset": "vaswani"}, "bahdanau"),
        ("train", {"max_steps": None, "epochs": 0}, "never end"),
        ("train", {"step_plan": "soon"}, "--step-plan"),
        ("train", {"hidden_size": 15}, "even"),
        ("train", {"hidden_size": 16384, "layers": 16}, "GB"),
        ("train", {"attention": "none", "input_feeding": True}, "--input-feeding"),
        ("train", {"architecture": "bahdanau", "input_feeding": True}, "--input-feeding"),
        ("train", {"architecture": "bahdanau", "score": "dot"}, "--score dot"),
        ("train", {"attention": "local-p", "window": 0}, "--window"),
        ("train", {"source_tokens": "char", "source_tokenizer": "t.txt"}, "--source-tokens"),
        ("translate", {"output": "s.txt"}, "write over s.txt"),
        ("translate", {"output": "./m.regard"}, "write over m.regard"),
        ("translate", {"output": "."}, "folder"),
        ("translate", {"input": "."}, "directory"),
        ("translate", {"beam_size": 0}, "--beam-size"),
        ("translate", {"n_best": 6}, "--beam-size 6"),
        ("translate", {"n_best": 2, "format": "text"}, "--n-best"),
        ("translate", {"attention_weights": True, "format": "moses"}, "jsonl"),
        ("translate", {"draw_attention": True, "format": "jsonl"}, "--draw-attention"),
        ("translate", {"dictionary": "t.txt"}, "t.txt, line 1"),
        ("score", {"output": "t.txt"}, "write over t.txt"),
        ("dictionary", {"output": "t.txt"}, "write over t.txt"),
        ("evaluate", {"metrics": "bleu,meteor"}, "meteor"),
        ("evaluate", {"by_length": True}, "--source"),
        ("evaluate", {"reference": None}, "--reference"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else value,
)
def test_a_wrong_call_names_its_cause(name, changes, cause):
    assert cause in message(name, **changes)


@pytest.mark.parametrize(("name", "flag"), [("train", "log"), ("translate", "output")])
def test_the_settings_file_is_not_written_over(name, flag):
    write("settings.toml", ["beam-size = 2"])
    assert "write over" in message(name, config="settings.toml", **{flag: "settings.toml"})


@pytest.mark.parametrize(
    ("name", "flag"),
    [(name, "model") for name in ["score", "align", "dictionary", "caption", "quantize", "info"]]
    + [(name, "input") for name in ["translate", "caption", "evaluate"]],
)
def test_a_second_model_or_input_is_not_passed_over(name, flag):
    assert f"--{flag} takes one value" in refusal(name, f"--{flag}", "a", f"--{flag}", "b")


def test_a_workbook_is_not_promised(model):
    assert ".csv or .tsv" in refusal("translate", stdin="one\n", model=model, output="a.XLSX")


@pytest.mark.parametrize("name", ["a.xz", "a.tsv.BZ2", "a.zip"])
def test_text_does_not_get_the_name_of_a_compression(model, name):
    assert "end its name in .gz" in refusal("translate", stdin="one\n", model=model, output=name)


def test_a_model_without_its_flag():
    assert "did you mean --model my.regard?" in refusal("info", "my.regard")


def test_messages_keep_the_spaces_and_joiners_of_ordinary_writing(model):
    name = "plaît\u00a0? می\u200cروم 你\u3000好"
    assert f"{name}\\x1b" in refusal("info", model=f"{name}\x1b")
    assert "'\\u200c' never occurred" in run("translate", stdin="\u200c\n", model=model).stderr
