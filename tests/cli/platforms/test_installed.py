"""What `cmake --install` leaves: the libraries with their examples, the manual, completions."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from program import BUILD, TIMEOUT, as_text, lines, run
from tasks import UNSEEN, sources

EXAMPLES = Path(__file__).resolve().parents[3] / "examples" / "embedding"
SOURCES = [*sources(UNSEEN), "one seven two"]

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="this is for Linux's linker")


def output(*words, stdin="", **environment):
    done = subprocess.run(
        words,
        input=stdin,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It has been moved since it was installed."""
    folder = tmp_path_factory.mktemp("installed")
    output("cmake", "--install", BUILD.resolve(), "--prefix", folder / "first")
    return (folder / "first").rename(folder / "second")


@pytest.fixture(scope="module")
def examples(prefix):
    folder = prefix.with_name("examples")
    output("cmake", "-S", EXAMPLES, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", folder)
    return folder


@pytest.fixture
def without_amx(monkeypatch):
    """The static library does not use it, and so rounds differently where the program does."""
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX512_CORE_BF16")


def printed(model, **flags):
    return run("translate", model=model, stdin=as_text(SOURCES), **flags).stdout


def test_the_cpp_example_prints_what_the_command_does(examples, each_model):
    expected = printed(each_model, n_best=3, attention_weights=True, format="jsonl")
    assert output(examples / "translate_cpp", each_model, stdin=as_text(SOURCES)) == expected


def test_the_c_example_prints_what_the_command_does(examples, each_model):
    expected = printed(each_model, n_best=3, format="moses")
    assert output(examples / "translate_c", each_model, *SOURCES) == expected


@on_linux
def test_the_static_library_decodes_with_no_other_part(examples, each_model, without_amx):
    run("quantize", model=each_model, output="int8.regard")
    for model in (each_model, "int8.regard"):
        assert output(examples / "embedded", model, *SOURCES) == printed(model)
    assert not re.search("regard|dnnl|pugi|csv|toml|boost", output("ldd", examples / "embedded"))


@pytest.mark.parametrize("package", ["regard", pytest.param("regard-decoder", marks=on_linux)])
def test_a_c_compiler_needs_only_pkg_config(prefix, model, package, without_amx):
    folder = next(prefix.rglob("regard.pc")).parent
    flags = output("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=str(folder)).split()
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    compiler = os.environ.get("CC", "cc")
    output(compiler, *strict, EXAMPLES / "translate.c", *flags, f"-Wl,-rpath,{folder.parent}")
    assert output("./a.out", model, *SOURCES) == printed(model, n_best=3, format="moses")


@on_linux
def test_only_the_public_interface_is_exported(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include/regard").iterdir())
    public = set(re.findall(r"\w+", re.sub(r"//.*|struct State;", "", headers))) - {"State"}
    shared = next(prefix.rglob("libregard.so"))
    assert re.search(r"SONAME +libregard\.so\.\d+\n", output("objdump", "-p", shared))

    def names(symbols):
        return {re.sub(r"[(\[].*|.* for ", "", symbol) for symbol in symbols}

    exported = names(
        re.findall(r"^\w+ \w (.*)", output("nm", "-CD", "--defined-only", shared), re.M)
    )
    # An archive lists its internal names too. They are hidden, and none is outside the namespace.
    table = output("readelf", "-sWC", shared.with_name("libregard_decoder.a"))
    defined = re.findall(r" GLOBAL +(\w+) +\d+ (.*)", table)
    assert {name for name in names(name for _, name in defined) if "regard" not in name} == set()

    for visible in (exported, names(name for shown, name in defined if shown == "DEFAULT")):
        assert {"regard_translate", "regard::Model::translate"} <= visible
        assert {name for name in visible if not name.startswith("regard")} == set()
        assert {name for name in visible if not set(name.split("::")) <= public} == set()


def test_the_installed_program_finds_its_modules(prefix):
    if not list(prefix.rglob("libregard_images.so")):
        pytest.skip("built without libvips")
    from pictures import draw_pictures, write_encoder

    draw_pictures("photos", 1, 1)
    encoder = write_encoder("encoder.safetensors")
    output(
        prefix / "bin/regard", "features", "--image-encoder", encoder, "--output", "grids", "photos"
    )
    assert len(list(Path("grids").iterdir())) == 1


@needs("groff")
def test_the_man_page_has_every_flag(prefix):
    page = prefix / "share/man/man1/regard.1"
    done = subprocess.run(
        ["groff", "-ww", "-k", "-man", "-Tutf8", "-P-cbou", page], capture_output=True, text=True
    )
    assert done.stderr == ""
    commands = re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.M)
    assert len(commands) > 10
    for command in commands:
        section = done.stdout.split(f"\nregard {command}\n")[1].split("\nregard ")[0]
        flags = re.findall(r"^  --(?:\[no-\])?([a-z-]+)", run(command, "--help-all").stdout, re.M)
        assert set(flags) == set(re.findall(r"^ {7}--(?:\[no-\])?([a-z-]+)", section, re.M))


def bash_offers(prefix, typed):
    script = """source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                _regard; printf '%s\\n' "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/regard"
    return lines(output("bash", "-c", script, "-", completion, *typed.split(" ")))


def fish_offers(prefix, typed):
    script = f"source {prefix}/share/fish/vendor_completions.d/regard.fish; complete -C '{typed}'"
    return [line.split("\t")[0] for line in lines(output("fish", "--no-config", "-c", script))]


def zsh_offers(prefix, typed):
    """zsh completes only in a terminal. The first key inserts all that it offers."""
    Path(".zshrc").write_text(f"""
        fpath=({next(prefix.rglob("_regard")).parent} $fpath); autoload compinit; compinit -u -D
        zle -C everything complete-word _generic; bindkey '^T' everything
        zstyle ':completion:everything:*' completer _all_matches _complete
        zstyle ':completion:everything:*' insert true
        regard() {{ print -l -- $@ > offered; exit }}""")
    script = 'zmodload zsh/zpty; zpty z zsh -i; zpty -w z "$1"; while zpty -r z; do :; done'
    output("zsh", "-c", script, "-", f"{typed}\x14", ZDOTDIR=str(Path.cwd()))
    return lines(Path("offered").read_text())[typed.count(" ") - 1 :]


@pytest.mark.parametrize(
    "offers",
    [
        bash_offers,
        pytest.param(fish_offers, marks=needs("fish")),
        pytest.param(zsh_offers, marks=needs("zsh")),
    ],
)
def test_a_shell_completes(prefix, offers):
    assert sorted(offers(prefix, "regard tra")) == ["train", "translate"]
    assert offers(prefix, "regard translate --beam") == ["--beam-size"]
    assert offers(prefix, "regard train --no-input") == ["--no-input-feeding"]
    assert sorted(offers(prefix, "regard train --attention local")) == ["local-m", "local-p"]
