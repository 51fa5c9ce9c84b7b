"""What `--serve` answers, what it refuses, and what it leaves alone."""

import json
import socket
import subprocess
from pathlib import Path
from random import Random

import pytest
from served import Served, eventually

SMALL = "plummer --set generate.count=2000"
JPEG = b"\xff\xd8\xff"


@pytest.fixture
def viewer(device):
    with Served(f"view {SMALL} --device {device} --serve") as served:
        yield served


def exchange(served, request):
    """The status line, or nothing if the connection was closed without one."""
    with socket.create_connection(("127.0.0.1", served.port), timeout=90) as connection:
        try:
            connection.sendall(request)
            return connection.recv(100).split(b"\r\n")[0]
        except ConnectionError:
            return b""


def test_it_listens_on_loopback_alone(viewer):
    sockets = [line.split() for name in ("tcp", "tcp6") for line in table_of_sockets(name)]
    listening = [row[1] for row in sockets if row[1].endswith(f":{viewer.port:04X}") and row[3] == "0A"]
    assert listening == [f"0100007F:{viewer.port:04X}"]


def table_of_sockets(name):
    table = Path("/proc/net", name)
    return table.read_text().splitlines()[1:] if table.exists() else []


def test_each_request_needs_the_token_a_loopback_host_and_its_own_origin(viewer):
    quit_key = '[{"kind": "text", "text": "q"}]'
    assert len(viewer.token) == 32
    for path, body in (("/", None), ("/frame?after=0", None), ("/input", quit_key)):
        for token in ("", viewer.token[:-1], viewer.token + "0", "0" * 32):
            assert viewer.request(path, body, token=token)[0] == 403
        for host in ("example.invalid", f"localhost.example.invalid:{viewer.port}", ""):
            assert viewer.request(path, body, {"Host": host})[0] == 403
        for origin in ("http://example.invalid", "null", "http://127.0.0.1:1"):
            assert viewer.request(path, body, {"Origin": origin})[0] == 403
    through_a_tunnel = {"Host": "localhost:9", "Origin": "http://localhost:9"}
    assert b"<canvas>" in viewer.request("/", None, through_a_tunnel)[1]
    assert viewer.frame_after(3)[0].startswith(JPEG)

    assert viewer.request("/input", quit_key)[0] == 204
    assert viewer.process.wait(90) == 0


def test_large_and_malformed_requests_are_refused_and_it_goes_on(viewer):
    bad_events = ('[{"kind": "dance"}]', '[{"kind": "size", "x": 1e300}]')
    for body in ("", "{}", "[1]", "[" * 16000, b"\xff", *bad_events):
        assert viewer.request("/input", body)[0] == 400
    assert viewer.request("/frame?after=-1")[0] == 400
    assert viewer.request("/viewer.html")[0] == 404
    start = f"POST /input?token={viewer.token} HTTP/1.1\r\nHost: localhost\r\n".encode()
    assert b" 413 " in exchange(viewer, start + b"Content-Length: 99999999999\r\n\r\n")
    assert b" 411 " in exchange(viewer, start + b"Transfer-Encoding: chunked\r\n\r\n")
    for request in (start + b"Long: " + b"x" * 100_000 + b"\r\n\r\n", b"\x16\x03\x01 nonsense\r\n\r\n"):
        assert b" 20" not in exchange(viewer, request)

    viewer.send({"kind": "size", "x": -5, "y": 0}, {"kind": "wheel", "x": 9e4}, {"kind": "key", "text": "?"})
    assert viewer.frame_after(viewer.frame_after(0)[1] + 3)[0].startswith(JPEG)
    assert viewer.interrupt() == 0


def test_random_events_and_damaged_requests_do_no_harm(viewer):
    random = Random(1)
    places = [0, -1, 0.5, 99999, -99999, 1e-320, *range(10, 700, 23)]
    # No key quits, and none of these texts is a path.
    texts = [
        "",
        " ",
        "s",
        "r",
        "k",
        "b",
        "f",
        "c",
        "1",
        "2",
        "4",
        "5",
        "6",
        "Tab",
        "Enter",
        "Escape",
        "%n%s",
        "\0",
        "🌑",
        "9" * 400,
    ]
    for _ in range(40):
        events = [
            {
                "kind": random.choice(["pointer", "pointer", "button", "button", "wheel", "key", "text"]),
                "x": random.choice(random.choice([places, [0, 1, 2]])),
                "y": random.choice(places),
                "text": random.choice(texts),
                **{flag: random.random() < 0.4 for flag in ("down", "shift", "control")},
            }
            for _ in range(10)
        ]
        viewer.send(
            *events,
            {"kind": "size", "x": random.choice(places[:3] + places[6:]), "y": random.choice(places[6:])},
        )
        body = json.dumps(events[:1]).encode()
        head = f"POST /input?token={viewer.token} HTTP/1.1\r\nHost: localhost\r\n"
        head += f"Content-Length: {len(body)}\r\n\r\n"
        for _ in range(10):
            request = bytearray(head.encode() + body)
            start = random.randrange(len(request))
            request[start : start + random.randrange(4)] = random.randbytes(random.randrange(4))
            with socket.create_connection(("127.0.0.1", viewer.port)) as connection:
                connection.sendall(request)
    assert viewer.frame_after(viewer.frame_after(0)[1] + 3)[0].startswith(JPEG)
    assert viewer.interrupt() == 0


def test_a_port_that_is_taken_is_named_before_anything_is_written(viewer):
    command = f"starling run {SMALL} --out out --serve {viewer.port}".split()
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert outcome.returncode == 1
    assert f"cannot serve on port {viewer.port}" in outcome.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("scene", ["plummer --steps 600", "evrard --until 1.2"])
def test_a_watched_job_has_the_bits_of_an_unwatched_one_whatever_its_browsers_do(device, scene):
    job = f"run {scene} --set generate.count={3000 if device == 'cpu' else 300_000} --device {device}"
    subprocess.run(f"starling {job} --out alone".split(), check=True, capture_output=True)
    with Served(f"{job} --out watched --serve") as served:
        # These never read their frames, and never finish their request.
        stalled = [socket.create_connection(("127.0.0.1", served.port)) for _ in range(3)]
        ask = f"GET /frame?after=0&token={served.token} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        for connection, request in zip(stalled, (200 * ask, ask, ask[:20]), strict=True):
            connection.sendall(request)
        stalled.pop(1).close()
        served.send(*({"kind": "text", "text": key} for key in " rsqvw"))

        sizes, number = [], 0
        try:
            while True:
                frame, number = served.frame_after(number)
                sizes.append(len(frame))
        except OSError:
            eventually(lambda: served.process.poll() is not None, "the end")
        for connection in stalled:
            connection.close()
        assert served.process.returncode == 0, served.said()
    assert len(set(sizes)) > 2
    for file in (*Path("alone").glob("*.hdf5"), Path("alone/diagnostics.csv")):
        assert file.read_bytes() == Path("watched", file.name).read_bytes(), file
    assert not Path("starling-output").exists()


def test_a_job_of_several_ranks_can_be_watched(monkeypatch):
    monkeypatch.setenv("STARLING_OVERSUBSCRIBE", "1")
    with Served(f"run {SMALL} --gpus 2 --until 1e6 --set output.interval=0 --out watched --serve") as served:
        frames, number = set(), 0
        while len(frames) < 5:
            frame, number = served.frame_after(number)
            frames.add(frame)
        served.process.terminate()
        assert served.process.wait() == 128 + 15
        assert "no longer be watched" not in served.said()
