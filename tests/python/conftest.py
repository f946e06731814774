"""These test the installed package, against the `regard` command that came with it."""

import os
import sys

import pytest

import regard

# The command line's tests lend their tasks, and their way to run REGARD_BUILD/bin/regard.
os.environ["REGARD_BUILD"] = sys.prefix

from program import TINY  # noqa: E402
from tasks import THOROUGH, TRAIN, inflections  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::regard.RegardWarning")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """The working folder is empty, and temporary files go to its tmp/."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def file_of(tmp_path_factory):
    def trained(pairs, **settings):
        path = tmp_path_factory.mktemp("model") / "m.regard"
        regard.train(pairs, model=path, hold_out=0, **TINY | THOROUGH | settings)
        return path

    return trained


@pytest.fixture(scope="session")
def file(file_of):
    return file_of(TRAIN, tokens="word", source_language="en", target_language="de")


@pytest.fixture(scope="session")
def reverse_file(file_of):
    return file_of([(target, source) for source, target in TRAIN], tokens="word")


@pytest.fixture(scope="session")
def tagged_file(file_of):
    return file_of(inflections(300, seed=1), tokens="char", max_steps=400)


@pytest.fixture(scope="session")
def model(file):
    return regard.load(file, threads=1, precision="fp32")
