"""The npm package of scripts/web, in Node and in a browser."""

import contextlib
import functools
import http.server
import json
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from program import TIMEOUT

PACKAGE = Path(__file__).parents[2] / "build" / "web"
needs_package = pytest.mark.skipif(
    not ((PACKAGE / "index.wasm").exists() and shutil.which("node")),
    reason="scripts/check-web builds the package, and runs this",
)


def install():
    """As npm would, in the current folder."""
    shutil.copytree(PACKAGE, "node_modules/regard-decoder", dirs_exist_ok=True)


def in_node(body, **values):
    """What the `body` of an async function returns. It sees `regard`, `read` and the values."""
    install()
    script = f"""import * as regard from 'regard-decoder';
        import {{readFileSync as read}} from 'node:fs';
        const {{{", ".join(values)}}} = JSON.parse(read(0, 'utf8'));
        console.log(JSON.stringify(await (async () => {{{body}}})()));"""
    result = subprocess.run(
        ["node", "--input-type=module", "--expose-gc", "--eval", script],
        input=json.dumps(values, default=str),
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def site(folder):
    """Serves a folder's files on this machine, and gives the address."""
    handler = functools.partial(Quiet, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
