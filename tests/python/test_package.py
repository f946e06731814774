"""What the wheel holds, and the examples that show it."""

import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from program import TIMEOUT, run
from server import serving

import regard

ROOT = Path(__file__).parents[2]
PACKAGE = Path(regard.__file__).parent


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)


def test_the_wheel_is_small():
    (wheel,) = ROOT.glob("build/dist/*.whl")
    assert wheel.stat().st_size < 40e6


def test_everything_has_one_version():
    version = re.search(r"project\(Regard VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert regard.__version__ == importlib.metadata.version("regard") == version
    assert run("--version").stdout == f"regard {version}\n"
    assert python("-m", "regard", "--version").stdout == f"regard {version}\n"


def test_the_command_keeps_its_exit_status():
    assert "did you mean 'train'" in run("trian", status=2).stderr


def test_the_command_serves(file):
    with serving(file) as server:
        assert server.post(q="one two")["translatedText"] == "eins zwei"


def test_translating_imports_no_numpy(file):
    script = "import sys, regard; regard.load(sys.argv[1]).translate('one'); print(*sys.modules)"
    modules = python("-c", script, file).stdout.split()
    assert "regard._native" in modules and "numpy" not in modules


@pytest.mark.skipif(sys.platform != "linux", reason="it asks Linux's loader")
def test_text_needs_only_the_libraries_that_every_linux_has():
    files = [regard._native.__file__, PACKAGE / "bin" / "regard"]
    listing = subprocess.run(["ldd", *files], capture_output=True, text=True, check=True).stdout
    found = dict(re.findall(r"(\S+?)(?:-[0-9a-f]{8})?\.so\S* => (\S+)", listing))
    outside = {name for name, path in found.items() if not path.startswith(str(PACKAGE.parent))}
    assert "libdnnl" in found
    assert outside <= {"libc", "libm", "libdl", "libpthread", "libgcc_s", "libstdc++", "libz"}


@pytest.mark.skipif(sys.platform != "linux", reason="auditwheel lists what it bundles")
def test_each_bundled_library_has_its_licence():
    distribution = importlib.metadata.distribution("regard")
    components = json.loads(distribution.read_text("sboms/auditwheel.cdx.json"))["components"]
    packages = {component["name"] for component in components} - {"regard"}
    assert packages
    for package in [*packages, "nanobind"]:
        assert "copyright" in distribution.read_text(f"licenses/bundled/{package}.txt").lower()


def test_a_users_code_is_type_checked():
    Path("use.py").write_text(
        "import regard\n"
        "model = regard.train([('a', 'b')], progress=lambda now: now.loss, epochs=1)\n"
        "text: str = model.translate(['a'], beam_size=2)[0].text\n"
        "bleu: float = regard.evaluate([model.translate('a')], ['b'])['bleu'].score\n"
        "wrong: int = model.translate('a').text\n"
    )
    complaints = python("-m", "mypy", "--strict", "--no-error-summary", "use.py").stdout
    assert re.fullmatch(r'use\.py:5: .* has type "str", .*\n', complaints)


def test_the_readmes_python_runs(file):
    shutil.copy(file, "my.regard")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    done = python("-c", "".join(blocks))
    assert re.fullmatch(r".* \(\d+, \d+\)\n", done.stdout), done.stderr


def test_the_notebook_runs_and_draws():
    notebook = nbformat.read(ROOT / "examples" / "inflection.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=TIMEOUT, startup_timeout=TIMEOUT).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/svg+xml" in output.get("data", {}) for output in outputs)
    accuracy = re.search(r"accuracy: (\d+)", "".join(output.get("text", "") for output in outputs))
    assert int(accuracy[1]) >= 80
