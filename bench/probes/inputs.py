"""Changes validation sentences in the ways that users' text differs from a corpus."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from random import Random

from probes.program import Pairs

Term = tuple[str, str]

GIVEN = """Jane Maria Olumide Priya Chen Fatima Lars Ingrid Mateo Aisha Dmitri Keiko Siobhan Kwame
    Leila Tomasz Nadia Rafael Hannah Yusuf Björn Zoë Carter Martha Peter Walter Sandra Marina"""
FAMILY = """Schneider Okonkwo Nakamura Kowalski Fernández O'Brien Lindqvist Patel Nguyen Dubois
    Papadopoulos McAllister Baker Johnson Müller-Lang Haddad Fisher Sanders Carpenter Manning"""
ADDRESSES = [
    "anna@example.org",
    "j.smith+news@mail.example.co.uk",
    "https://example.org/a/b?x=1&y=2#top",
    "www.example.com/shop",
    "example.net",
    "/usr/local/bin/run.sh",
    "C:\\Users\\anna\\notes.txt",
]
PLACEHOLDERS = [
    *("%s", "%1$s", "%d", "%.2f", "%(name)s", "%1", "{0}", "{name}", "{ $count }", "{{user}}"),
    *("${path}", "&brandName;", "#1", "[X12X]", "<br/>", '<img src="a.png"/>'),
]
EMOJI = ["😀", "🐕", "👍🏽", "👩\u200d👩\u200d👧", "🇩🇪", "❤\ufe0f", "🎉🎉"]


def anywhere(line: str, span: str, random: Random) -> str:
    words = line.split()
    words.insert(random.randint(0, len(words)), span)
    return " ".join(words)


def as_subject(line: str, name: str, random: Random) -> str:
    """In place of "A man", after it, or at the end."""
    way = random.choice([name, rf"\g<0> named {name}", rf"{name} and \g<0>", ""])
    changed = re.sub(r"^An? (?:young )?(?:man|woman|boy|girl)\b", way, line) if way else line
    return changed if changed != line else f"{line.rstrip('.')} with {name}."


def with_spans(
    sources: list[str], known: set[str], random: Random
) -> dict[str, list[tuple[str, str]]]:
    """Lines, each with the span that was put into it. No given name is among the `known` words."""
    given = [name for name in GIVEN.split() if name.lower() not in known]

    def name() -> str:
        first = random.choice(given)
        return random.choice([first, f"{first} {random.choice(FAMILY.split())}"])

    def number() -> str:
        digits = random.randint(1, 6)
        return str(random.randrange(10 ** (digits - 1), 10**digits))

    def numbered(line: str, span: str, random: Random) -> str:
        natural = f"{line.rstrip('.')} with the number {span}."
        return random.choice([natural, anywhere(line, span, random)])

    ways: dict[str, tuple[Callable[[], str], Callable[[str, str, Random], str]]] = {
        "Numbers": (number, numbered),
        "Addresses": (lambda: random.choice(ADDRESSES), anywhere),
        "Placeholders": (lambda: random.choice(PLACEHOLDERS), anywhere),
        "Emoji": (lambda: random.choice(EMOJI), anywhere),
        "Unseen names": (name, as_subject),
    }
    lines = [line for line in sources if not re.search(r"\d", line)]
    cases = {}
    for kind, (draw, put) in ways.items():
        spans = [draw() for _ in lines]
        cases[kind] = [
            (put(line, span, random), span) for line, span in zip(lines, spans, strict=True)
        ]
    return cases


def with_odd_characters(line: str) -> str:
    random = Random(line)
    line = re.sub(r'"([^"]*)"', r"“\1”", line).replace("'", "\u2019")
    line = re.sub(" ", lambda _: random.choice([" ", " ", "\u00a0", "\u2009", "  ", "\t"]), line)
    for mark in ("\u200b", "\u00ad", "\u200e", "\u2060"):
        place = random.randrange(1, len(line))
        line = line[:place] + mark + line[place:]
    return line


def count_word(word: str, line: str) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(word)}(?!\w)", line, re.IGNORECASE))


def linked_terms(pairs: Pairs, links: list[str], random: Random) -> dict[int, Term]:
    """By line: two words of five letters or more that occur once, and are linked only together."""
    terms = {}
    for line, (source, target, row) in enumerate(zip(*pairs, links, strict=True)):
        linked = [tuple(map(int, link.split("-"))) for link in row.split()]
        uses = Counter(end for link in linked for end in enumerate(link))
        found = [
            (source.split()[s].strip(".,"), target.split()[t].strip(".,"))
            for s, t in linked
            if uses[0, s] == uses[1, t] == 1
        ]
        good = [
            term
            for term in found
            if all(word.isalpha() and len(word) > 4 for word in term)
            and count_word(term[0], source) == count_word(term[1], target) == 1
        ]
        if good:
            terms[line] = random.choice(good)
    return terms


def without_clashes(terms: dict[int, Term], sources: list[str]) -> Iterator[list[int]]:
    """Groups of lines, in each of which no line has the source of another line's term."""
    words = {i: set(re.findall(r"[^\W\d]+", sources[i].lower())) for i in terms}
    left = list(terms)
    while left:
        group: list[int] = []
        for i in left:
            if all(
                terms[i][0].lower() not in words[j] and terms[j][0].lower() not in words[i]
                for j in group
            ):
                group.append(i)
        left = [i for i in left if i not in group]
        yield group
