"""Firefox over WebDriver BiDi. Playwright drives only a build of its own, which it downloads."""

import json
import re
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from driving import SLOW


@contextmanager
def started(program, profile):
    """Without DNS or a proxy, it reaches none of the services that it calls at its start."""
    (profile / "user.js").write_text(
        'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
    )
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(m[0] for line in process.stderr if (m := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._ask("session.new", capabilities={})
        self._tab = {"context": self._ask("browsingContext.create", type="tab")["context"]}
        size = {"width": 1024, "height": 768}
        self._ask("browsingContext.setViewport", **self._tab, viewport=size)

    def open(self, address):
        self._ask("browsingContext.navigate", **self._tab, url=address, wait="complete")

    def evaluate(self, expression):
        reply = self._ask(
            "script.evaluate", expression=expression, target=self._tab, awaitPromise=False
        )
        return reply["result"]

    def find(self, selector, text=""):
        """The first such element, once the page has been drawn with it."""
        search = f"""document.querySelector("[data-test-script-state=notRunning]") &&
            [document, ...[...document.querySelectorAll("*")].map((each) => each.shadowRoot)]
            .flatMap((root) => [...root?.querySelectorAll({json.dumps(selector)}) ?? []])
            .find((each) => each.textContent.includes({json.dumps(text)}))"""
        deadline = time.monotonic() + SLOW
        while time.monotonic() < deadline:
            time.sleep(0.3)
            if node := self.evaluate(search).get("sharedId"):
                return {"sharedId": node}
        raise TimeoutError(f"{selector} {text}")

    def click(self, selector, text=""):
        element = self.find(selector, text)
        scroll = "(element) => element.scrollIntoView({block: 'center'})"
        self._ask(
            "script.callFunction",
            functionDeclaration=scroll,
            arguments=[element],
            target=self._tab,
            awaitPromise=False,
        )
        steps = [
            {
                "type": "pointerMove",
                "x": 0,
                "y": 0,
                "origin": {"type": "element", "element": element},
            },
            *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")),
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._ask("input.performActions", **self._tab, actions=[mouse])

    def upload(self, selector, path):
        self._ask("input.setFiles", **self._tab, element=self.find(selector), files=[str(path)])

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(SLOW))
        assert reply["type"] == "success", reply
        return reply["result"]
