"""What a running server says of itself: its OpenAPI description, and its metrics' names."""

import json
import re

from server import serving

WORDING = {"description", "summary", "example", "title"}
# Levels that say nothing once their members are named.
SILENT = {"paths", "content", "schema", "components"}


def flattened(node, path):
    """A line for each object's plain members, and one for each item of a list of plain values."""
    if isinstance(node, list):
        if path[-1] == "required" and "requestBody" in path:  # one more would be a break
            yield f"{' '.join(path)}: {', '.join(sorted(node))}"
            return
        for item in node:
            yield from flattened(item, path)
    elif isinstance(node, dict):
        names_fields = path[-1:] == ["properties"]
        members = {key: node[key] for key in sorted(node) if names_fields or key not in WORDING}
        for key, value in members.items():
            if key == "type" and isinstance(value, list):
                members[key] = "|".join(value)
        plain = [
            f"{k} {json.dumps(v)}" for k, v in members.items() if not isinstance(v, dict | list)
        ]
        if plain:
            yield f"{' '.join(path)}: {', '.join(plain)}".replace('"', "")
        for key, value in members.items():
            if isinstance(value, dict | list):
                yield from flattened(value, path if key in SILENT else [*path, key])
    else:
        yield f"{' '.join(path)}: {json.dumps(node)}".replace('"', "")


def described(text_model, captioner):
    """With a model of each kind and a key, the server offers all that it has."""
    with serving([text_model, captioner], api_key="secret") as server:
        api = server.get("/openapi.json")
        metrics = server.request("GET", "/metrics", Authorization="Bearer secret").text
    del api["info"], api["openapi"]
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            for scheme in operation.pop("security", []):
                yield f"{path} {method} security: {', '.join(scheme)}"
    yield from flattened(api, [])
    yield from (f"metric {each}" for each in re.findall(r"^# TYPE (.*)", metrics, re.MULTILINE))
