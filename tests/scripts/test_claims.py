"""The README's figures follow from the tables of docs/performance.md."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = " ".join((ROOT / "README.md").read_text().replace("*", "").split())
TABLES = (ROOT / "docs" / "performance.md").read_text()


def figure(row, column):
    """From the first row whose heading matches."""
    cells = re.search(rf"^\| {row} \|(.*)", TABLES, re.M)[1].split("|")
    return float(cells[column].split()[0].replace(",", ""))


def test_the_ratio_in_decoding_has_no_shortlist_on_either_side():
    ratio = figure("Regard, int8", 0) / figure(r"PyTorch \S+ int8, batches of \d+", 0)
    assert re.findall(r"([\d.]+) times PyTorch in int8", README) == [f"{ratio:.1f}"]


def test_the_ratio_in_training_is_given_for_both_kinds_of_processor():
    with_bf16 = figure(r"PyTorch \S+ bf16", 1)
    with_avx2 = figure("Training the reference workload, fp32", 1)
    assert re.search(rf"{with_bf16:.1f} times .* bf16.* {with_avx2:.1f} times .* AVX2", README)
