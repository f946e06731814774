"""Which files are taken for an image encoder, and how one is fetched by name."""

import contextlib
import hashlib
import http.server
import shutil
import threading
from pathlib import Path

import numpy
import pytest
from pictures import draw_pictures, needs_pictures, write_encoder, write_safetensors
from program import refusal, run, write

pytestmark = needs_pictures

DEFAULT_REVISION = "767268603ca0cb0bfe326fa87277f19c419566ef"
DEFAULT_BYTES = 102_469_840
TINY_PATH = "/owner/tiny/resolve/main/model.safetensors"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder") / "random.safetensors")


@pytest.fixture(scope="module")
def weights(encoder):
    return encoder.read_bytes()


def features(name="owner/tiny", **flags):
    draw_pictures("drawn", 1, 1)
    return run("features", "drawn", image_encoder=name, output="out", threads=1, **flags)


def cached(folder="cache"):
    return [path for path in Path(folder).rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["layer1.0.se.fc1.weight", "conv1.bias", "layer4.2.conv1.weight"])
def test_a_network_with_more_than_a_plain_resnets_tensors_is_refused(name):
    variant = write_encoder("variant.safetensors", {name: numpy.ones(64, "float32")})
    assert name in features(variant, status=2).stderr


def test_a_classifier_counters_and_null_metadata_change_no_feature(encoder):
    features(encoder)
    expected = Path("out/1-0.png.npy").read_bytes()
    extra = {
        "fc.weight": numpy.ones((2, 512), "float32"),
        "fc.mask": numpy.ones(3, bool),
        "bn1.num_batches_tracked": numpy.ones((), "uint32"),
    }
    shutil.rmtree("out")
    features(write_encoder("whole.safetensors", extra, {"__metadata__": None}))
    assert Path("out/1-0.png.npy").read_bytes() == expected


def test_features_may_lie_beside_tensors_of_other_types():
    others = {name: numpy.ones(3, name) for name in ["bool", "int16", "uint64"]}
    write_safetensors("all.safetensors", others | {"a.jpg": numpy.ones((4, 8), "float32")})
    flags = {"train": write("t.tsv", [("a.jpg", "a cat")]), "model": "m.regard", "max_steps": 1}
    run("train", image_features="all.safetensors", hidden_size=8, **flags)
    write_safetensors("mask.safetensors", {"a.jpg": numpy.ones((4, 8), bool)})
    result = run("train", image_features="mask.safetensors", overwrite=True, status=2, **flags)
    assert "not of floating-point" in result.stderr


def answer(body, status=200, cut=None, sha256=None, ranges=True):
    """One answer of the hub. It breaks off after `cut` bytes."""

    def send(request):
        asked = request.headers.get("Range") if ranges else None
        rest = body[int(asked[6:-1]) :] if asked else body
        request.send_response(206 if asked and status == 200 else status)
        request.send_header("Content-Length", len(rest))
        if sha256:
            request.send_header("X-Linked-Etag", f'"{sha256}"')
        request.end_headers()
        with contextlib.suppress(ConnectionError):
            request.wfile.write(rest[:cut])

    return send


def checked(body, **how):
    return answer(body, sha256=hashlib.sha256(body).hexdigest(), **how)


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """A server in the place of huggingface.co. It gives its `answers` in turn, then the last."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers.get("Range")))
            (server.answers.pop(0) if server.answers[1:] else server.answers[0])(self)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answers = [], [answer(b"", 404)]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        yield server
        server.shutdown()


def test_an_encoder_is_fetched_once(hub, weights):
    hub.answers = [answer(weights)]
    for _ in range(2):
        features()
    assert hub.asked == [(TINY_PATH, None)]
    assert numpy.load("out/1-0.png.npy").shape == (7, 7, 512)


@pytest.mark.parametrize("name", [None, "owner/tiny"])
@pytest.mark.parametrize(
    "given",
    [answer(b"", 404), answer(b"half" * 9, cut=4, ranges=False), answer(b"<html>Log in</html>")],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(hub, name, given):
    hub.answers = [given]
    message = features(name, status=1).stderr
    assert "by hand, download http" in message and "--image-encoder" in message
    assert cached() == []


def test_the_default_is_one_revision_with_one_hash(hub, weights):
    hub.answers = [answer(b"", 404), checked(weights.ljust(DEFAULT_BYTES))]
    assert "SHA-256 773525d5" in features(None, status=1).stderr
    assert [path.split("/")[4] for path, _ in hub.asked] == [DEFAULT_REVISION, "main"]
    assert cached() == []


def test_another_encoder_is_checked_against_the_hash_that_the_hub_announces(hub, weights):
    def redirect(request):
        request.send_response(302)
        request.send_header("X-Linked-Etag", f'"{hashlib.sha256(weights).hexdigest()}"')
        request.send_header("Location", "/store")
        request.end_headers()

    hub.answers = [redirect, answer(weights[:-1] + b"\x01"), redirect, answer(weights)]
    assert "SHA-256" in features(status=1).stderr
    features()


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_is_retried_from_where_it_broke(hub, weights, ranges):
    hub.answers = [answer(b"", 503), answer(weights, cut=1000), answer(weights, ranges=ranges)]
    features()
    assert [asked for _, asked in hub.asked] == [None, None, "bytes=1000-"]
    assert [path.read_bytes() == weights for path in cached()] == [True]


@pytest.mark.parametrize("changed", [False, True])
def test_the_next_run_carries_on_unless_the_file_has_changed(hub, weights, changed):
    earlier = b"?" + weights[1:] if changed else weights
    hub.answers = [checked(earlier, cut=1000), answer(b"", 403), checked(weights)]
    features(status=1)
    features()
    assert [asked for _, asked in hub.asked[2:]] == ["bytes=1000-", *[None] * changed]
    assert [path.read_bytes() == weights for path in cached()] == [True]


def test_a_download_goes_under_hf_home(hub, weights, monkeypatch):
    hub.answers = [answer(weights)]
    monkeypatch.setenv("HF_HOME", "home")
    features()
    assert (len(cached("home")), cached()) == (1, [])


def test_offline_it_takes_hugging_faces_cache_or_is_refused(hub, encoder, monkeypatch):
    monkeypatch.setenv("HF_HOME", "home")
    monkeypatch.setenv("HF_HUB_OFFLINE", "True")
    draw_pictures("drawn", 1, 1)
    assert "HF_HUB_OFFLINE" in refusal("features", "drawn", output="out")

    folder = Path("home/hub/models--owner--tiny")
    for part in ["refs", "snapshots/abc"]:
        (folder / part).mkdir(parents=True)
    (folder / "refs/main").write_text("abc")
    (folder / "snapshots/abc/model.safetensors").symlink_to(encoder)
    features()
    assert hub.asked == []
