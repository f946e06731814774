"""Trains the tiny Transformer in Marian, and logs its speed."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import peer_training
from peers.peer_training import CLIP, LABEL_SMOOTHING, LEARNING_RATE, TINY

# Marian counts target tokens, with EOS and without padding.
PROGRESS = re.compile(r"Up\. (\d+) .* Time ([\d.]+)s : ([\d.]+) words/s")


def main() -> None:
    flags = peer_training.make_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stem, side in zip("st", peer_training.read_sides(flags.train), strict=True):
            (folder / stem).write_text("".join(f"{' '.join(line)}\n" for line in side), "utf-8")
            tokens = ["</s>", "<unk>", *peer_training.vocabulary(side)]
            (folder / f"{stem}.txt").write_text("".join(f"{t}\n" for t in tokens), "utf-8")
        settings = f"""
            --type transformer --train-sets s t --vocabs s.txt t.txt --model model.npz
            --enc-depth {TINY.layers} --dec-depth {TINY.layers} --dim-emb {TINY.size}
            --transformer-dim-ffn {TINY.inner_size} --transformer-heads {TINY.heads}
            --transformer-ffn-activation relu --transformer-dropout {TINY.dropout}
            --transformer-preprocess n --transformer-postprocess da --transformer-postprocess-top n
            --tied-embeddings --label-smoothing {LABEL_SMOOTHING} --clip-norm {CLIP}
            --learn-rate {LEARNING_RATE} --mini-batch {flags.batch_size // flags.threads}
            --maxi-batch 1000 --maxi-batch-sort trg --max-length 250 --workspace 2000
            --cpu-threads {flags.threads} --sync-sgd --seed {flags.seed}
            --disp-freq {flags.log_every} --after {flags.max_steps}u
        """
        command = [sys.executable, "-m", "pymarian", "train", *settings.split()]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    seconds = 0.0
    with flags.log.open("a") as log:
        for step, taken, speed in PROGRESS.findall(done.stderr):
            seconds += float(taken)
            line = {"step": int(step), "seconds": seconds, "target_tokens_per_second": float(speed)}
            print(json.dumps(line | {"source_tokens_per_second": 0, "weights": 0}), file=log)


if __name__ == "__main__":
    main()
