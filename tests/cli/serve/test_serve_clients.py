"""The requests of LibreTranslate's clients, each as its source sends them."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

import pytest
from program import train, write
from server import json_of, multipart, serving
from tasks import THOROUGH, TRAIN

FORM = {"Content_Type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def backward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backward")
    train(write(folder / "t.tsv", [pair[::-1] for pair in TRAIN]), folder / "b.regard", **THOROUGH)
    return folder / "b.regard"


@pytest.fixture(scope="module")
def server(model, backward):
    with serving([f"en:de={model}", f"de:en={backward}"]) as running:
        yield running


def test_mastodon(server):
    assert {one["code"]: one["targets"] for one in server.get("/languages")} == {
        "de": ["en"],
        "en": ["de"],
    }
    mention = '<span class="h-card" translate="no"><a href="/@two">@<span>two</span></a></span>'
    tag = '<a href="/tags/one" class="mention hashtag" rel="tag">#<span>one</span></a>'
    post = "<p>{mention} {} <b>{}</b><br />{} {tag}</p>"
    texts = [post.format("two", "five", "three", mention=mention, tag=tag), "", "four"]
    assert server.post(q=texts, source="auto", target="de", format="html", api_key=None) == {
        "translatedText": [
            post.format("zwei", "fünf", "drei", mention=mention, tag=tag),
            "",
            "vier",
        ],
        "detectedLanguage": [{"confidence": 100, "language": "en"}] * 3,
    }


def test_discourse(server):
    def post(path, **fields):
        return json_of(server.request("POST", path, urlencode(fields | {"api_key": ""}), **FORM))

    language = post("/detect", q="zwei fünf")[0]["language"]
    cooked = '<p>{} <img src="/s.png" title=":smile:" class="emoji" alt=":smile:"></p>\n'
    cooked += "<pre><code>zwei\n</code></pre>"
    answer = post(
        "/translate", q=cooked.format("zwei fünf"), source=language, target="en", format="html"
    )
    assert answer == {"translatedText": cooked.format("two five")}


def test_wagtail(server):
    answer = server.post(
        q=['one <a id="a1">two</a>'], source="en", target="de", api_key="", format="html"
    )
    assert answer == {"translatedText": ['eins <a id="a1">zwei</a>']}


def test_weblate_can_set_up_a_server_that_has_no_german(model):
    with serving(f"en:pt_BR={model}") as other:
        assert [one["code"] for one in other.get("/languages")] == ["en", "pt-BR"]
        trial = other.post(api_key="", q=["test"], source="en", target="de")
        assert trial["translatedText"] == ["test"] and "no model" in trial["warnings"][0]
        assert "no model" in other.error(400, q=["two"], source="en", target="de")
        answer = other.post(api_key="", q=["two", "one"], source="en", target="pt-BR")
        assert answer == {"translatedText": ["zwei", "eins"]}


def test_a_paragraph_is_split_into_sentences_by_default(server):
    sentences = ["two five one three .", "four one two five .", "three three ."]
    apart = server.post(q=sentences, source="en")["translatedText"]
    assert server.post(q=" ".join(sentences), source="en")["translatedText"] == " ".join(apart)


def test_subtitle_edit_and_its_codes(model, backward):
    with serving([f"en:zh-Hans={backward}", f"en:zh_TW={model}", f"en:pt-BR={model}"]) as other:
        for target, text, output in [
            ("zt", "two", "zwei"),
            ("zh", "zwei", "two"),
            ("pb", "two", "zwei"),
        ]:
            body = f'{{"q": "{text}", "source": "en", "target": "{target}"}}'
            headers = {"Content_Type": "application/json", "accept": "application/json"}
            assert json_of(other.request("POST", "/translate", body, **headers)) == {
                "translatedText": output
            }


def test_auto_chooses_the_model_and_spares_the_targets_own_language(server):
    assert server.post(q="zwei drei", source="auto")["translatedText"] == "two three"
    same = server.post(q="zwei drei", source="auto", target="de")
    assert (same["translatedText"], same["detectedLanguage"]["language"]) == ("zwei drei", "de")
    mixed = server.post(q=["zwei drei vier", "two"], source="auto", target="de")
    assert mixed["translatedText"][1] == "zwei"
    assert server.post("/detect", q="quatre-vingts")[0]["confidence"] == 0


def upload(server, name, content, status=200, **fields):
    parts = multipart(file=(name, content), **{"source": "en", "target": "de"} | fields)
    return json_of(server.request("POST", "/translate_file", **parts), status)


def test_ten_times_the_files_that_it_takes_get_their_own_answers_or_429(server):
    def client(number):
        page = f"<p id='{number}'>{{}}</p>\n" * 200
        parts = multipart(
            file=("a.html", page.format(*["two five"] * 200).encode()), source="en", target="de"
        )
        response = server.request("POST", "/translate_file", **parts)
        if response.status == 200:
            address = urlsplit(json_of(response)["translatedFileUrl"]).path
            assert server.request("GET", address).text == page.format(*["zwei fünf"] * 200)
        return response.status

    with ThreadPoolExecutor(40) as clients:
        statuses = list(clients.map(client, range(80)))
    assert 200 in statuses and set(statuses) <= {200, 429}
    server.wait_for("queued_requests", 0)
    assert client(80) == 200


def test_a_file_is_translated_and_fetched(server):
    assert ".srt" in server.get("/frontend/settings")["supportedFilesFormat"]
    cue = "1\n00:00:01,000 --> 00:00:03,500\n{}\n"
    address = upload(server, "../../a b.SRT", cue.format("two five").encode(), source="auto")[
        "translatedFileUrl"
    ]
    assert address.startswith(f"{server.address}/download_file/")
    fetched = server.request("GET", urlsplit(address).path)
    assert fetched.text == cue.format("zwei fünf")
    assert fetched.getheader("Content-Disposition") == "attachment; filename*=UTF-8''a%20b.SRT"
    assert server.request("GET", "/download_file/../a%20b.SRT").status == 404


def test_a_file_is_refused_if_damaged_unknown_or_too_large(server, model):
    assert upload(server, "a.po", b'\nmsgid "a', 400)["error"].startswith("a.po, line 2: ")
    assert ".docx" in upload(server, "a.pdf", b"%PDF-", 400)["error"]
    padded = json.dumps({"a": "two"}).encode() + b" " * (2 << 20)
    assert "translatedFileUrl" in upload(server, "a.json", padded)
    with serving(f"en:de={model}", max_file_characters=2) as small:
        assert "--max-file-characters" in upload(small, "a.txt", b"two", 413)["error"]
