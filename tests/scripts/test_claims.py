"""The README's figures follow from the manual's tables."""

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


def test_the_ratios_in_training_name_the_processor_and_the_precisions():
    pytorch = figure("training-avx2", r"PyTorch \S+ fp32", 1)
    opennmt = figure("training-avx2", r"OpenNMT-py \S+ fp32", 1)
    ratios = re.search(
        r"AVX2 alone.* ([\d.]+) times as fast as [^.]*PyTorch"
        r".* ([\d.]+) times as fast as OpenNMT-py.* in int16, and theirs in fp32",
        README,
    )
    assert ratios.groups() == (f"{pytorch:.1f}", f"{opennmt:.1f}")


def test_the_time_and_error_of_aligning_are_from_one_row():
    table = (ROOT / "docs" / "alignment.md").read_text().replace("*", "")
    error, seconds = re.search(r"^\| Regard \| ([\d.]+) \| (\d+),", table, re.M).groups()
    assert f"pairs in {seconds} seconds, with [{error}% error]" in README
