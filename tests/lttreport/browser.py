# SPDX-License-Identifier: GPL-2.0
"""Pages in a headless Chromium or Firefox, driven through WebDriver BiDi with real input."""

import base64
import itertools
import json
import os
import re
import signal
import subprocess
import threading

import websocket

WIDTH, HEIGHT = 1440, 900
TIMEOUT = 300

CHROMIUM = ["--headless", *["--no-sandbox"] * (os.geteuid() == 0), "--disable-gpu",
            "--disable-background-networking", "--disable-sync", "--disable-component-update",
            "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND"]
FIREFOX = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False,
           "network.connectivity-service.enabled": False, "dom.ipc.processPrelaunch.enabled": False}

# WebDriver's codes for keys that are not characters.
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008", "Escape": "\ue00c",
        "PageDown": "\ue00f", "Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}

# Until what has changed is drawn, and is in the URL.
SETTLE = """
    const { view } = await import("ltt/main.js").then(main => main.started);
    while (view.frame || view.urlIsStale)
        await new Promise(requestAnimationFrame);
"""


def loaded(page):
    """The markup of any page or picture in Chromium, once its scripts have run."""
    return subprocess.run(
        ["chromium", *CHROMIUM, f"--window-size={WIDTH},{HEIGHT}", "--dump-dom",
         f"--user-data-dir={page.parent / 'profile'}", page.as_uri()],
        env=environment(page.parent), capture_output=True, text=True, check=True,
        timeout=TIMEOUT).stdout


def environment(home):
    return {"HOME": str(home), "PATH": os.defpath}


class Browser:
    """`home` is an empty directory. `forced_colours` is for Firefox, as in high contrast."""

    def __init__(self, name, home, forced_colours=False):
        self.name, self.numbers, self.errors = name, itertools.count(), []
        capabilities = {}
        if name == "firefox":
            wanted = FIREFOX | ({"browser.display.document_color_use": 2} if forced_colours else {})
            (home / "user.js").write_text("".join(
                f'user_pref("{key}", {json.dumps(value)});\n' for key, value in wanted.items()))
            command = ["firefox-esr", "--headless", "--no-remote", "--profile", home,
                       "--remote-debugging-port=0"]
        else:
            command = ["chromedriver", "--port=0"]
            capabilities = {"goog:chromeOptions": {
                "args": [*CHROMIUM, f"--user-data-dir={home / 'profile'}"]}}
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env=environment(home), text=True, errors="replace", start_new_session=True)
        try:
            self.socket = websocket.create_connection(
                f"ws://127.0.0.1:{self.read_port()}/session", timeout=TIMEOUT, suppress_origin=True,
                skip_utf8_validation=True, http_no_proxy=["127.0.0.1"])
            self.send("session.new", capabilities={"alwaysMatch": capabilities})
            self.send("session.subscribe", events=["log.entryAdded"])
            self.context = self.send("browsingContext.create", type="tab")["context"]
            self.resize(WIDTH, HEIGHT)
        except BaseException:
            self.kill()
            raise

    def read_port(self):
        watchdog = threading.Timer(TIMEOUT, self.process.kill)
        watchdog.start()
        said = ""
        for line in self.process.stdout:
            said += line
            if found := re.search(r"(?:listening on ws://.*:|successfully on port )(\d+)", line):
                watchdog.cancel()
                # A full pipe would stop it.
                threading.Thread(target=self.process.stdout.read, daemon=True).start()
                return found[1]
        watchdog.cancel()
        raise RuntimeError(f"{self.name} did not start:\n{said}")

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.socket.shutdown()

    def send(self, method, **parameters):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv())).get("id") != number:
            if message.get("params", {}).get("level") == "error":
                self.errors.append(message["params"])
        if message["type"] == "error":
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

    def run(self, body):
        """What the body of an async function returns, by way of JSON."""
        result = self.send(
            "script.evaluate", target={"context": self.context}, awaitPromise=True,
            expression=f"(async () => {{ {body} }})().then(value => JSON.stringify(value ?? null))")
        if result["type"] != "success":
            raise RuntimeError(result["exceptionDetails"])
        return json.loads(result["result"]["value"])

    def resize(self, width, height):
        self.send("browsingContext.setViewport", context=self.context,
                  viewport={"width": width, "height": height})

    def load(self, url):
        # Else a change of the fragment alone would keep the page.
        for each in "about:blank", url:
            self.send("browsingContext.navigate", context=self.context, url=each, wait="complete")

    def open(self, page, fragment=""):
        self.load(f"{page.as_uri()}#{fragment}")
        self.run(SETTLE)

    def perform(self, *sources):
        self.send("input.performActions", context=self.context, actions=sources)
        self.run(SETTLE)

    def press(self, *keys):
        """Each is the name of a key, or characters to type."""
        for word in keys:
            self.perform({"type": "key", "id": "keys", "actions": [
                {"type": kind, "value": key}
                for key in KEYS.get(word, word) for kind in ("keyDown", "keyUp")]})

    def mouse(self, *steps):
        """Each is a point to move to, "Down" or "Up"."""
        self.perform({"type": "pointer", "id": "mouse", "actions": [
            {"type": f"pointer{step}", "button": 0} if isinstance(step, str) else
            {"type": "pointerMove", "x": round(step[0]), "y": round(step[1])} for step in steps]})

    def wheel(self, point, down):
        """A browser may deliver the event after it has answered."""
        self.run('window.turned = new Promise(done => addEventListener("wheel", () => done()))')
        self.perform({"type": "wheel", "id": "wheel", "actions": [
            {"type": "scroll", "x": round(point[0]), "y": round(point[1]), "deltaX": 0,
             "deltaY": down}]})
        self.run(f"await window.turned; {SETTLE}")

    def screenshot(self, path):
        shot = self.send("browsingContext.captureScreenshot", context=self.context)
        path.write_bytes(base64.b64decode(shot["data"]))
