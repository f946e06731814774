"""Marian and OpenNMT-py on raw text and one core. Each saves as it trains, and translates later.

The folder holds train.source, train.target and valid.source. Validation is not in their time.
"""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common.data_sets import ROOT
from common.processes import Command, failure
from probes.program import read_lines

# The seconds that a model had been trained for, and its outputs.
Laps = Iterator[tuple[float, list[str]]]

ENVIRONMENT = os.environ | {
    "OMP_NUM_THREADS": "1",
    "PYTHONPATH": str(ROOT / "bench"),
    # Freed memory is kept, which spares page faults.
    "MALLOC_TRIM_THRESHOLD_": str(2**32),
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
}


def call(command: Command, folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode != 0:
        raise failure(command, done.stderr)


def checkpoints(
    command: Command, folder: Path, pattern: str, times: list[float], spent: float = 0
) -> list[tuple[float, Path]]:
    """Trains past the last time, and gives the checkpoint that is nearest to each."""
    began = time.time() - spent

    def saved() -> list[tuple[float, Path]]:
        return sorted((path.stat().st_mtime - began, path) for path in folder.glob(pattern))

    log = folder / "training.log"
    with log.open("w") as messages:
        process = subprocess.Popen(
            command, cwd=folder, env=ENVIRONMENT, stdout=messages, stderr=messages
        )
        while not saved() or saved()[-1][0] < times[-1]:
            if process.poll() is not None:
                raise failure(command, log.read_text())
            time.sleep(1)
        time.sleep(3)  # for the file to be finished
        process.kill()
        process.wait()
    *early, last = saved()
    nearest = {min(early, key=lambda each: abs(each[0] - wanted)) for wanted in times[:-1]}
    return [*sorted(nearest), last]


@dataclass(frozen=True)
class Marian:
    network: str

    def laps(self, folder: Path, subwords: int, times: list[float]) -> Laps:
        # MKL then uses its best kernels on any maker's processor.
        (folder / "intel.c").write_text("int mkl_serv_intel_cpu_true(void) { return 1; }\n")
        call(["cc", "-shared", "-fPIC", "intel.c", "-o", "intel.so"], folder)
        python: Command = [ROOT / "scripts/python", "--transformer", "-m"]
        marian = ["env", f"LD_PRELOAD={folder / 'intel.so'}", *python, "pymarian"]
        settings = f"""
            {self.network} --train-sets train.source train.target --model model.npz
            --vocabs pieces.spm pieces.spm --dim-vocabs {subwords} {subwords} --tied-embeddings-all
            --sentencepiece-options=--character_coverage=1 --label-smoothing 0.1
            --mini-batch 32 --maxi-batch 1000 --maxi-batch-sort trg --max-length 250
            --exponential-smoothing --cost-type ce-mean-words --clip-norm 0 --seed 1
            --workspace 2000 --cpu-threads 1 --save-freq 100u --disp-freq 100u
        """
        training = [*marian, "train", *settings.split()]
        for seconds, model in checkpoints(training, folder, "model.iter*.npz", times):
            search = f"""
                --models {model.name} --vocabs pieces.spm pieces.spm --input valid.source
                --output output --beam-size 5 --normalize 1 --max-length-factor 2
                --mini-batch 32 --maxi-batch 100 --maxi-batch-sort src --cpu-threads 1
            """
            call([*marian, "decode", *search.split()], folder)
            yield seconds, read_lines(folder / "output")


# Its time goes to the tanh of the attention, so a narrow network learns soonest.
MARIAN_RNN = Marian("""
    --type s2s --dim-emb 128 --dim-rnn 128 --layer-normalization --dropout-rnn 0.1
    --learn-rate 0.006 --lr-warmup 100 --lr-decay-inv-sqrt 1000
""")
# Post-norm, as by default: in 1.12.42, a pre-norm model trains well but translates into nonsense.
MARIAN_TRANSFORMER = Marian("""
    --type transformer --enc-depth 3 --dec-depth 3 --dim-emb 128 --transformer-dim-ffn 256
    --transformer-heads 4 --transformer-ffn-activation relu --transformer-dropout 0.1
    --optimizer-params 0.9 0.98 1e-9 --learn-rate 0.002 --lr-warmup 400 --lr-decay-inv-sqrt 1000
""")


class OpenNmt:
    def laps(self, folder: Path, subwords: int, times: list[float]) -> Laps:
        python: Command = [ROOT / "scripts/python", "--opennmt", "-m"]
        began = time.time()
        call([*python, "peers.opennmt_subwords", "split", str(subwords)], folder)
        corpus = {"path_src": "train.source.split", "path_tgt": "train.target.split"}
        (folder / "data.yaml").write_text(json.dumps({"data": {"train": corpus}}))
        settings = """
            --config data.yaml --src_vocab vocabulary --share_vocab --share_embeddings
            --share_decoder_embeddings --encoder_type brnn --layers 1 --word_vec_size 256
            --hidden_size 256 --global_attention general --dropout 0.2 --label_smoothing 0.1
            --optim adam --learning_rate 0.003 --start_decay_steps 1500 --decay_steps 400
            --learning_rate_decay 0.7 --batch_size 32 --bucket_size 32768 --num_workers 0
            --save_model model --save_checkpoint_steps 100 --seed 1
        """
        training = [*python, "onmt.bin.train", *settings.split()]
        spent = time.time() - began
        for seconds, model in checkpoints(training, folder, "model_step_*.pt", times, spent):
            search = f"""
                --model {model.name} --src valid.source.split --output output.split
                --beam_size 5 --length_penalty avg --batch_size 64 --max_length_ratio 2
            """
            call([*python, "onmt.bin.translate", *search.split()], folder)
            call([*python, "peers.opennmt_subwords", "join"], folder)
            yield seconds, read_lines(folder / "output")
