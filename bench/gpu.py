"""Training speed on a GPU: the reference workload in Regard, and in PyTorch if it is installed."""

import argparse
import sys
import tempfile
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

from common import report
from common.rounds import ratios
from common.runs import Runner
from common.workbench import REFERENCE, multi30k_files

EPOCH = 454  # updates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="Multi30k's tok folder")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--rounds", type=int, default=3)
    flags = parser.parse_args()

    text = multi30k_files(flags.data, "train")
    peers = {}
    if find_spec("torch"):
        from peers import pytorch_gpu

        peers = pytorch_gpu.contenders(text, EPOCH)

    speeds = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="regard-bench-") as scratch:
        runner = Runner(flags.build / "bin/regard", text, Path(scratch), 1, EPOCH, EPOCH)
        for seed in range(1, flags.rounds + 1):
            for precision in ("bf16", "fp32"):
                run, _ = runner.regard(f"{REFERENCE} --device cuda --precision {precision}", seed)
                speeds[f"Regard, {precision}"].append(run.target_tokens_per_second)
            for name, peer in peers.items():
                speeds[name].append(peer.target_tokens_per_second())
                print(f"{name}: last loss {peer.last_loss:.2f}", file=sys.stderr)

    ours = speeds["Regard, bf16"]
    rows = [
        {
            "Training": name,
            "Target tokens a second": report.median_and_range(theirs, ",.0f"),
            "Regard in bf16 is faster by": report.median_and_range(ratios(ours, theirs), ".2f"),
        }
        for name, theirs in speeds.items()
    ]
    print(report.table(rows))


if __name__ == "__main__":
    main()
