"""The generated sections of a Markdown page, each between two marker comments."""

import re
import sys
from pathlib import Path


def markers(part: str) -> tuple[str, str]:
    return f"<!-- bench:{part} -->", f"<!-- /bench:{part} -->"


def find_section(text: str, part: str) -> re.Match[str] | None:
    opening, closing = markers(part)
    return re.search(f"(?<={opening}).*?(?={closing})", text, re.DOTALL)


def holding(pages: list[Path], part: str) -> Path:
    """The first that has a place for the part's table."""
    for page in pages:
        if page.is_file() and find_section(page.read_text("utf-8"), part):
            return page
    sys.exit(f"{pages[0]} has no place for this table; add {' and '.join(markers(part))}")


def write_section(page: Path, part: str, markdown: str) -> None:
    old = find_section(page.read_text("utf-8"), part)
    if not old:
        sys.exit(f"{page} has lost its place for this table")
    before, after = old.string[: old.start()], old.string[old.end() :]
    # Without the blank line, the closing marker would be read as a row of the table.
    page.write_text(f"{before}\n{markdown}\n\n{after}", "utf-8")
