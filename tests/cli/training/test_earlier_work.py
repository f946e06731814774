"""What a new or resumed run does about the files that it finds."""

import gzip
import signal
from pathlib import Path

from program import (
    decoding,
    info,
    read_log,
    refusal,
    run,
    running,
    snapshot,
    train,
    training,
    translate,
    wait_until,
    write,
)
from tasks import QUICK, TRAIN

CHECKPOINT = Path("m.regard.checkpoint")
ENDLESS = {"max_steps": 10**9, "log": "log", "log_every": 1, "patience": 0}


def stop(flags, how, after_steps):
    log = Path("log")
    with running("train", **flags) as process:
        wait_until(lambda: log.exists() and log.read_text().count("\n") >= after_steps, process)
        process.send_signal(how)
        return process.wait()


def test_the_checkpoint_knows_of_the_best_model(pairs, valid):
    flags = {"valid": valid, "valid_metric": "loss", "valid_every": 2, **QUICK}
    stop(training(pairs, **flags | ENDLESS), signal.SIGKILL, 30)
    best = info()["outcome"]
    train(pairs, resume=True, max_steps=4, **flags)
    assert info()["outcome"]["valid-loss"] <= best["valid-loss"]


def test_a_run_killed_after_overwrite_does_not_resume_the_old_one(pairs):
    train(pairs, max_steps=9, keep_checkpoints=2)
    stop(training(pairs, overwrite=True, dropout=0.1, **ENDLESS), signal.SIGKILL, 1)
    train(pairs, overwrite=True, resume=True, dropout=0.1, max_steps=3)
    assert info()["outcome"]["steps"] == 3
    assert not list(Path().glob("*.checkpoint-*"))


def test_a_hang_up_saves_and_the_unfinished_run_is_protected(pairs):
    assert stop(training(pairs, **ENDLESS), signal.SIGHUP, 3) == 1
    assert info()["outcome"]["steps"] == read_log("log")[-1]["step"]
    Path("m.regard").unlink()
    assert "unfinished" in refusal("train", **training(pairs, max_steps=1))


def test_deleting_a_finished_model_makes_room_for_another(pairs):
    train(pairs, max_steps=3)
    Path("m.regard").unlink()
    train(pairs, max_steps=2)
    assert info()["outcome"]["steps"] == 2


def test_a_finished_run_needs_no_checkpoint_to_say_so(pairs):
    train(pairs, max_steps=3)
    CHECKPOINT.unlink()
    before = snapshot()
    assert "finished" in train(pairs, max_steps=3, resume=True).stderr
    assert "--seed" in refusal("train", **training(pairs, max_steps=3, resume=True, seed=2))
    assert snapshot() == before


def test_resuming_refuses_other_search_settings(pairs):
    train(pairs, max_steps=3)
    before = snapshot()
    assert "--beam-size" in refusal("train", **training(pairs, resume=True, beam_size=9))
    assert snapshot() == before


def test_the_log_replaces_only_a_log(pairs):
    notes = write("notes", ["keep me"])
    assert "not a training log" in refusal("train", **training(pairs, log=notes))
    assert notes.read_text() == "keep me\n"
    train(pairs, "a.regard", max_steps=2, log="log")
    train(pairs, "b.regard", max_steps=1, log="log")
    assert [line["step"] for line in read_log("log")] == [1]


def test_likely_slips_are_warned_of(pairs):
    idle = train(pairs, "b.regard", max_steps=1, valid_every=1, decay_steps=4).stderr
    assert "--valid-every has no effect" in idle
    assert "--decay-steps has no effect" in idle
    chinese = write("zh.tsv", [("one", "\u6211\u4eec\u8bd5\u8bd5\u770b")] * 3)
    assert (
        "--valid-tokenize zh"
        in train(pairs, "c.regard", max_steps=1, valid=chinese, valid_metric="bleu").stderr
    )


def test_output_is_gzipped_by_its_name(model):
    texts = [source for source, _ in TRAIN] * 7  # more than one group of lines
    run("translate", input=write("in", texts), output="out.gz", **decoding(model))
    assert gzip.decompress(Path("out.gz").read_bytes()).decode().splitlines() == translate(
        model, texts
    )


NUMBERED = {"max_steps": 6, "save_every": "0.000001s", "keep_checkpoints": 2}


def test_overwrite_spares_the_checkpoint_that_is_fine_tuned(pairs):
    train(pairs, **NUMBERED)
    before = snapshot()
    flags = training(pairs, fine_tune=f"{CHECKPOINT}-6", overwrite=True, max_steps=1)
    assert f"would write over {CHECKPOINT}-6" in refusal("train", **flags)
    assert snapshot() == before


def test_numbered_checkpoints_of_two_runs_are_not_mixed(pairs):
    train(pairs, **NUMBERED)
    Path("m.regard").unlink()
    shorter = NUMBERED | {"max_steps": 3}
    assert f"{CHECKPOINT}-6 is left from" in refusal("train", **training(pairs, **shorter))
    train(pairs, overwrite=True, **shorter)
    assert set(snapshot()) == {"m.regard", str(CHECKPOINT), f"{CHECKPOINT}-2", f"{CHECKPOINT}-3"}


def test_text_is_never_written_over_a_model(pairs):
    train(pairs, max_steps=1)
    before = snapshot()
    for flag in ("output", "attention_svg"):
        flags = decoding("m.regard", **{flag: CHECKPOINT})
        assert "which is a model" in refusal("translate", stdin="one\n", **flags)
    for flag, said in (("save_split", "which is a model"), ("log", "not a training log")):
        flags = training(pairs, "new.regard", overwrite=True, **{flag: CHECKPOINT})
        assert said in refusal("train", **flags)
    assert snapshot() == before
