import os
import signal
import threading
import time

import pytest

import starling


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    try:
        starling.gravity([[0, 0, 0]], 1, device=request.param)
    except RuntimeError as error:
        if "cannot use a GPU" not in str(error):
            raise
        pytest.skip(str(error))
    return request.param


@pytest.fixture
def ctrl_c():
    """Starts a thread that presses Ctrl-C a moment later, which it can do only while the GIL is free."""

    def press():
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: threading.Thread(target=press).start()
    signal.signal(signal.SIGINT, usual)
