"""`report` in a real browser, and the pictures that `translate` draws."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from program import as_text, refusal, run, train, translate, write
from tasks import QUICK, TRAIN, UNSEEN, numbers, sources, targets

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = "</script><script>alert(1)</script> </svg> \"a\" 'b' <!-- &amp; @DATA@"
PAIRS = [
    ("one two three", "eins zwei drei"),
    (HOSTILE, HOSTILE),
    ("four five", "fünf fünf"),
    *UNSEEN,
]


@pytest.fixture(scope="module")
def models(tmp_path_factory, pairs, valid):
    """Guided, so that it is known where they look."""
    folder = tmp_path_factory.mktemp("models")
    links = [" ".join(f"{i}-{i}" for i, _ in enumerate(text.split())) for text in sources(TRAIN)]
    flags = QUICK | {"guided_alignment": write(folder / "links", links), "max_steps": 400}
    for name, more in {"global": {}, "local": {"attention": "local-p", "window": 1}}.items():
        log = folder / f"{name}.jsonl"
        train(pairs, folder / f"{name}.regard", valid=valid, hold_out=None, log=log, **flags | more)
    return [folder / "global.regard", folder / "local.regard"]


def report(models, pairs=PAIRS, **flags):
    run("report", model=models, input=write("test.tsv", pairs), output="report.html", **flags)
    return Path("report.html")


def labels(picture):
    return [text.text for text in picture.iter(f"{SVG}text")]


def test_single_words_get_no_bleu(browser, pairs):
    train(pairs, max_steps=1, valid_metric="chrf", hold_out=10)
    browser.open(report(["m.regard"], [("one", "eins"), ("two", "zwei")]))
    browser.click("Scores")
    headings = " ".join(browser.texts("th"))
    assert "chrF" in headings and "BLEU" not in headings


def test_pointing_lights_up_the_linked_word(browser, models):
    browser.open(report(models[:1]))
    browser.point(browser.all(".words.output span")[1])
    assert browser.texts(".pointed") == ["zwei"] and browser.texts(".strong") == ["two"]
    assert browser.texts("#panels .reading")[0].startswith("zwei looks at two ")
    browser.point(browser.all(".words.source span")[2])
    assert browser.texts(".strong") == ["drei"]
    browser.point(browser.all(".frame")[0], 28, -42)
    assert browser.texts(".pointed") == ["three", "eins"] and browser.texts(".strong") == ["one"]
    browser.click("Links")
    browser.point(browser.all("#panels text")[0])
    assert browser.texts(".strong") == ["eins"] and browser.all("#panels .overlay path")
    browser.point(browser.all("h1")[0])
    assert browser.texts(".strong, .pointed, #panels .overlay path") == []


def test_any_head_of_a_transformer_can_be_shown(browser, pairs):
    train(pairs, architecture="transformer", layers=2, heads=2, max_steps=150, **QUICK)
    browser.open(report(["m.regard"]))
    browser.all(".heads summary")[0].click()
    browser.wait_for(".heads [aria-pressed=true]", ["Source to source", "Layer 1", "Head 1"])
    assert browser.texts(".heads svg text")[:4] == ["one", "two", "three", "</s>"]
    for label in ["Output to output", "Layer 2", "Head 2"]:
        earlier = browser.all(".heads .cells")[0].get_attribute("innerHTML")
        browser.click(label)
        assert browser.all(".heads .cells")[0].get_attribute("innerHTML") != earlier
    assert browser.texts(".heads svg text")[0] == "<s>"
    browser.press("j")
    browser.wait_for(".heads [aria-pressed=true]", ["Output to output", "Layer 2", "Head 2"])


def test_the_keyboard_does_all_that_the_pointer_does(browser, models):
    from selenium.webdriver import Keys

    browser.open(report(models))
    for _ in range(20):
        if not browser.all(".pointed"):
            browser.press(Keys.TAB)
    browser.press(Keys.RIGHT)
    assert browser.texts(".pointed") == ["two"] and browser.texts(".strong") == ["zwei"]
    browser.press(Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)
    assert browser.texts(".pointed") == ["drei"] and browser.texts(".strong") == ["three"]
    browser.press(Keys.TAB, Keys.DOWN, Keys.RIGHT)
    assert browser.texts(".pointed") == ["two", "zwei"]
    browser.press("jjjk")
    assert browser.texts("#given dd") == ["four five", "fünf fünf"]
    browser.press("mm")
    assert browser.texts("#panels h2") == ["local"]


def test_search_and_order(browser, models):
    browser.open(report(models[:1]))
    browser.press("/", "FUNF funf four")
    found = browser.texts("#list .source")
    assert "four five" in found and len(found) < len(PAIRS) / 2
    assert all("four" in source and "five" in source for source in found)
    assert browser.texts("#given dd")[0] == found[0]
    browser.press(" nowhere")
    assert browser.texts("#list li") == [] and browser.texts("#found")[0].startswith("0 of ")
    browser.open(Path("report.html"))
    browser.all("#order")[0].send_keys("Worst")
    assert browser.texts("#list .source")[:2] == [HOSTILE, "four five"]


def test_doubtful_outputs_can_come_first(browser, models):
    browser.open(report(models[:1]))
    browser.all("#order")[0].send_keys("Failed")
    assert browser.texts("#list .source")[0] == HOSTILE


def test_models_stand_side_by_side_or_alone_with_their_windows(browser, models):
    browser.open(report(models), width=400)
    assert browser.texts("#panels h2") == ["global", "local"]
    assert browser.driver.execute_script("return document.documentElement.scrollWidth") <= 400
    browser.click("global")
    assert browser.texts("#panels h2") == ["global"] and not browser.all(".window")
    browser.click("local")
    assert len(browser.all(".window")) == len(browser.all(".position")) == 4


def test_markup_in_the_text_stays_text_in_the_page_and_in_a_saved_picture(browser, models):
    browser.open(report(models[:1], title=HOSTILE))
    browser.press("j")
    assert browser.texts("h1, #given dd") == [HOSTILE] * 3
    assert len(browser.all("script")) == 2
    picture = browser.save_svg("global-word-2.svg")
    assert labels(picture)[: len(HOSTILE.split())] == HOSTILE.split()
    assert not list(picture.iter(f"{SVG}script"))


def test_scores_are_those_of_evaluate_and_curves_those_of_the_log(browser, models):
    pairs = list(dict(numbers(60, 5, names=0.1)).items())
    pairs += pairs[:1] * 20
    logs = [model.with_suffix(".jsonl") for model in models]
    browser.open(report(models, pairs, log=logs, metrics="bleu,chrf"))
    output = as_text(translate(models[0], sources(pairs), precision="auto"))
    scores = run("evaluate", stdin=output, reference=write("ref", targets(pairs)), format="json")
    browser.click("Scores")
    expected = [f"{metric['score']:.2f}" for metric in json.loads(scores.stdout)]
    assert browser.texts("#scores tbody td")[:2] == expected
    assert {"BLEU", "global", "local"} <= set(labels(browser.save_svg("BLEU-by-length.svg")))
    browser.click("Training")
    assert browser.texts("#training h2")[:2] == ["Loss", "Validation word error"]
    browser.click("By time")
    assert "Minutes" in labels(browser.save_svg("Loss.svg"))


def test_the_theme_follows_the_system_and_the_button(browser, models):
    def paper():
        return browser.all("#panels svg > rect")[0].get_attribute("fill")

    browser.open(report(models[:1]), scheme="dark")
    assert paper() != "#ffffff"
    browser.click("Light")
    assert paper() == "#ffffff"


def test_every_kind_of_input_makes_a_page_that_works(browser, trained, pairs, models):
    train(pairs, "none.regard", attention="none", max_steps=1)
    kinds = [trained(tokens="char", architecture="luong"), trained(tokens="subword"), "none.regard"]
    source = write("lines", ["one 你好 two", "שלום עולם", "", "one " * 200])
    run("report", model=kinds, source=source, output="report.html")
    browser.open(Path("report.html"))
    for view in ["Words", "Links", "Tokens", "Heat map"]:
        browser.click(view)
        browser.press("jjjkkk")
    browser.click("Words")
    assert browser.texts(".words.source span") == ["one", "你好", "two"] * 2
    browser.click("Models")
    run("report", log=models[0].with_suffix(".jsonl"), output="report.html")
    browser.open(Path("report.html"))
    assert browser.texts("#tabs button") == ["Training"] and browser.all(".series")


def test_a_long_list_is_drawn_as_it_is_scrolled(browser, models):
    run("report", model=models[0], source=write("s", sources(numbers(3000, 3))), output="r.html")
    browser.open(Path("r.html"))
    assert len(browser.all("#list li")) == 100
    browser.driver.get(browser.driver.current_url + "#3000")
    assert browser.texts("#given dt") == ["No. 3000"]


def test_wrong_calls_are_refused_and_a_running_log_is_read(models, pairs):
    assert "--output" in refusal("report", model=models, input=pairs)
    assert "--source" in refusal("report", model=models, output="r.html")
    assert "write over" in refusal("report", model=models, input=pairs, output=pairs)
    assert "line 1: this is not" in refusal("report", log=pairs, output="r.html")
    assert not Path("r.html").exists()
    Path("cut.jsonl").write_text(models[0].with_suffix(".jsonl").read_text()[:-9])
    run("report", log="cut.jsonl", output="r.html")


def test_translate_draws_a_picture_in_which_text_stays_text(models):
    text = ["one two", "", f"{HOSTILE} \x01\uffff"]
    assert translate(models[1], text, attention_svg="a.svg") == translate(models[1], text)
    picture = ElementTree.parse("a.svg").getroot()
    assert labels(picture)[:5] == ["one", "two", "eins", "zwei", "</s>"]
    assert set(HOSTILE.split()) <= set(labels(picture))
    first = picture.find(f"{SVG}g")
    assert len(first.findall(f"{SVG}circle")) == 3
    strong = [x for x in first.find(f"{SVG}g") if float(x.get("fill-opacity")) > 0.5]
    assert [(cell.get("x"), cell.get("y")) for cell in strong][:2] == [("0", "0"), ("28", "28")]
