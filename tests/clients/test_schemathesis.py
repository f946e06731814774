"""Requests made up from the OpenAPI description get no 5xx, and only answers that it describes."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pictures import draw_pictures, needs_pictures, write_encoder
from program import TIMEOUT, run, write
from server import serving
from tasks import QUICK

# A schema cannot say that a language is served, that two lists are as long as each other, or that
# bytes are a picture. So a request that fits it may still be refused.
CONFIG = """
[checks.positive_data_acceptance]
expected-statuses = ["200", "400", "413"]
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def close_objects(node):
    """The description leaves room for later members, but today's answers must have none."""
    if isinstance(node, dict):
        if node.get("type") == "object" and "properties" in node:
            node["additionalProperties"] = False
        for name, inner in node.items():
            if name not in ("requestBody", "Language"):  # /languages extends that one
                close_objects(inner)
    elif isinstance(node, list):
        for inner in node:
            close_objects(inner)


def answered_in_trial(server, key=None):
    """The routes that gave a 200 to one of Schemathesis's requests."""
    Path("schemathesis.toml").write_text(CONFIG)
    description = server.get("/openapi.json")
    close_objects(description)
    Path("openapi.json").write_text(json.dumps(description))
    line = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json"]
    line += ["--url", server.address]
    line += ["--checks", "all", "--max-examples", "50", "--seed", "1", "--no-color"]
    header = {"Authorization": f"Bearer {key}"} if key else {}
    for name, value in header.items():
        line += ["--header", f"{name}: {value}"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=4 * TIMEOUT)
    assert done.returncode == 0, done.stdout + done.stderr
    metrics = server.request("GET", "/metrics", **header).text
    assert 'status="5' not in metrics
    return set(re.findall(r'route="(.*?)",status="200"', metrics))


@pytest.mark.parametrize(("name", "key"), [("en-de", None), ("forms", "sesame")])
def test_text(models, name, key):
    with serving(models[name], api_key=key) as server:
        # A schema cannot say how a file's name must end.
        routes = set(server.get("/openapi.json")["paths"]) - {"/translate_file"}
        assert answered_in_trial(server, key) >= routes


@needs_pictures
def test_pictures():
    table = write("captions.tsv", draw_pictures("drawn", 4, 1))
    encoder = write_encoder("encoder.safetensors")
    files = {"images": "drawn", "image_encoder": encoder, "feature_cache": "kept"}
    run("train", train=table, model="eye.regard", epochs=1, **files, **QUICK)
    with serving("eye.regard") as server:
        assert "/models" in answered_in_trial(server)
        assert server.metric('request_seconds_count{route="/caption",status="400"}') > 0
