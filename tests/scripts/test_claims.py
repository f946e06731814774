"""The README's figures follow from the tables of docs/performance.md."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = " ".join((ROOT / "README.md").read_text().replace("*", "").split())
TABLES = (ROOT / "docs" / "performance.md").read_text()


def figure(part, row, column):
    """From the first row of the part's table whose heading matches."""
    table = TABLES.split(f"bench:{part} -->")[1]
    cells = re.search(rf"^\| {row} \|(.*)", table, re.M)[1].split("|")
    return float(cells[column].split()[0].replace(",", ""))


def test_the_ratio_in_decoding_has_no_shortlist_on_either_side():
    peer = figure("decoding", r"PyTorch \S+ int8, batches of \d+", 0)
    ratio = figure("decoding", "Regard, int8", 0) / peer
    assert re.findall(r"([\d.]+) times PyTorch in int8", README) == [f"{ratio:.1f}"]


def test_the_ratio_in_training_is_given_for_both_kinds_of_processor():
    with_bf16 = figure("training", r"PyTorch \S+ bf16", 1)
    with_avx2 = figure("training-avx2", r"PyTorch \S+ fp32", 1)
    assert re.search(rf"{with_bf16:.1f} times .* bf16.* {with_avx2:.1f} times .* AVX2", README)
