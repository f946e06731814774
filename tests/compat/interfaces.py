"""Describes the public interfaces as they are now, and compares that with their record.

An interface is a set of lines, each a promise. So a line that has gone is a break.
"""

from pathlib import Path

import c_headers
import command_line
import http_service
import python_package
from program import PROGRAM

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LIBRARY = PROGRAM.with_name("libregard.so")
C_HEADER = ROOT / "include" / "regard" / "regard_c.h"
MODELS = HERE / "format-1"


def cpp():
    for header in set(C_HEADER.parent.glob("*.h")) - {C_HEADER}:
        yield from c_headers.declared_in(header)


INTERFACES = {
    "c": lambda: c_headers.declared_in(C_HEADER),
    "cpp": cpp,
    "symbols": lambda: c_headers.exported_by(LIBRARY),
    "python": lambda: python_package.described(ROOT / "python" / "regard"),
    "command-line": command_line.described,
    "http": lambda: http_service.described(MODELS / "reference.regard", MODELS / "soft.regard"),
}


def record_of(name):
    return HERE / "record" / f"{name}.txt"


def recorded(name):
    return set(record_of(name).read_text("utf-8").splitlines())


def differences(before, now):
    """In words, or "" if there are none."""
    text = ""
    if gone := sorted(before - now):
        text += "BREAK: these were removed or changed, which only a new major version may do.\n"
        text += "".join(f"- {line}\n" for line in gone)
    if new := sorted(now - before):
        text += "These are new.\n" if gone else "Only additions, which break nothing.\n"
        text += "".join(f"+ {line}\n" for line in new)
    return text
