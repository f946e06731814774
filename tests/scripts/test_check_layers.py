"""scripts/check-layers, on a small tree that keeps every rule and then breaks each."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check-layers"
LAYERS = """\
regard_layer(base    USES fmt::fmt HIDES ZLIB::ZLIB)  # not ICU::uc
regard_layer(backend USES regard_base)
regard_layer(vision  USES regard_base
                     HIDES ICU::uc)
regard_layer(engine  USES regard_vision HIDES regard_backend)
regard_layer(api     HIDES regard_engine)
"""
INCLUDES = {
    "include/regard/error.h": ["<stdexcept>"],
    "include/regard/model.h": ['"regard/error.h"'],
    "src/base/fail.h": ["<fmt/core.h>", '"regard/error.h"'],
    "src/base/gzip.h": ["<zlib.h>"],
    "src/base/gzip.cpp": ['"base/gzip.h"', "<stdint.h>"],
    "src/backend/cpu/cpu.h": ['"base/fail.h"'],
    "src/backend/cpu/simd.h": ["<hwy/highway.h>"],
    "src/backend/cpu/cpu.cpp": ['"backend/cpu/cpu.h"', '"backend/cpu/simd.h"'],
    "src/backend/plain.cpp": [],
    "src/vision/grid.h": [],
    "src/vision/module/module.h": ['"vision/grid.h"'],
    "src/vision/module/module.cpp": ['"vision/module/module.h"', "<vips/vips8>"],
    "src/engine/model.h": ['"vision/grid.h"', '"regard/model.h"'],
    "src/engine/model.cpp": ['"engine/model.h"', '"backend/cpu/cpu.h"'],
    "src/api/train.cpp": ['"engine/model.h"', '"base/fail.h"'],
    "apps/cli/help.h": [],
    "apps/cli/main.cpp": ['"help.h"', '"regard/model.h"', "<CLI/App.hpp>", "<fmt/core.h>"],
    "python/native/module.cpp": ['"regard/model.h"', "<nanobind/nanobind.h>"],
}


def check(root, includes, layers=LAYERS):
    (root / "CMakeLists.txt").write_text(layers)
    for name, headers in includes.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(f"#include {header}\n" for header in headers))
    return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


def test_a_tree_that_keeps_the_rules_passes(tmp_path):
    done = check(tmp_path, INCLUDES)
    assert (done.returncode, done.stdout) == (0, "18 files keep to 5 layers\n"), done.stderr


@pytest.mark.parametrize(
    ("file", "header", "cause"),
    [
        ("src/base/gzip.cpp", '"vision/grid.h"', "base is not given regard_vision"),
        ("src/base/gzip.cpp", "<vision/grid.h>", "base is not given regard_vision"),
        ("src/base/gzip.cpp", '"../vision/grid.h"', "base is not given regard_vision"),
        ("src/base/gzip.cpp", '"../../apps/cli/help.h"', "in no layer"),
        ("src/base/gzip.cpp", '"regard/model.h"', "base is not given regard_engine"),
        ("src/vision/grid.h", '"backend/cpu/cpu.h"', "vision is not given regard_backend"),
        ("src/api/train.cpp", '"backend/cpu/cpu.h"', "api is not given regard_backend"),
        ("src/engine/model.h", '"backend/cpu/cpu.h"', "engine HIDES regard_backend"),
        ("src/engine/model.cpp", '"vision/module/module.h"', "part of a module"),
        ("apps/cli/main.cpp", '"base/fail.h"', "only include/regard"),
        ("python/native/module.cpp", '"engine/model.h"', "only include/regard"),
        ("include/regard/model.h", '"base/fail.h"', "only public ones"),
        ("include/regard/error.h", '"regard/model.h"', "every layer may use"),
        ("include/regard/error.h", "<fmt/core.h>", "its place is apps"),
        ("apps/cli/main.cpp", "<zlib.h>", "only layers"),
        ("src/base/gzip.cpp", "<unicode/uchar.h>", "base is not given ICU::uc"),
        ("src/base/fail.h", "<zlib.h>", "base HIDES ZLIB::ZLIB"),
        ("src/backend/plain.cpp", "<omp.h>", "its place is src/backend/cpu"),
        ("src/backend/cpu/cpu.h", "<omp.h>", "src/engine/model.cpp includes this header"),
        ("src/vision/grid.h", "<curl/curl.h>", "its place is src/vision/module"),
        ("src/base/gzip.cpp", "<lzma.h>", "no known library"),
    ],
)
def test_a_wrong_include_is_named(tmp_path, file, header, cause):
    done = check(tmp_path, INCLUDES | {file: [*INCLUDES[file], header]})
    assert done.returncode == 1
    (fault,) = done.stderr.splitlines()
    assert fault.startswith(f"{file}:{len(INCLUDES[file]) + 1}: includes {header[1:-1]}, but ")
    assert cause in fault


def test_the_layers_are_cmakes(tmp_path):
    done = check(tmp_path, INCLUDES, LAYERS.replace(" HIDES regard_backend", ""))
    assert "engine is not given regard_backend" in done.stderr


def test_a_layer_cannot_be_given_a_higher_one(tmp_path):
    done = check(tmp_path, INCLUDES, LAYERS.replace("ZLIB::ZLIB", "ZLIB::ZLIB regard_api"))
    assert "base names regard_api, which is no lower layer" in done.stderr


def test_a_folder_must_be_a_layer(tmp_path):
    done = check(tmp_path, INCLUDES | {"src/extra/extra.cpp": []})
    assert "src/extra/extra.cpp: CMakeLists.txt has no regard_layer" in done.stderr


def test_the_picture_must_show_every_layer_above_those_that_it_uses(tmp_path):
    def drawn(*names):
        rows = (f'<text y="{y}"><tspan class="layer">{name}' for y, name in enumerate(names))
        (tmp_path / "docs").mkdir(exist_ok=True)
        (tmp_path / "docs/layers.svg").write_text("".join(rows))
        return check(tmp_path, INCLUDES).stderr

    assert drawn("api", "engine", "vision", "backend", "base") == ""
    assert "engine uses vision" in drawn("api", "vision", "engine", "backend", "base")
    assert "backend is in only one" in drawn("api", "engine", "vision", "base")
