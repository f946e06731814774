"""Runs the commands of README.md and docs/tutorials as written, on made-up files, for less time."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from pictures import draw_pictures, needs_pictures, write_encoder
from program import PROGRAM, TIMEOUT, command, running, write
from server import Server
from tasks import inflections, pronunciations, sentences, sources, targets

ROOT = Path(__file__).resolve().parents[3]
DOCS = ROOT / "docs"
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
# A flag's last use wins.
IN_LESS_TIME = f"""#!/bin/sh
[ "$1" != train ] || set -- "$@" --max-time 0.5s
exec {shlex.join(command())} "$@"
"""


def readme_files():
    write("pairs.tsv", sentences(150, 1))
    write("new.txt", sources(sentences(3, 2)))


def translation_files():
    write("fra.txt", [(*pair, "CC BY") for pair in sentences(150, 1)])
    units = "".join(
        f'<tu><tuv xml:lang="en"><seg>{en}</seg></tuv><tuv xml:lang="fr"><seg>{fr}</seg></tuv></tu>'
        for en, fr in sentences(9, 2)
    )
    write("mine.tmx", [f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>'])


def localising_files():
    rows = sentences(150, 1) + [(source, "") for source in sources(sentences(3, 2))]
    entries = [f'msgid "{source}"\nmsgstr "{target}"\n' for source, target in rows]
    write("fur.po", ['msgid ""\nmsgstr "Language: fur\\n"\n', *entries])
    Path("others").mkdir()
    write("others/fur.po", entries[:9])
    write("terms.tsv", [("bookmark", "segnelibri")])


def small_language_files():
    write("pairs.tsv", sentences(150, 1))
    write("dev.tsv", sentences(9, 2))
    write("words.tsv", [(s.split()[0], t.split()[0]) for s, t in sentences(9, 3)])
    write("stories.txt", targets(sentences(30, 4)))
    write("cora.tsv", [(s, t.replace("c", "k")) for s, t in sentences(50, 5)])


def pronunciation_files():
    for seed, split in enumerate(["train", "dev", "test"]):
        write(f"fre_{split}.tsv", pronunciations(40, seed))


def inflection_files():
    for seed, name in enumerate(["german-train-high", "german-dev"]):
        write(name, inflections(40, seed))


def caption_files():
    rows = draw_pictures("photos", 6, 1)
    write("captions.csv", ["image,caption", *(",".join(row) for row in rows)])
    write("answers.csv", ["image,caption", *(",".join(row) for row in draw_pictures("new", 2, 2))])
    # As if it had been fetched before.
    cached = Path("cache/regard/encoders/timm/resnet50.a1_in1k.safetensors")
    cached.parent.mkdir(parents=True)
    write_encoder(cached)


# Each page, the files that it speaks of, and something that it must print.
PAGES = [
    pytest.param("README.md", readme_files, "\n"),
    pytest.param("docs/tutorials/translation.md", translation_files, "TER = "),
    pytest.param("docs/tutorials/localising.md", localising_files, "3\n"),
    pytest.param("docs/tutorials/small-language.md", small_language_files, "chrF"),
    pytest.param("docs/tutorials/pronunciation.md", pronunciation_files, "phone-error = "),
    pytest.param("docs/tutorials/inflection.md", inflection_files, "edit-distance = "),
    pytest.param("docs/tutorials/captions.md", caption_files, "CIDEr-D = ", marks=needs_pictures),
]


def is_run_by_ci(line):
    """A script of ours that .ci/run calls; or pip's build, which one of them makes."""
    script = "scripts/test-python" if line.startswith("pip install ") else line.split()[0]
    calls = re.sub(r"#.*", "", (ROOT / ".ci" / "run").read_text()).split()
    return script.startswith("scripts/") and script in calls


def commands_of(page, may_hold_python=False):
    """Every block is run, unless it is marked as text. tests/python runs the README's Python."""
    commands = []
    for language, block in BLOCK.findall(page):
        if language == "text":
            assert not re.search(r"^\W*regard ", block, re.M), f"no test runs this text:\n{block}"
        elif language != "python" or not may_hold_python:
            assert language in ("sh", ""), f"no test runs this block of {language}:\n{block}"
            commands += filter(None, map(str.strip, block.replace("\\\n", "").splitlines()))
    return [line for line in commands if not is_run_by_ci(line)]


def follow(commands):
    """Gives what they print. Any server is started last, and stopped once it answers."""
    stand_in = Path("build/bin/regard").resolve()
    stand_in.parent.mkdir(parents=True)
    stand_in.write_text(IN_LESS_TIME)
    stand_in.chmod(0o755)
    servers = [line for line in commands if re.match(r"\S*regard serve ", line)]
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "\n".join(c for c in commands if c not in servers)],
        env=os.environ | {"PATH": f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, done.stderr
    for line in servers:
        with running(*shlex.split(line, comments=True)[1:], host="127.0.0.1", port=0) as process:
            assert Server(process).get("/health") == {"status": "ok"}
    return done.stdout


@pytest.mark.parametrize(("name", "make_files", "result"), PAGES)
def test_a_page_can_be_followed(name, make_files, result):
    make_files()
    page = (ROOT / name).read_text("utf-8")
    assert result in follow(commands_of(page, may_hold_python=name == "README.md"))


def test_every_tutorial_is_followed():
    followed = {ROOT / page.values[0] for page in PAGES}
    assert set((DOCS / "tutorials").rglob("*.md")) <= followed, "give it a line in PAGES"


@pytest.mark.parametrize(
    "block",
    [
        "```console\n$ regard --version\n```",
        "```text\nregard --version\n```",
        "```python\nimport regard\n```",
        "```sh\nscripts/unheard-of\n```",
        "```sh\nregard translate --model none.regard | cat\nregard --version\n```",
        "```sh\nregard serve --model none.regard\n```",
    ],
)
def test_a_block_that_is_not_run_or_fails_is_noticed(block):
    with pytest.raises(AssertionError):
        follow(commands_of(block))


def test_our_flags_in_the_table_of_other_toolkits_exist():
    rows = (DOCS / "other-toolkits.md").read_text().splitlines()
    ours = " ".join(row.split("|")[1] for row in rows if row.startswith("|"))
    known = "".join(
        subprocess.check_output([PROGRAM, name, "--help-all"], text=True).replace("[no-]", "")
        for name in ["train", "translate"]
    )
    flags = set(re.findall(r"--[a-z][a-z-]*", ours))
    assert len(flags) > 30
    assert flags <= set(re.findall(r"--[a-z-]+", known))
