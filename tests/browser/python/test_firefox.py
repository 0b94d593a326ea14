"""An exercise, the sliders and the maths in stock Firefox, driven by WebDriver BiDi."""

import json
import os
import shutil
import subprocess
import time
from itertools import count
from urllib.parse import urlsplit

import pytest
from websocket import create_connection

from benchmarks.reader import PATIENCE

SHIFT, ENTER, CONTROL, END, HOME = "\ue008", "\ue007", "\ue009", "\ue010", "\ue011"
OFFLINE = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
DESCENT = """\
def my_descent(gradient, w, alpha, steps):
W = [w]
for _ in range(steps): W.append(W[-1] - alpha * gradient(W[-1]))
return np.array(W)"""


def eventually(look, what):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (found := look()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)
    return found


class Tab:
    def __init__(self, socket):
        self.socket, self.ids, self.requested = socket, count(), []
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        events = ["network.beforeRequestSent"]
        self.send("session.subscribe", events=events, contexts=[self.context])

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv()))["type"] == "event":
            self.requested.append(reply["params"]["request"]["url"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def visit(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")
        self.wait_for("html[data-ready][data-python]")

    def evaluate(self, expression):
        target = {"context": self.context}
        done = self.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return done["result"].get("value")

    def of(self, selector, member):
        return self.evaluate(f"document.querySelector({selector!r}).{member}")

    def count(self, selector):
        return self.evaluate(f"document.querySelectorAll({selector!r}).length")

    def wait_for(self, selector):
        eventually(lambda: self.count(selector), selector)

    def press(self, *chords):
        """Each chord is a string of keys, held down together."""
        actions = []
        for chord in chords:
            actions += [{"type": "keyDown", "value": key} for key in chord]
            actions += [{"type": "keyUp", "value": key} for key in reversed(chord)]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.send("input.performActions", context=self.context, actions=[keyboard])


@pytest.fixture
def tab(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is missing: install it with `apt-get install firefox-esr`")
    (tmp_path / "user.js").write_text(OFFLINE)
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    environment = os.environ | {"HOME": str(tmp_path)}
    firefox = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
    try:
        record = tmp_path / "WebDriverBiDiServer.json"
        port = json.loads(eventually(lambda: record.exists() and record.read_text(), "Firefox"))
        address = f"ws://127.0.0.1:{port['ws_port']}/session"
        tab = Tab(create_connection(address, PATIENCE / 1000, suppress_origin=True))
        yield tab
        tab.socket.close()
    finally:
        firefox.terminate()
        firefox.wait()
    assert {urlsplit(url).hostname for url in tab.requested} - {None} == {"127.0.0.1"}


def moves(tab, slider):
    tab.of(f"{slider} input", "focus()")
    tab.press(HOME)
    first = tab.of(f"{slider} .mlr-stage", "innerHTML")
    tab.press(END)
    return tab.of(f"{slider} .mlr-stage", "innerHTML") != first


def test_the_maths_a_built_slider_an_exercise_and_its_slider(tab, host):
    tab.visit(f"{host}exercises/01_costs.html")
    assert tab.count("article .math:has(mjx-container)") == tab.count("article .math") > 0
    assert tab.count("mjx-merror") == 0
    assert moves(tab, ".mlr-slider")

    cell = "[data-exercise=gradient-descent]"
    tab.of(f"{cell} [role=textbox]", "focus()")
    tab.wait_for(f"{cell} .cm-content:focus")
    tab.press(CONTROL + "a", *DESCENT.replace("\n", ENTER), SHIFT + ENTER)
    tab.wait_for(f"{cell} .py-primary[aria-disabled=false]")
    assert tab.of(f"{cell} .py-status", "textContent") == "Correct.", tab.of(cell, "innerText")
    assert moves(tab, ".py-check .mlr-slider")
