"""--device cuda, on a GPU if there is one, and always on the tests' emulation of one."""

import subprocess
from pathlib import Path

import pytest
from program import BUILD, command, read_log, refusal, run, score, search, train, translate
from tasks import THOROUGH, UNSEEN, sources, targets


def tells_of_no_gpu(message):
    return any(cause in message for cause in ("no NVIDIA driver", "no GPU", "CUDA's libraries"))


@pytest.fixture(params=["emulated", "cuda"])
def gpu(request, monkeypatch, model):
    if request.param == "emulated":
        if not (BUILD / "emulator").exists():
            pytest.skip("the emulator is not built")
        monkeypatch.setenv("LD_LIBRARY_PATH", str((BUILD / "emulator").resolve()))
        return
    trial = subprocess.run(
        command("translate", model=model, device="cuda"), input="", capture_output=True, text=True
    )
    if tells_of_no_gpu(trial.stderr):
        pytest.skip(trial.stderr)
    assert trial.returncode == 0, trial.stderr


@pytest.mark.usefixtures("gpu")
def test_a_model_from_the_processor_gives_the_same_results(model):
    ours, theirs = (search(model, sources(UNSEEN), n_best=3, device=d) for d in ("cuda", "cpu"))
    for found, expected in zip(ours, theirs, strict=True):
        assert [h["text"] for h in found] == [h["text"] for h in expected]
    assert score(model, UNSEEN, device="cuda") == pytest.approx(score(model, UNSEEN), abs=1e-3)
    pictures = (
        translate(model, ["one two"], draw_attention=True, device=d) for d in ("cuda", "cpu")
    )
    assert next(pictures) == next(pictures)
    assert translate([model, model], sources(UNSEEN), device="cuda") == targets(UNSEEN)


@pytest.mark.usefixtures("gpu")
def test_a_model_from_the_gpu_works_on_the_processor(pairs, valid):
    result = train(pairs, valid=valid, device="cuda", **THOROUGH)
    assert "thread" not in result.stderr
    assert translate("m.regard", sources(UNSEEN)) == targets(UNSEEN)


@pytest.mark.usefixtures("gpu")
def test_a_run_can_change_device_and_logs_the_same_losses(pairs):
    flags = {"precision": "fp32", "log_every": 5, "dropout": 0.2, "resume": True}
    train(pairs, "cpu.regard", max_steps=30, log="cpu.jsonl", **flags)
    for steps, device in [(10, "cpu"), (20, "cuda"), (30, "cpu")]:
        train(pairs, max_steps=steps, device=device, log="mixed.jsonl", **flags)
    mixed, expected = ([line["loss"] for line in read_log(f"{n}.jsonl")] for n in ("mixed", "cpu"))
    assert mixed == pytest.approx(expected, rel=1e-3)


@pytest.mark.usefixtures("gpu")
def test_a_diverging_run_saves_nothing(pairs):
    flags = {"learning_rate": 1e30, "max_steps": 9, "hidden_size": 16, "hold_out": 0}
    result = run("train", train=pairs, model="m.regard", device="cuda", status=1, **flags)
    assert "diverged" in result.stderr
    assert not list(Path().glob("m.regard*"))


def test_without_a_gpu_the_refusal_says_what_is_missing(model, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    message = refusal("translate", model=model, device="cuda")
    assert tells_of_no_gpu(message)
    assert "--device cpu" in message


def test_another_refusal_is_not_taken_for_a_missing_gpu(model):
    assert not tells_of_no_gpu(refusal("translate", model=model, device="cuda", profile=True))
