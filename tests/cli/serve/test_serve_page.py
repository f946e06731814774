"""The server's page in Chromium, and captions through both it and the API."""

import json
import shutil
from pathlib import Path

import pytest
from pictures import draw_pictures, needs_pictures, write_encoder
from program import decoding, run, search, train, write
from server import json_of, multipart, serving
from tasks import QUICK, inflections


@pytest.fixture(scope="module")
def model(trained):
    """One that reads no end mark, so the page shows the source's words alone."""
    return trained(tokens="word", architecture="luong")


@pytest.fixture(scope="module")
def captioner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("captioner")
    table = write(folder / "captions.tsv", draw_pictures(folder, 8, 1))
    encoder = write_encoder(folder / "encoder.safetensors")
    files = {"images": folder, "image_encoder": encoder, "feature_cache": folder / "kept"}
    run("train", train=table, model=folder / "eye.regard", epochs=30, **files, **QUICK)
    return folder / "eye.regard"


def type_into(browser, selector, text):
    browser.all(selector)[0].send_keys(text)


def open_page(browser, server, source, **looks):
    browser.open(server.address, **looks)
    browser.wait_for("#from", [source])


def test_typing_shows_the_translation_and_its_attention(browser, model):
    with serving(f"en:de={model}") as server:
        open_page(browser, server, "English")
        type_into(browser, "#text", "two five one")
        browser.wait_for(".words.source span", ["two", "five", "one"])
        assert browser.texts("#to, #output") == ["German", "zwei fünf eins"]
        ranked = [output["text"] for output in search(model, ["two five one"], n_best=3)[0]]
        assert browser.texts("#outputs [dir]") == ranked
        assert browser.all(".drawing .cells path")
        browser.point(browser.all(".words.output span")[1])
        assert browser.texts(".reading")[0].startswith("fünf looks at")
        browser.click("Links")
        assert not browser.all(".drawing .cells")

        type_into(browser, "#text", "\n\nfour")
        browser.wait_for(".words.source span", ["four"])
        assert browser.texts("#output") == ["zwei fünf eins\n\nvier"]
        browser.all("#sentence option")[0].click()
        assert browser.texts(".words.output") == ["zwei fünf eins"]


def test_text_stays_text_and_a_phone_needs_no_scrolling(browser, model):
    markup = "<img/src=x/onerror=alert(1)> </script>"
    with serving(model) as server:
        open_page(browser, server, "Source", width=375, scheme="dark")
        type_into(browser, "#text", markup)
        browser.wait_for(".words.source", [markup])
        assert not browser.all("main img")
        assert browser.driver.execute_script("return document.documentElement.scrollWidth") <= 375


def test_a_key_a_second_model_and_tags(browser, model):
    pairs = write("forms.tsv", inflections(100, 1))
    train(pairs, "forms.regard", tokens="char", features_column=3, max_steps=30)
    [[expected]] = search("forms.regard", ["rab\tN;PL"])
    with serving([f"en:de={model}", "forms.regard"], api_key="sesame") as server:
        open_page(browser, server, "English")
        type_into(browser, "#text", "rab")
        browser.wait_for("#error", [server.error(401, q="")])
        browser.wait_for("#answer[aria-busy=false] #output", [""])
        assert all("401" in entry["message"] for entry in browser.complaints())
        type_into(browser, "#key", "sesame\n")
        browser.click("forms")
        type_into(browser, "#features", "N;PL")
        browser.wait_for(".words.source span", ["r", "a", "b", "N", "PL", "</s>"])
        assert browser.texts("#output, #error") == [expected["text"], ""]


@needs_pictures
def test_a_caption_is_the_command_lines(captioner):
    picture = Path(shutil.copy(captioner.with_name("1-2.png"), "image"))
    flags = {"n_best": 2, "attention_weights": True}
    printed = run("caption", picture, format="jsonl", **decoding(captioner, **flags)).stdout
    with serving(captioner) as server:
        answer = server.request(
            "POST", "/caption", **multipart(image=picture.read_bytes(), **flags)
        )
        assert f'"results":[{printed.strip()}]' in answer.text
        best, second = (output["text"] for output in json.loads(printed)["hypotheses"])
        whole_body = server.request("POST", "/caption?alternatives=1", picture.read_bytes())
        assert json_of(whole_body) == {"caption": best, "alternatives": [second]}
        # A path is bytes like any others.
        for wrong in [str(picture.resolve()), picture.read_bytes()[:100], b""]:
            answer = server.request("POST", "/caption", **multipart(image=wrong))
            assert json_of(answer, 400)["error"].startswith("image: it is")
        assert "/translate" in server.error(404, q="one")


@needs_pictures
def test_the_page_describes_a_picture(browser, captioner):
    picture = captioner.with_name("1-2.png")
    with serving(captioner) as server:
        caption = json_of(server.request("POST", "/caption", picture.read_bytes()))["caption"]
        open_page(browser, server, "Picture")
        type_into(browser, "#picture", str(picture))
        browser.wait_for("#output", [caption])
        assert len(browser.all(".drawing .tile")) == len(browser.all(".words.output span")) > 0


def test_a_sentence_is_marked_if_doubtful_and_can_be_corrected(browser, model):
    with serving(f"en:de={model}") as server:
        open_page(browser, server, "English")
        type_into(browser, "#text", "two five\nthree unheard")
        browser.wait_for("#sentence option", ["1. two five", "2. three unheard"])
        first, second = browser.texts("#output span")
        assert (first, browser.texts("#output .doubtful")) == ("zwei fünf", [second])

        browser.all("#output span")[0].click()
        browser.driver.execute_script("document.getElementById('correction').select()")
        browser.press("vier")
        corrected = search(model, ["two five"], prefix="vier")[0][0]["text"]
        assert corrected.startswith("vier ")
        browser.wait_for("#output span", [corrected, second])


def test_a_file_that_is_dropped_is_translated(browser, model):
    drop = """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(['<p>two five</p>'], '<b>.html'));
        document.body.dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true}));"""
    with serving(f"en:de={model}") as server:
        open_page(browser, server, "English")
        browser.driver.execute_script(drop)
        browser.wait_for("#download a", ["Save the translation of <b>.html"])
        path = browser.all("#download a")[0].get_attribute("pathname")
        assert server.request("GET", path).text == "<p>zwei fünf</p>"
