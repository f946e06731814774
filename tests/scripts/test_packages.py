"""scripts/lib/packages.sh, with stand-ins for the apt of several releases."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# `apt-cache search` knows only what is in $KNOWN, and only after an update.
SCRIPT = r"""
set -euo pipefail
source scripts/lib/packages.sh
uses_apt() { true; }
is_present() { [[ $2 != boost/url.hpp && $2 != zlib.h ]]; }
install_missing "$GROUP"
"""
STAND_INS = {
    "sudo": 'exec "$@"',
    "apt-get": """case $* in
        *update*) touch "$STATE/updated" ;;
        *) echo "$@" >"$STATE/installed"; exit $STATUS ;;
      esac""",
    "apt-cache": """[ -e "$STATE/updated" ] || exit 0
      for pattern; do :; done
      printf '%s\\n' $KNOWN | grep -E "$pattern" | sed 's/$/ - A library/'""",
}


def install(folder, known, group="build", status=0):
    for name, text in STAND_INS.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    variables = {"STATE": str(folder), "KNOWN": known, "GROUP": group, "STATUS": str(status)}
    done = subprocess.run(
        [shutil.which("bash"), "-c", SCRIPT],
        cwd=ROOT,
        env=os.environ | variables | {"PATH": f"{folder}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    return done, set(re.findall(r"\S+-dev\b", (folder / "installed").read_text()))


@pytest.mark.parametrize(
    ("known", "wanted"),
    [
        ("libboost-url1.81-dev libboost-url1.81.0", "libboost-url1.81-dev"),
        ("libboost-url1.83-dev libboost-url-dev libboost-url1.88-dev", "libboost-url-dev"),
        ("libboost-url1.100-dev libboost-url1.99-dev", "libboost-url1.100-dev"),
    ],
)
def test_apt_is_asked_for_a_name_that_differs(tmp_path, known, wanted):
    done, installed = install(tmp_path, known)
    assert done.returncode == 0, done.stderr
    assert installed == {"zlib1g-dev", wanted}


def test_the_advice_after_a_failure_has_a_name_and_no_pattern(tmp_path):
    done, _ = install(tmp_path, known="", status=100)
    assert done.returncode == 1
    assert "apt-get install zlib1g-dev libboost-url-dev\n" in done.stderr


def test_the_demo_needs_no_boost(tmp_path):
    _, installed = install(tmp_path, "libboost-url-dev", group="core")
    assert installed == {"zlib1g-dev"}
