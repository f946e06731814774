import contextlib
import functools
import os
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("program")

from not_on_windows import why_not_on_windows  # noqa: E402
from program import IS_FOR_WINDOWS, train, write  # noqa: E402
from tasks import THOROUGH, TRAIN, UNSEEN  # noqa: E402


def pytest_runtest_setup(item):
    if IS_FOR_WINDOWS and (reason := why_not_on_windows(item)):
        pytest.skip(reason)


def pytest_runtest_teardown():
    """LLVM's OpenMP keeps a file for each process ID, which `disk_of` can leave empty. The next
    process with that ID would die of SIGBUS."""
    for folder in ["/dev/shm", "/tmp"]:
        for path in Path(folder).glob(f"__KMP_REGISTERED_LIB_*_{os.getuid()}"):
            with contextlib.suppress(FileNotFoundError):
                if path.stat().st_size == 0:
                    path.unlink()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ["HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"]:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def any_browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("Chromium and its driver are not installed")
    from browser import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(any_browser):
    """A page may make no request, and put nothing on the console."""
    yield any_browser
    assert any_browser.complaints() == []


@pytest.fixture(scope="session")
def pairs(tmp_path_factory):
    return write(tmp_path_factory.mktemp("data") / "train.tsv", TRAIN)


@pytest.fixture(scope="session")
def valid(tmp_path_factory):
    return write(tmp_path_factory.mktemp("data") / "valid.tsv", UNSEEN)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, pairs):
    """Gives a model of the numbers task, trained once for each set of flags."""

    @functools.cache
    def model_with(**flags):
        path = tmp_path_factory.mktemp("model") / "numbers.regard"
        train(pairs, path, **THOROUGH | flags)
        return path

    return model_with


@pytest.fixture(scope="session")
def model(trained):
    return trained(tokens="word")


@pytest.fixture(scope="session", params=["word", "char", "subword"])
def tokens(request):
    return request.param


@pytest.fixture(scope="session")
def each_model(trained, tokens):
    """Runs a test for every kind of token."""
    return trained(tokens=tokens)
