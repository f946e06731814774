"""What counts as kept, and as a stutter. These share no code with the program's own checks."""

import re
from collections import Counter

PLACEHOLDER = re.compile(
    r"%(?:\d+\$)?[A-Za-z@]|\{\{[^{}]*\}\}|\{[^{}]*\}|#\d+|&\w+;|</?[A-Za-z][^<>]*>"
)
NUMBER = re.compile(r"\d+")


def keeps(pattern: re.Pattern[str], source: str, text: str) -> bool | None:
    """Whether the text has just what the source has, or None if that has none."""
    if pattern is NUMBER:
        source, text = PLACEHOLDER.sub(" ", source), PLACEHOLDER.sub(" ", text)
    wanted = Counter(pattern.findall(source))
    return wanted == Counter(pattern.findall(text)) if wanted else None


def stutters(text: str) -> bool:
    """A word or a phrase twice in a row, or some letters three times."""
    phrase = r"\b([^\W\d]+(?: [^\W\d]+){0,5}) \1\b"
    return bool(re.search(phrase, text, re.IGNORECASE) or re.search(r"([^\W\d]{2,})\1\1", text))
