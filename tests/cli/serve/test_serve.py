"""What the server answers: the same as the command line, in LibreTranslate's shape."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import pytest
from program import as_text, decoding, lines, refusal, run, search, train, translate, write
from server import json_of, multipart, serving
from tasks import QUICK, TRAIN, UNSEEN, inflections, sources, targets

SOURCES = sources(UNSEEN)


@pytest.fixture(scope="module")
def backward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backward")
    pairs = write(folder / "pairs.tsv", [pair[::-1] for pair in TRAIN])
    languages = {"source_language": "de", "target_language": "en"}
    train(pairs, folder / "back.regard", max_steps=100, **QUICK, **languages)
    return folder / "back.regard"


@pytest.fixture(scope="module")
def server(model):
    with serving(model, threads=2) as server:
        yield server


@pytest.fixture(scope="module")
def several(model, backward):
    with serving([f"en:de={model}", backward, f"en:pt-BR={model}"]) as server:
        yield server


def test_a_text_gets_a_text_and_a_list_a_list(server):
    assert server.post(q="two five") == {"translatedText": "zwei fünf"}
    assert server.post(q=SOURCES) == {"translatedText": targets(UNSEEN)}
    assert server.post(q=["one"]) == {"translatedText": ["eins"]}
    assert server.post(q=[]) == {"translatedText": []}
    assert server.post(q="") == {"translatedText": ""}


@pytest.mark.parametrize(
    "flags",
    [
        {"n_best": 1},
        {"n_best": 3, "attention_weights": True, "alignments": True},
        {"n_best": 8, "beam_size": 8, "length_penalty": 0.5},
        {"alignments": True, "source_units": "char", "replace_unknown": True},
    ],
)
def test_results_are_the_command_lines_bytes(server, model, flags):
    texts = [*SOURCES, "", ' one </s> "x" \\ \u2028 <unk> two ']
    printed = translate(model, texts, format="jsonl", **flags)
    body = json.dumps({"q": as_text(texts), **flags})
    assert f'"results":[{",".join(printed)}]' in server.request("POST", "/translate", body).text


def test_alternatives_are_the_next_outputs_and_leave_the_best_alone(server, model):
    ranked = [[output["text"] for output in found] for found in search(model, SOURCES, n_best=5)]
    assert server.post(q=SOURCES, alternatives=2) == {
        "translatedText": [texts[0] for texts in ranked],
        "alternatives": [texts[1:3] for texts in ranked],
    }
    answer = server.post(q=SOURCES[0], alternatives="50", n_best=1)
    assert answer["alternatives"] == ranked[0][1:]
    assert len(answer["results"][0]["hypotheses"]) == 1


def test_lines_keep_their_ends_and_blank_ones_stay(server):
    answer = server.post(q="\ufeffone two\r\n\nthree\n")
    assert answer["translatedText"] == "eins zwei\r\n\ndrei\n"


def test_running_text_is_split_as_by_the_command_line(server, model):
    text = "# one\n\n  one two . three\nfour . five .\n- two\n"
    expected = run("translate", stdin=text, document=True, **decoding(model)).stdout
    assert server.post(q=text, document=True)["translatedText"] == expected
    assert server.post(q=text)["translatedText"] != expected
    with serving(model, document=True) as splitting:
        assert splitting.post(q=text)["translatedText"] == expected


def test_fields_may_come_in_any_form(server):
    fields = {"q": "two five", "alternatives": 1, "format": "text", "api_key": ""}
    expected = server.post(**fields, source=None)
    assert json_of(server.request("POST", "/translate", urlencode(fields))) == expected
    assert json_of(server.request("POST", "/translate?" + urlencode(fields))) == expected
    assert json_of(server.request("POST", "/translate", **multipart(**fields))) == expected
    in_chunks = iter([b"q=two fi", b"ve&alternatives=1"])
    assert json_of(server.request("POST", "/translate", in_chunks)) == expected


def test_concurrent_clients_each_get_their_own_answer(server, model):
    expected = {n: search(model, SOURCES, n_best=n) for n in (1, 2)}

    def ask(number):
        line, n_best = number % len(SOURCES), 1 + number % 5 % 2
        if number % 7 == 0:
            return "threshold" in server.error(400, "/align", q="a", translation="b", threshold=2)
        found = server.post(q=SOURCES[line], n_best=n_best)["results"][0]["hypotheses"]
        return found == expected[n_best][line]

    with ThreadPoolExecutor(16) as clients:
        assert all(clients.map(ask, range(200)))


def test_a_large_request_goes_in_full_batches(model):
    with serving(model, batch_size=8) as server:
        server.post(q=SOURCES)
        assert (server.metric("sentences_total"), server.metric("batches_total")) == (24, 3)
        assert server.metric('request_seconds_count{route="/translate",status="200"}') == 1


def test_feature_tags():
    rows = inflections(200, 1)
    train(write("forms.tsv", rows), tokens="char", features_column=3, max_steps=60, **QUICK)
    words, _, tags = zip(*rows[:6], strict=True)
    expected = search("m.regard", [f"{w}\t{t}" for w, t in zip(words, tags, strict=True)])
    with serving("m.regard") as server:
        found = server.post(q=words, features=tags, n_best=1)["results"]
        assert [results[0]["hypotheses"] for results in found] == expected
        assert server.post(q=words[0], features=tags[0], n_best=1)["results"] == found[0]
        assert "feature tags" in server.post(q=words[0])["warnings"][0]
        assert "6 texts" in server.error(400, q=words, features=tags[:2])
        assert "200 bytes" in server.error(413, q="a", features="N;" * 101)
        assert "document" in server.error(400, q="a", document=True)


def test_alignments_are_the_command_lines(several, model, backward):
    fields = {"q": SOURCES, "translation": targets(UNSEEN), "source": "en", "target": "de"}
    flags = decoding(model, input=write("pairs.tsv", UNSEEN))
    assert several.post("/align", **fields)["alignment"] == lines(run("align", **flags).stdout)
    printed = run("align", **flags, reverse_model=backward, posterior=True, format="jsonl").stdout
    body = json.dumps(fields | {"two_way": True, "posterior": True, "attention_weights": True})
    assert ",".join(lines(printed)) in several.request("POST", "/align", body).text
    assert "one for each" in several.error(400, "/align", **fields | {"translation": "eins"})


def test_languages_come_from_the_models_and_the_flags(several):
    assert several.get("/languages") == [
        {"code": "de", "name": "German", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": ["de", "pt-BR"]},
        {"code": "pt-BR", "name": "Portuguese (Brazil)", "targets": []},
    ]
    assert [model["name"] for model in several.get("/models")] == ["numbers", "back", "numbers-2"]


def test_a_request_picks_its_model(several, backward):
    [english] = translate(backward, ["zwei"])
    assert several.post(q="zwei", source="de", target="en")["translatedText"] == english
    assert several.post(q="zwei", model="back")["translatedText"] == english
    assert several.post(q="two", source="EN-gb", target="pt")["translatedText"] == "zwei"
    assert several.post(q="two", source="auto", target="de") == {
        "translatedText": "zwei",
        "detectedLanguage": {"confidence": 100, "language": "en"},
    }
    assert "several models" in several.error(400, q="two", source="en")
    assert "back (de to en)" in several.error(400, q="two", source="fr", target="de")
    assert "pt-PT" in several.error(400, q="two", source="en", target="pt-PT")


def test_a_lone_model_with_no_languages_takes_any(server):
    assert server.post(q="two", source="en", target="es")["translatedText"] == "zwei"
    assert server.get("/languages") == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "'q' is missing"),
        ({"q": ["one", 2]}, "list of strings"),
        ({"q": "one", "format": "pdf"}, "'text' or 'html'"),
        ({"q": "one", "beam_size": 17}, "1 to 16"),
        ({"q": "one", "n_best": 6}, "beam of 5"),
        ({"q": "one", "features": "N"}, "no feature tags"),
        ({"q": "one", "model": "numbers.regard"}, "no model"),
    ],
)
def test_a_wrong_request_is_told_the_cause(server, fields, cause):
    assert cause in server.error(400, **fields)


def test_no_field_names_a_file_or_lifts_a_limit(server):
    words = write("words.tsv", [("six", "sechs")]).resolve()
    answer = server.post(q="one", dictionary=str(words), max_output_length=9999, beam_sise=2)
    assert answer["translatedText"] == "eins"
    assert [warning.split("'")[1::2] for warning in answer["warnings"]] == [
        ["beam_sise", "beam_size"],
        ["dictionary"],
        ["max_output_length"],
    ]


def test_routes_and_methods(server):
    assert server.get("/health") == {"status": "ok"}
    assert server.get("/frontend/settings")["charLimit"] == 20000
    assert "/caption" not in server.get("/openapi.json")["paths"]
    assert "/openapi.json" in server.error(404, "/caption")
    wrong = server.request("GET", "/translate")
    assert (wrong.status, wrong.getheader("Allow")) == (405, "POST, OPTIONS")
    assert server.request("HEAD", "/health").getheader("Content-Length") == "15"
    assert server.request("POST", "/translate", "<q/>", Content_Type="text/xml").status == 415


def test_the_servers_flags_lie_under_a_requests(model):
    with serving(model, beam_size=2, max_input_length=1) as server:
        answer = server.post(q="one two", alternatives=4)
        assert (answer["translatedText"], len(answer["alternatives"])) == ("eins", 1)
        assert "only its start" in answer["warnings"][0]
        assert len(server.post(q="one", alternatives=4, beam_size=3)["alternatives"]) == 2


def test_what_cannot_be_served_is_refused_at_the_start(server, model, pairs):
    assert "--port" in refusal("serve", model=model, port=server.port)
    assert "absent.regard" in refusal("serve", model="en:de=absent.regard", port=0)
    assert "https://" in refusal("serve", model=model, port=0, allow_origin="example.org")
    train(pairs, attention="none", max_steps=1)
    assert "attention" in refusal("serve", model="m.regard", port=0, replace_unknown=True)


def test_an_error_names_a_model_as_it_is_served_and_not_by_its_path(pairs):
    train(pairs, "blind.regard", attention="none", max_steps=1)
    with serving(Path("blind.regard").resolve()) as server:
        said = server.error(400, "/align", q="one", translation="eins")
        assert said == "the model blind has no attention to align words by"


def test_an_output_cut_short_names_the_servers_own_flag(model):
    with serving(model, max_length_ratio=0.1, max_length_margin=0) as server:
        answer = server.post(q="one two three four")
        assert "the server's --max-length-ratio" in json.dumps(answer["warnings"])
