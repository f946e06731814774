"""The public interfaces are those of the record, and a break is told from an addition."""

import shutil
from pathlib import Path

import c_headers
import http_service
import pytest
import python_package
from interfaces import INTERFACES, LIBRARY, ROOT, differences, recorded

BREAK, ADDITION = "BREAK", "Only additions"


@pytest.mark.parametrize("name", INTERFACES)
def test_an_interface_is_as_recorded(name):
    if name == "symbols" and not LIBRARY.exists():
        pytest.skip("this build has no libregard.so")
    if changes := differences(recorded(name), set(INTERFACES[name]())):
        advice = "If this is meant, run tests/compat/rewrite-record and commit what it writes."
        pytest.fail(f"The {name} interface differs from its record.\n{changes}{advice}", False)


def verdict(describe, file, old, new):
    """How it is judged that `old` becomes `new` in a file."""
    before, text = set(describe()), file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), "utf-8")
    return differences(before, set(describe())).split(":")[0].split(",")[0]


@pytest.mark.parametrize(
    ("header", "old", "new", "expected"),
    [
        ("results.h", "int target = 0;", "int target = 0; int weight = 0;", BREAK),
        ("results.h", "int target = 0;", "long target = 0;", BREAK),
        ("results.h", "  none,", "  some, none,", BREAK),
        ("results.h", "  window,", "  window, grid,", ADDITION),
        ("results.h", "// Between a word", "// From a word", ""),
        ("commands.h", "void (*run)(", "void (*stop)(); void (*run)(", BREAK),
        ("listener.h", "\n};\n\n}", "\n virtual void done() {}\n};\n\n}", BREAK),
        ("model.h", "info() const;", "info();", BREAK),
        ("model.h", " private:", "bool is_ensemble() const { return false; }\n private:", ADDITION),
        ("model.h", " private:", " private:\n void check() const;", ""),
        ("model.h", " private:", " private:\n int count_;", BREAK),
        ("regard_c.h", "size_t rank", "int rank", BREAK),
        ("regard_c.h", "version(void);", "version(void); int regard_cores(void);", ADDITION),
    ],
)
def test_a_change_to_a_header_is_judged(header, old, new, expected):
    copy = Path(shutil.copy(ROOT / "include" / "regard" / header, "."))
    assert verdict(lambda: c_headers.declared_in(copy), copy, old, new) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("overwrite: bool = False", "overwrite: bool = False, sync: bool = True", ADDITION),
        ("overwrite: bool = False", "overwrite: bool = False, sync: bool", BREAK),
        ("overwrite: bool = False", "overwrite: bool = True", BREAK),
        ("def save(self, path", "def save(self, file", BREAK),
        ("    reads_tags: bool\n", "", BREAK),
        ("def _tagged(", "def _with_tags(", ""),
    ],
)
def test_a_change_to_the_python_package_is_judged(old, new, expected):
    copy = Path(shutil.copytree(ROOT / "python" / "regard", "regard"))
    assert verdict(lambda: python_package.described(copy), copy / "_model.py", old, new) == expected


@pytest.mark.parametrize(("part", "expected"), [("requestBody", BREAK), ("responses", ADDITION)])
def test_a_field_that_becomes_required_is_judged(part, expected):
    before, now = (
        set(http_service.flattened({"required": names}, [part])) for names in (["q"], ["q", "tags"])
    )
    assert differences(before, now).startswith(expected)
