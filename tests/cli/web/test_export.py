"""The page that holds its own model."""

import base64
import gzip
import json
import re
import shutil
from pathlib import Path

import program
import pytest
from program import refusal, run, search, train, translate, write
from tasks import QUICK, THOROUGH, TRAIN, inflections, pronunciations
from web import needs_package

HOSTILE = '</script><!--<img src=x onerror="console.error(1)">'


@pytest.fixture
def installed(monkeypatch):
    """A copy of the program under a prefix. Gives the folder in which it looks for the decoder."""
    Path("usr/bin").mkdir(parents=True)
    monkeypatch.setattr(program, "PROGRAM", Path(shutil.copy(program.PROGRAM, "usr/bin")).resolve())
    return Path("usr/share/regard/web")


def test_without_the_decoder_it_says_how_to_get_it(installed, model):
    assert "scripts/web" in run("export", model=model, output="demo.html", status=1).stderr
    assert not Path("demo.html").exists()


@pytest.mark.parametrize("code", [b"\0asm", b"\0asm\xff", b"\0asm\xff\xfe"])
def test_the_page_holds_the_model_without_its_optimiser(installed, pairs, code):
    installed.mkdir(parents=True)
    for name, contents in {"index.wasm": code, "index.js": b"", "LICENSE": b"</script>"}.items():
        (installed / name).write_bytes(contents)
    train(pairs, max_steps=3)
    run("export", model="m.regard.checkpoint", output="demo.html", title=HOSTILE)
    held = re.search(r'type="application/json">(.*?)</script>', Path("demo.html").read_text())[1]
    contents = json.loads(held)
    assert "<" not in held
    assert (contents["title"], contents["licences"]) == (HOSTILE, "</script>")
    assert gzip.decompress(base64.b64decode(contents["decoder"], validate=True)) == code
    Path("held.regard").write_bytes(gzip.decompress(base64.b64decode(contents["model"])))
    assert search("held.regard", ["one two"]) == search("m.regard", ["one two"])
    assert Path("held.regard").stat().st_size < Path("m.regard.checkpoint").stat().st_size / 2


def test_the_page_holds_an_int8_model_to_the_byte(installed, pairs):
    installed.mkdir(parents=True)
    for name in ["index.wasm", "index.js", "LICENSE"]:
        write(installed / name, [""])
    train(pairs, max_steps=1, hidden_size=128)
    run("quantize", model="m.regard", output="int8.regard")
    run("export", model="int8.regard", output="demo.html")
    held = re.search(r'"model":"(.*?)"', Path("demo.html").read_text())[1]
    assert gzip.decompress(base64.b64decode(held)) == Path("int8.regard").read_bytes()


def test_it_never_writes_over_a_model(model):
    shutil.copy(model, "other.regard")
    assert "write over" in refusal("export", model=model, output=model)
    assert "is a model" in refusal("export", model=model, output="other.regard")


def open_exported(browser, model, source, width=1400, **flags):
    run("export", model=model, output="demo.html", **flags)
    browser.open(Path("demo.html"), width=width)
    browser.wait_for("#from", [source])


@needs_package
def test_typing_shows_the_answer_its_alternatives_and_its_attention(browser, trained):
    model = trained(architecture="luong", source_language="en", target_language="de")
    open_exported(browser, model, "English")
    browser.all("#text")[0].send_keys("two five one")
    browser.wait_for(".words.source span", ["two", "five", "one"])
    assert browser.texts("h1, #to, #output") == ["numbers", "German", "zwei fünf eins"]
    ranked = [output["text"] for output in search(model, ["two five one"], n_best=3)[0]]
    assert browser.texts("#outputs [dir]") == ranked
    assert browser.all(".drawing .cells path")
    assert not browser.all("#upload")[0].is_displayed()
    assert browser.all("a[href]") == []

    browser.all("#output [role=button]")[0].click()
    browser.all("#correction")[0].clear()
    browser.all("#correction")[0].send_keys("drei")
    browser.wait_for("#output", translate(model, ["two five one"], prefix="drei"))


@needs_package
def test_text_stays_text_and_a_phone_needs_no_scrolling(browser):
    word = HOSTILE.replace(" ", "/")
    train(write("pairs.tsv", [*TRAIN, *[(word, word)] * 40]), **THOROUGH)
    open_exported(browser, "m.regard", "Source", width=360, title=HOSTILE)
    browser.all("#text")[0].send_keys(word)
    browser.wait_for("#output", [word])
    browser.all("#licences summary")[0].click()
    assert (browser.texts("h1"), browser.driver.title) == ([HOSTILE], HOSTILE)
    assert browser.all("img") == []
    assert browser.driver.execute_script("return document.documentElement.scrollWidth") <= 360
    browser.driver.execute_script("document.getElementById('text').value = 'one '.repeat(1200)")
    height = browser.driver.execute_script("return innerHeight")
    assert browser.all("#text")[0].size["height"] <= height / 2 + 1


@needs_package
def test_a_model_with_tags_has_a_box_for_them(browser):
    table = write("forms.tsv", inflections(400, 1))
    flags = {"tokens": "char", "architecture": "transducer", "max_steps": 400}
    train(table, **QUICK, **flags, target_column=2, features_column=3)
    open_exported(browser, "m.regard", "Source")
    browser.all("#text")[0].send_keys("mobil")
    browser.all("#features")[0].send_keys("V;PST")
    browser.wait_for("#output", ["mobilte"])


@needs_package
def test_a_model_of_words_takes_running_text_word_by_word(browser):
    run(
        "train",
        train=write("lexicon.tsv", pronunciations(300, 1)),
        model="m.regard",
        epochs=20,
        **QUICK,
    )
    open_exported(browser, "m.regard", "Source")
    assert browser.texts("#splitting button") == ["A word a line", "Running text"]
    browser.all("#text")[0].send_keys("bad dog!")
    hint = "for several words on a line, choose Running text"
    browser.wait_for("#warnings li:first-child", [hint])
    browser.click("Running text")
    browser.wait_for("#output", translate("m.regard", ["bad dog!"], by_word=True))


@needs_package
def test_each_direction_can_be_chosen(browser, pairs):
    back = write("back.tsv", [pair[::-1] for pair in TRAIN])
    flags = program.training(f"en:de={pairs}") | THOROUGH
    run("train", "--train", f"de:en={back}", **flags)
    run("export", model="m.regard", output="demo.html")
    browser.open(Path("demo.html"))
    browser.wait_for("#models button", ["German → English", "English → German"])
    browser.click("English → German")
    browser.all("#text")[0].send_keys("two")
    browser.wait_for("#output", translate("m.regard", ["two"], target_language="de"))


@needs_package
@pytest.mark.parametrize("kept", [None, -50_000, 1_000_000])
def test_a_damaged_page_says_so(browser, model, kept):
    run("export", model=model, output="demo.html")
    page = Path("demo.html")
    page.write_text(re.sub(r'("model":".{400}).{8}', r"\1AAAAAAAA", page.read_text())[:kept])
    browser.open(page)
    browser.wait_for("#time", [""])
    assert "may be damaged" in browser.texts("#error")[0]
