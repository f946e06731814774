"""Runs `regard serve` on a free port of loopback, and talks to it."""

import contextlib
import http.client
import json
import socket
from urllib.parse import urlsplit

from program import STOP, TIMEOUT, decoding, running, wait_until


class Server:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().decode().strip()
        assert self.address, process.stderr.read().decode()
        self.port = urlsplit(self.address).port

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), TIMEOUT)

    def request(self, method, path, body=None, **headers):
        """The response, with its body as `text`. Keywords are headers."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        with contextlib.closing(connection):
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, named)
            return with_text(connection.getresponse())

    def get(self, path):
        return json_of(self.request("GET", path))

    def post(self, path="/translate", status=200, **fields):
        response = self.request("POST", path, json.dumps(fields), Content_Type="application/json")
        return json_of(response, status)

    def error(self, status, path="/translate", **fields):
        return self.post(path, status, **fields)["error"]

    def metric(self, name):
        rows = self.request("GET", "/metrics").text.splitlines()
        return float(dict(row.rsplit(" ", 1) for row in rows)[f"regard_{name}"])

    def wait_for(self, name, value):
        wait_until(lambda: self.metric(name) == value, self.process)

    def stop(self):
        """Its messages. It must end well, which under a sanitizer means with no report."""
        self.process.send_signal(STOP)
        return self.wait()

    def wait(self):
        messages = self.process.communicate(timeout=TIMEOUT)[1].decode()
        assert self.process.returncode == 0, messages
        return messages


@contextlib.contextmanager
def serving(model, **flags):
    with running("serve", **decoding(model, **{"port": 0} | flags)) as process:
        server = Server(process)
        yield server
        if process.returncode is None:
            server.stop()


def with_text(response):
    response.text = response.read().decode()
    return response


def json_of(response, status=200):
    assert (response.status, response.getheader("Content-Type")) == (status, "application/json"), (
        response.text
    )
    return json.loads(response.text)


def raw_request(**fields):
    """The bytes of a request to translate."""
    body = json.dumps(fields).encode()
    return b"POST /translate HTTP/1.1\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)


def response_on(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return with_text(response)


def multipart(**fields):
    """A body and its type, for Server.request. Bytes, or (name, bytes), are sent as a file."""
    body = b""
    for name, value in fields.items():
        file, value = value if isinstance(value, tuple) else ("a;b.png", value)
        is_file = isinstance(value, bytes)
        label = f'name="{name}"' + (f'; filename="{file}"' if is_file else "")
        body += f"--cut\r\nContent-Disposition: form-data; {label}\r\n\r\n".encode()
        body += (value if is_file else str(value).encode()) + b"\r\n"
    return {"body": body + b"--cut--\r\n", "Content_Type": "multipart/form-data; boundary=cut"}
