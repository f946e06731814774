"""Who may call the server, how much they may ask, and clients that are slow or gone."""

import contextlib
import resource
import signal
import subprocess

import pytest
from program import command, decoding, wait_until
from server import Server, json_of, raw_request, response_on, serving

# Each word's output is then a thousand tokens, so this is minutes of work.
SLOW = {"min_length_ratio": 1000, "max_length_ratio": 1000, "batch_size": 1}
ENDLESS = raw_request(q=["one two"] * 20_000, beam_size=16)
ROOMY = {"max_sentences": 20_000, "max_characters": 200_000}


@pytest.fixture(scope="module")
def server(model):
    with serving(model, max_body_bytes=5000, max_characters=3000, max_sentences=4) as server:
        yield server


def is_closed(client):
    with contextlib.suppress(ConnectionResetError):
        return client.recv(1) == b""
    return True


def test_it_listens_on_loopback_and_warns_of_nothing(model):
    with serving(model) as server:
        assert server.address == f"http://127.0.0.1:{server.port}"
        assert "warning" not in server.stop()


@pytest.mark.parametrize("key", [None, "sesame"])
def test_a_wide_address_needs_a_key_or_gets_a_warning(model, key):
    with serving(model, host="0.0.0.0", api_key=key) as server:
        assert ("--api-key" in server.stop()) == (key is None)


@pytest.mark.parametrize("from_flag", [True, False])
def test_the_key(model, monkeypatch, from_flag):
    monkeypatch.setenv("REGARD_API_KEY", "other" if from_flag else "sesame")
    with serving(model, api_key="sesame" if from_flag else None) as server:
        assert "api_key" in server.error(401, q="one")
        for wrong in ["sesam", "sesamesesame", "other"]:
            assert "wrong" in server.error(403, q="one", api_key=wrong)
        assert server.post(q="one", api_key="sesame") == {"translatedText": "eins"}
        assert server.request("GET", "/metrics").status == 401
        assert server.request("GET", "/metrics", Authorization="Bearer sesame").status == 200
        for field, bearer, status in [("x", "sesame", 200), ("sesame", "x", 200), ("x", "y", 403)]:
            both = f"/metrics?api_key={field}"
            assert server.request("GET", both, Authorization=f"Bearer {bearer}").status == status
        assert server.get("/frontend/settings")["keyRequired"]
        assert "sesame" not in server.stop()


def test_other_sites_pages_are_kept_out(server):
    def status(**headers):
        return server.request("POST", "/translate", "q=one", **headers).status

    assert [status(Host=host) for host in ["localhost:1", "[::1]", "a.localhost"]] == [200] * 3
    assert [status(Host=host) for host in ["site.test", "localhost.site.test", "a b"]] == [403] * 3
    assert status(Origin=server.address) == status(Origin="moz-extension://name") == 200
    assert status(Origin="https://site.test") == status(Origin="null") == 403


def test_hosts_and_origins_can_be_let_in(model):
    site = "https://site.test"
    with serving(model, allow_host="Proxy.test", allow_origin=site + "/") as server:
        assert server.request("GET", "/health", Host="proxy.test:443").status == 200
        asked = server.request("OPTIONS", "/translate", Origin=site)
        assert (asked.status, asked.getheader("Access-Control-Allow-Origin")) == (204, site)
        assert "Content-Type" in asked.getheader("Access-Control-Allow-Headers")
        refused = server.request("POST", "/translate", Origin=site)
        assert (refused.status, refused.getheader("Access-Control-Allow-Origin")) == (400, site)
        other = server.request("GET", "/health", Origin="https://other.test")
        assert (other.status, other.getheader("Access-Control-Allow-Origin")) == (403, None)


def test_a_body_past_its_limit_gets_413_however_it_comes(server):
    assert server.request("POST", "/translate", b"q=one".ljust(5000, b"&")).status == 200
    for body in [b"q=one".ljust(5001, b"&"), b"x" * 20_000_000, iter([b"x" * 1000] * 2000)]:
        assert "5000 bytes" in json_of(server.request("POST", "/translate", body), 413)["error"]
    with server.connect() as client:  # the answer does not wait for the body
        client.sendall(b"POST /translate HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n")
        assert response_on(client).status == 413


def test_text_past_its_limits_gets_413(server):
    assert server.post(q=["a" * 1500, "b" * 1500])
    assert "--max-characters" in server.error(413, q=["a" * 1500, "b" * 1501])
    assert server.post(q=["one\ntwo\n", "one\ntwo"])
    assert "--max-sentences" in server.error(413, q=["one\ntwo\n", "one\ntwo\n\n"])
    assert "values" in server.error(413, q=[""] * 500)
    assert "attention" in server.error(413, q="one " * 300, attention_weights=True, n_best=2)
    assert server.request("GET", "/health?" + "a" * 40_000).status == 431


def test_large_bodies_share_a_bounded_room_and_small_ones_always_fit(model):
    size = 1 << 20
    start = b"POST /translate HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % size + bytes(size - 1)
    large = b"q=one".ljust(size, b"&")
    with serving(model, idle_timeout=0) as server:
        with contextlib.ExitStack() as stack:
            for _ in range(64):
                stack.enter_context(server.connect()).sendall(start)

            # Until it has read them all, one of them may be refused in the place of this one.
            def is_full():
                stack.enter_context(server.connect()).sendall(start)
                return server.request("POST", "/translate", large).status == 429

            wait_until(is_full, server.process)
            assert server.post(q="one") == {"translatedText": "eins"}
        server.wait_for("connections", 1)
        assert server.request("POST", "/translate", large).status == 200


def test_what_is_not_http_gets_400_and_a_closed_connection(server):
    with server.connect() as client:
        client.sendall(b"\x16\x03\x01 one two\r\n\r\n")
        assert "HTTP" in json_of(response_on(client), 400)["error"]
        assert is_closed(client)


def test_a_client_may_wait_for_leave_to_send(server):
    head, body = raw_request(q="one").split(b"\r\n\r\n")
    with server.connect() as client:
        client.sendall(head + b"\r\nExpect: 100-continue\r\n\r\n")
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(body)
        assert json_of(response_on(client)) == {"translatedText": "eins"}


def test_requests_in_a_row_are_answered_in_order(server):
    last = b"GET /health HTTP/1.1\r\nConnection: close\r\n\r\n"
    with server.connect() as client, client.makefile("rb") as stream:
        client.sendall(raw_request(q="one") + raw_request(q="two") + last)
        answers = stream.read()
    assert answers.index(b"eins") < answers.index(b"zwei") < answers.index(b'"ok"')


def test_a_full_queue_refuses_and_a_vanished_clients_work_is_dropped(model):
    with serving(model, max_queue=2, **SLOW, **ROOMY) as server:
        with server.connect() as first, server.connect() as second:
            first.sendall(ENDLESS)
            server.wait_for("queued_requests", 1)
            assert server.post(q="one")["translatedText"]  # it need not wait for the long one
            second.sendall(ENDLESS)
            server.wait_for("queued_requests", 2)
            refused = server.request("POST", "/translate", "q=one")
            assert (refused.status, refused.getheader("Retry-After")) == (429, "1")
            assert server.get("/health")
        server.wait_for("queued_requests", 0)
        assert server.metric("abandoned_requests_total") == 2
        assert server.metric("sentences_total") < 20_000
        assert server.post(q="one")["translatedText"]


def test_slow_clients_hold_up_no_other(model):
    request = raw_request(q="two")
    with serving(model, idle_timeout=0) as server, contextlib.ExitStack() as stack:
        slow = [stack.enter_context(server.connect()) for _ in request]
        for sent, client in enumerate(slow):
            client.sendall(request[:sent])
        # This one reads nothing, and asks for more than the system will hold for it.
        stack.enter_context(server.connect()).sendall(b"GET / HTTP/1.1\r\n\r\n" * 1000)
        assert server.post(q="one") == {"translatedText": "eins"}
        for sent, client in enumerate(slow):
            client.sendall(request[sent:])
            assert json_of(response_on(client)) == {"translatedText": "zwei"}


@pytest.mark.parametrize("sent", [0, 10, -1])
def test_an_idle_or_stalled_connection_is_closed(model, sent):
    with serving(model, idle_timeout="0.2s") as server, server.connect() as client:
        client.sendall(raw_request(q="one")[:sent])
        assert is_closed(client)


def test_a_new_connection_takes_the_place_of_the_longest_idle(model):
    with (
        serving(model, max_connections=2, idle_timeout=0) as server,
        server.connect() as oldest,
        server.connect() as newer,
    ):
        assert server.metric("crowded_out_connections_total") == 1
        assert is_closed(oldest)
        newer.sendall(raw_request(q="one"))
        assert response_on(newer).status == 200


def test_running_out_of_descriptors_shuts_no_one_out(model):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    line = command("serve", **decoding(model, port=0, idle_timeout=0))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with contextlib.ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(line, preexec_fn=few_files, **pipes))
        stack.callback(process.kill)
        server = Server(process)
        for _ in range(100):
            stack.enter_context(server.connect())
        assert server.post(q="one") == {"translatedText": "eins"}


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_finishes_what_is_under_way(model, stop):
    request = raw_request(q=["one"] * 20)
    with (
        serving(model, idle_timeout=0, **SLOW) as server,
        server.connect() as idle,
        server.connect() as sent,
        server.connect() as sending,
    ):
        sending.sendall(request[:-1])
        sent.sendall(request)
        server.get("/health")
        server.process.send_signal(stop)
        assert is_closed(idle)
        with pytest.raises(ConnectionRefusedError):
            server.connect()
        sending.sendall(request[-1:])
        last = response_on(sending)
        assert json_of(last) == json_of(response_on(sent))
        assert last.getheader("Connection") == "close"
        assert "Stopping" in server.wait()
