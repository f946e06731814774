#!/usr/bin/env python3
"""Measures where tags land in a translation, and what a document costs beside its lines.

It needs a model of the Hansards from English to French; docs/documents.md says how one is trained.
"""

import argparse
import html
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import data_sets
from probes.program import Program, as_file, read_lines

Links = set[tuple[int, int]]


@dataclass(frozen=True)
class Case:
    """A span of a source's words, and the reference's words by the gold links."""

    source: list[str]
    reference: list[str]
    span: range
    needed: set[int]  # surely linked to the span
    barred: set[int]  # surely linked to another word, and not possibly to the span
    foreign: set[int]  # linked in any way, but not to the span, and not among the needed

    def page(self) -> str:
        words = [html.escape(word, quote=False) for word in self.source]
        words[self.span[0]] = "<b>" + words[self.span[0]]
        words[self.span[-1]] += "</b>"
        return f"<p>{' '.join(words)}</p>"


def read_links(line: str, marks: str) -> Links:
    return {(int(s) - 1, int(t) - 1) for s, t in re.findall(rf"(\d+)[{marks}](\d+)", line)}


def cases_of(source: list[str], reference: list[str], gold: str) -> Iterator[Case]:
    """The spans of one to four words that begin and end with a sure link, and can be enclosed."""
    sure, possible = read_links(gold, "-"), read_links(gold, "-p")
    ends = {s for s, _ in sure if source[s].isalnum()}
    for first in ends:
        for span in (range(first, last + 1) for last in ends if 0 <= last - first < 4):
            needed = {t for s, t in sure if s in span}
            barred = {t for _, t in sure} - {t for s, t in possible if s in span}
            if len(span) < len(source) - 1 and not barred & set(range(min(needed), max(needed))):
                foreign = {t for _, t in possible} - {t for s, t in possible if s in span}
                foreign -= set(range(min(needed), max(needed)))
                yield Case(source, reference, span, needed, barred, foreign)


def draw_cases(split: str, each: int) -> list[Case]:
    gold = data_sets.data_folder() / "hansards-en-fr/gold"
    sides = (read_lines(gold / f"{split}.{ending}") for ending in ("en", "fr", "talp"))
    draw, cases = random.Random(1), []
    for source, reference, links in zip(*sides, strict=True):
        found = list(cases_of(source.split(), reference.split(), links))
        cases += draw.sample(found, min(each, len(found)))
    return cases


def judge(case: Case, page: str, is_strict: bool) -> bool | None:
    """Goes by the reference's words that the output has too. None if it has no needed one."""
    parts = re.fullmatch(r"<p>([^<]*)<b>([^<]*)</b>([^<]*)</p>", page)
    if parts is None:
        raise SystemExit(f"A tag is lost or unbalanced: {page}")
    before, inside, after = (html.unescape(part) for part in parts.groups())
    text = before + inside + after
    found = list(re.finditer(r"\S+", text))
    words = [word.group().lower() for word in found]
    reference = [word.lower() for word in case.reference]
    places = dict(enumerate(found))
    if words != reference:
        singles = (
            t for t, word in enumerate(reference) if reference.count(word) == words.count(word) == 1
        )
        places = {t: found[words.index(reference[t])] for t in singles}
    start, end = len(before), len(before + inside)
    enclosed = {t for t, word in places.items() if word.start() < end and start < word.end()}
    needed = case.needed & places.keys()
    wrong = case.barred | case.foreign if is_strict else case.barred
    return needed <= enclosed and not enclosed & wrong if needed else None


def print_tags(model: Program, cases: list[Case]) -> None:
    pages = [case.page() for case in cases]
    with tempfile.NamedTemporaryFile(suffix=".tsv") as memory:
        pairs = {" ".join(case.source): " ".join(case.reference) for case in cases}
        Path(memory.name).write_bytes(as_file(["\t".join(pair) for pair in pairs.items()]))
        for name, flags in (("the reference", ["--memory", memory.name]), ("the model's own", [])):
            outputs = model.texts(pages, "--document-format", "html", *flags)
            for is_strict in (False, True):
                judged = [judge(*both, is_strict) for both in zip(cases, outputs, strict=True)]
                right, count = judged.count(True), len(judged) - judged.count(None)
                label = f"Tags around the right words of {name}{', strictly' * is_strict}"
                print(f"| {label} | {100 * right / count:.1f}% of {count} |")


def print_times(model: Program, repeats: int) -> None:
    lines = [
        line
        for line in read_lines(data_sets.data_folder() / "hansards-en-fr/dev.en")
        if line.endswith(" .")
    ]
    lines = [line for line in lines if line.count(" .") == 1 and len(line.split()) > 3][:1500]

    def tagged(line: str) -> str:
        first, second, third, rest = html.escape(line, quote=False).split(maxsplit=3)
        return f'<p>{first} <a href="/">{second} {third}</a> {rest}</p>'

    def seconds(given: list[str], *flags: str) -> float:
        began = time.perf_counter()
        model.texts(given, "--threads", "1", *flags)
        return time.perf_counter() - began

    page, as_html = [tagged(line) for line in lines], ("--document-format", "html")
    tenth = page[::10]
    rounds = [
        (
            seconds([]),
            seconds(lines),
            seconds(page, *as_html),
            seconds(tenth, *as_html),
            seconds(tenth * 10, *as_html),
        )
        for _ in range(repeats)
    ]
    for name, ratios in (
        (
            "Time of a page with a link in each sentence, to that of its lines",
            [r[2] / r[1] for r in rounds],
        ),
        (
            "Time of ten times the page, less the start",
            [(r[4] - r[0]) / (r[3] - r[0]) for r in rounds],
        ),
    ):
        print(
            f"| {name} | {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--split", choices=["trial", "test"], default="test", help="tune on trial")
    parser.add_argument("--repeats", type=int, default=5, help="of the timings; 0 leaves them out")
    arguments = parser.parse_args()
    model = Program(arguments.model)
    print("| Measure | Result |\n|---|---:|")
    print_tags(model, draw_cases(arguments.split, 3 if arguments.split == "test" else 100))
    if arguments.repeats > 0:
        print_times(model, arguments.repeats)


if __name__ == "__main__":
    main()
