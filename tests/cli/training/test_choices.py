"""With no settings, `train` chooses them from the data, holds pairs out, and says what it did."""

import itertools
import shlex
from pathlib import Path

import pytest
from program import info, lines, read_log, refusal, run, running, tensors, translate, write
from tasks import inflections, made_up_words, pronunciations, sentences, sources

HANGUL = "".join(map(chr, range(0xAC00, 0xD7A4, 37)))
HAN = "".join(map(chr, range(0x4E00, 0x4F00)))


def train(rows, model="m.regard", **flags):
    flags = {"max_steps": 1, "threads": 1, "beam_size": 1} | flags
    return run("train", train=write("pairs.tsv", rows), model=model, **flags).stderr


def beside(left, right):
    return list(zip(left, right, strict=True))


TASKS = {
    "pronunciation": (
        pronunciations(200, 1),
        {"source-tokens": "char", "target-tokens": "word", "copy": False}
        | {"fold-case": "lower", "valid-metric": "word-error"},
    ),
    "unspaced phones": (
        [
            (word, word.translate(str.maketrans("aegiru", "ɑɛɡɪʁʊ")))
            for word in made_up_words(200, 1)
        ],
        {"target-tokens": "char", "copy": False, "valid-metric": "accuracy"},
    ),
    "inflection": (
        [(word.title(), f"{word.title()}en") for word in made_up_words(200, 1)],
        {"source-tokens": "char", "target-tokens": "char", "copy": True, "fold-case": "none"},
    ),
    "forms of several words": (
        [(word, f"sie ist ge{word}t") for word in made_up_words(200, 1)],
        {"target-tokens": "char", "copy": True, "valid-metric": "accuracy"},
    ),
    "hangul": (
        beside(made_up_words(200, 1, HANGUL), made_up_words(200, 2, "ABCDE")),
        {"source-tokens": "decomposed", "target-tokens": "char"},
    ),
    "sentences": (
        sentences(200, 1),
        {"source-tokens": "subword", "target-tokens": "subword", "copy": False}
        | {"valid-metric": "chrf"},
    ),
    "phrases": (
        [(" ".join(source.split()[:2]), target) for source, target in sentences(200, 1)],
        {"source-tokens": "subword", "target-tokens": "subword"},
    ),
    "sentences with names": (sentences(200, 1, names=0.2), {"copy": True}),
    "into chinese": (
        beside(sources(sentences(200, 1)), made_up_words(200, 1, HAN)),
        {"source-tokens": "subword", "target-tokens": "char", "valid-metric": "chrf"},
    ),
}


@pytest.mark.parametrize("task", TASKS)
def test_settings_follow_the_data_and_are_printed(task):
    rows, expected = TASKS[task]
    said = train(rows)
    found = info()["settings"]
    assert {name: found[name] for name in expected} == expected
    assert f"--source-tokens {found['source-tokens']}: they are" in said


def test_a_long_word_list_gets_no_rules_of_its_own():
    chosen = train(pronunciations(51_000, 1), hold_out=0)
    assert "--layers" not in chosen and "--batch-size 64" in chosen and "soap" not in chosen


@pytest.mark.parametrize(
    ("pairs", "flags", "optimizer"),
    [
        (4000, {}, "adam"),
        (6000, {}, "soap"),
        (6000, {"learning_rate": 0.001}, "adam"),
        (6000, {"adam_beta2": 0.9}, "adam"),
    ],
)
def test_many_words_get_soap_unless_a_flag_is_meant_for_adam(pairs, flags, optimizer):
    said = train(pronunciations(pairs, 1), hidden_size=16, hold_out=20, schedule="linear", **flags)
    assert info()["settings"]["optimizer"] == optimizer
    assert ("--keep last" in said) == (optimizer == "soap")


def test_what_is_stated_is_not_chosen():
    said = train(pronunciations(200, 1), source_tokens="subword", hidden_size=10, dropout=0)
    expected = {"source-tokens": "subword", "target-tokens": "word", "hidden-size": 10}
    assert expected.items() <= info()["settings"].items()
    assert "--source-tokens" not in said and "--hidden-size" not in said


def test_a_preset_leaves_nothing_to_choose():
    said = train(pronunciations(200, 1), preset="bahdanau", hidden_size=8, embedding_size=8)
    assert "Chosen" not in said
    assert info()["outcome"]["pairs"] == 200


def test_less_time_gives_a_smaller_model():
    for model, time in [("short", "1s"), ("long", "1h")]:
        train(pronunciations(500, 1), model, max_time=time)
    assert info("short")["weights"] < info("long")["weights"]


def test_a_run_with_no_limit_ends_by_itself_at_a_rate_near_zero():
    train(pronunciations(4, 1), max_steps=None, hidden_size=8, log="log", log_every=1)
    rates = [line["learning_rate"] for line in read_log("log")]
    assert len(rates) > 50 and rates[-1] < max(rates) / 50


def test_held_out_pairs_share_no_source_with_the_rest():
    rows = pronunciations(150, 1)
    rows += [(word.upper(), f"{phones} SX") for word, phones in rows]
    train(rows, save_split="held.tsv", seed=1)
    held = [tuple(line.split("\t")) for line in lines(Path("held.tsv").read_text())]
    kept = set(rows) - set(held)
    assert len(held) == 30 == len(rows) - info()["outcome"]["pairs"]
    assert {word.lower() for word, _ in held}.isdisjoint(word.lower() for word, _ in kept)

    train(rows, "other", save_split="again.tsv", seed=2)
    assert Path("again.tsv").read_text() == Path("held.tsv").read_text()


def test_a_source_with_most_of_the_pairs_is_not_held_out():
    train(pronunciations(110, 1) + [("a", f"AX {n}") for n in range(500)], hold_out=300)
    assert info()["outcome"]["pairs"] == 500


def test_save_split_needs_a_split_and_spares_other_files():
    flags = {"train": write("pairs.tsv", pronunciations(200, 1)), "model": "m", "max_steps": 1}
    assert "--hold-out" in refusal("train", save_split="s", hold_out=0, **flags)
    assert "would write over" in refusal("train", save_split="pairs.tsv", **flags)
    assert "--overwrite" in refusal("train", save_split=write("notes", ["mine"]), **flags)
    assert "--overwrite" in refusal("train", save_split="notes", resume=True, **flags)
    assert Path("notes").read_text() == "mine\n"
    assert ".tsv" in refusal("train", save_split="held.csv", **flags)
    assert "nothing" in refusal("train", hold_out=200, **flags)


def test_the_overlap_of_validation_and_training_is_told():
    rows = pronunciations(50, 1)
    said = train(rows, valid=write("valid.tsv", [*rows[:3], ("xyz", "XX")]))
    assert "3 of 4 validation pairs" in said


def test_a_resumed_run_keeps_what_was_chosen():
    train(pronunciations(200, 1), "whole", max_steps=6)
    train(pronunciations(200, 1), max_steps=2)
    train(pronunciations(200, 1), max_steps=6, resume=True)
    assert tensors("m.regard.checkpoint") == tensors("whole.checkpoint")


def test_a_resumed_run_keeps_its_limits_and_its_split():
    flags = {"max_steps": None, "save_split": "held.tsv", "hidden_size": 8}
    train(pronunciations(200, 1), epochs=2, **flags)
    assert "already finished" in train(pronunciations(200, 1), resume=True, **flags)


@pytest.mark.parametrize(("direction", "steps"), [(1, 1000), (-1, 0)])
def test_local_p_is_guided_only_where_the_order_is_kept(direction, steps):
    rows = [(word, word[::direction]) for word in made_up_words(200, 1)]
    assert f"--position-guide {steps}: " in train(rows, attention="local-p")


def test_input_is_folded_to_the_sources_one_case():
    train(pronunciations(200, 1), hidden_size=16, max_steps=30)
    lower, upper = translate("m.regard", ["bingo", "BinGO"], format="moses")
    assert lower.split("|||")[1:] == upper.split("|||")[1:]


def test_training_ends_with_samples_and_a_command_that_works():
    rows = inflections(200, 1)
    said = lines(train(rows, "it's a model", target_column=2, features_column=3))
    assert sum(line.startswith("  Output:") for line in said) == 3
    _, *words = shlex.split(said[-1])
    write("FILE", ["bingo\tN;PL"])
    assert len(lines(run(*words).stdout)) == 1


def test_a_short_word_list_keeps_its_last_weights_only_on_request():
    words = pronunciations(200, 1)
    variants = [(word, phones + " AX") for word, phones in words[:5]]
    valid = write("valid.tsv", pronunciations(30, 2) + variants)
    files = {"train": write("train.tsv", words), "valid": valid, "model": "m.regard", "threads": 1}
    flags = {"epochs": 2, "valid_every": 3, "hidden_size": 16, "overwrite": True}
    assert "--keep" not in run("train", **files, **flags).stderr
    run("train", keep="last", **files, **flags)
    assert info()["outcome"]["steps"] == info("m.regard.checkpoint")["outcome"]["steps"] == 26


def chosen_for(rows, **flags):
    """What a run says before its first update."""
    with running(
        "train", train=write("pairs.tsv", rows), model="m.regard", threads=1, **flags
    ) as process:
        said = b"".join(itertools.takewhile(lambda line: b"Machine:" not in line, process.stderr))
    return said.decode()


@pytest.mark.parametrize(
    ("flags", "chosen", "left"),
    [
        ({"max_time": "10h"}, ["--dropout 0.4", "--balance", "--output-norm"], []),
        (
            {"max_time": "2s"},
            ["--dropout 0.1", "--learning-rate 0.005", "--weight-decay 0.1"],
            ["--state-dropout"],
        ),
        ({"max_time": "2s", "score": "dot"}, ["--dropout 0.1"], ["--learning-rate 0.005"]),
        ({"max_time": "10h", "score": "dot"}, [], ["--balance", "--output-norm", "--members"]),
        ({"max_time": "10h"}, ["--members 4", "4 times as large and slow"], []),
        ({"max_time": "5s"}, [], ["--members"]),
        ({"max_time": "10h", "hidden_size": 64}, [], ["--members"]),
    ],
)
def test_the_time_decides_how_sentences_are_learnt(flags, chosen, left):
    said = chosen_for(sentences(500, 1), **flags)
    assert [flag for flag in chosen + left if flag in said] == chosen


@pytest.mark.parametrize(
    ("pairs", "flags", "chosen", "left"),
    [
        (3000, {"max_time": "2s"}, "--batch-size 16", "soap"),
        (3000, {"max_time": "10h"}, "--batch-size 32", "soap"),
        (22_000, {"max_time": "5s"}, "--optimizer soap", "--batch-size 16"),
        (22_000, {"max_time": "5s", "hidden_size": 320}, "--batch-size 64", "soap"),
    ],
)
def test_a_short_time_buys_more_updates_or_better_ones(pairs, flags, chosen, left):
    said = chosen_for(sentences(pairs, 1), **flags)
    assert chosen in said and left not in said


def test_members_that_learn_sentences_answer_and_attend_together():
    rows = sentences(600, 1, names=0.1)
    train(rows, members=2, max_steps=600, schedule="linear", hidden_size=32, learning_rate=0.01)
    assert info()["settings"]["members"] == 2
    source, target = sentences(1, 2)[0]
    links = " ".join(f"{n}-{n}" for n in range(len(source.split())))
    assert translate("m.regard", [source], alignments=True) == [f"{target} ||| {links}"]
    assert "4711" in translate("m.regard", [f"{source} 4711"])[0]


@pytest.mark.parametrize("balance", [True, False])
def test_fine_tuning_balances_as_its_model_did(balance):
    train(sentences(200, 1), "base.regard", balance=balance, output_norm=balance, hidden_size=8)
    train(sentences(200, 2), fine_tune="base.regard")
    settings = info()["settings"]
    assert [settings.get(name, False) for name in ("balance", "output-norm")] == [balance] * 2


def test_a_window_that_leaves_nothing_out_is_pointed_out():
    words = pronunciations(100, 1)
    assert "all of 100% of the sources" in train(words, attention="local-p", window=50)
    assert "Window:" not in train(words, "narrow.regard", attention="local-p", window=1)
    assert "Window:" not in train(words, "global.regard", attention="global")
