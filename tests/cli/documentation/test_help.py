"""Help, the version, and calls that are wrong before any file is read."""

import re

import pytest
from program import lines, refusal, run

FLAGS = {
    "train": "--train --valid --model --preset --config --resume --max-time --threads",
    "translate": "--model --input --output --beam-size --n-best --format --replace-unknown",
    "score": "--model --input --length-penalty",
    "evaluate": "--input --reference --metrics --tokenize --lowercase --by-length",
    "dictionary": "--model --input --output",
    "serve": "--model --host --port --api-key --max-queue",
    "info": "--model --format",
}


def test_help_lists_every_command():
    result = run("--help")
    assert set(re.findall(r"^  ([a-z]+) ", result.stdout, re.MULTILINE)) >= FLAGS.keys()
    assert result.stderr == ""


def test_no_command_is_a_wrong_call_that_shows_the_help():
    result = run(status=2)
    assert (result.stdout, result.stderr) == ("", run("--help").stdout)


def test_version():
    assert re.fullmatch(r"regard \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("name", FLAGS)
def test_a_commands_help_has_an_example_and_its_flags(name):
    text = run(name, "--help").stdout
    assert f"  regard {name} --" in text
    assert set(FLAGS[name].split()) <= set(re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE))
    assert max(map(len, lines(text))) <= 100
    assert run("help", name).stdout == run(name, "--wrong", "-h").stdout == text


def test_trainings_help_fits_a_screen_and_says_where_the_rest_is():
    short, full = (run("train", flag).stdout for flag in ("--help", "--help-all"))
    few, many = (re.findall(r"^  --(\S+)", text, re.MULTILINE) for text in (short, full))
    assert len(few) == 20 and set(few) < set(many)
    assert short.count("\n  regard train --") == 2 and len(lines(short)) <= 45
    assert f"--help-all' shows the other {len(many) - 20} flags" in short


@pytest.mark.parametrize("name", ["translate", "report", "serve", "cross-validate", "distill"])
def test_a_long_list_of_flags_is_left_to_help_all(name):
    short = run(name, "--help").stdout
    assert len(lines(short)) <= 48 and f"'regard {name} --help-all' shows the other" in short


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_alone_names_a_flag_that_it_needs(name):
    assert re.search("--(train|model|reference|input)", refusal(name))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("translat", "translate"),
        ("translate --beam-sise 3", "--beam-size"),
        ("translate --model", "--model"),
        ("info stray.regard", "stray.regard"),
    ],
)
def test_a_slip_gets_a_way_out(call, cause):
    assert cause in refusal(*call.split())
