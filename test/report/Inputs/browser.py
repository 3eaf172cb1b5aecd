"""Drives a headless Chromium with real mouse and key events, through its DevTools pipe."""

import base64
import json
import os
import subprocess
from pathlib import Path
from typing import Any

KEY_CODES = {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "End": 35, "Home": 36}


class Browser:
    """One tab. A script's exception or a request for anything but the page fails the test."""

    def __init__(self) -> None:
        flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update",
                 "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
                 f"--user-data-dir={Path('profile').resolve()}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads commands from descriptor 3 and answers on 4.
        self._process = subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *flags],
                                         stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                         env={**os.environ, "HOME": os.getcwd()})
        self._unread = b""
        self._events: list[str] = []
        self._last_id = 0
        self._session: dict[str, str] = {}
        target = self._call("Target.createTarget", url="about:blank")["targetId"]
        self._call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self._session = self._call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self._call(f"{domain}.enable")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.terminate()
        self._process.wait()

    def _receive(self) -> Any:
        assert self._process.stdout is not None
        while b"\0" not in self._unread:
            piece = os.read(self._process.stdout.fileno(), 1 << 20)
            assert piece, "Chromium has ended"
            self._unread += piece
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        self._events.append(message.get("method", ""))
        assert message.get("method") != "Runtime.exceptionThrown", message
        if message.get("method") == "Network.requestWillBeSent":
            assert message["params"]["type"] == "Document", message
        return message

    def _call(self, method: str, **parameters: object) -> Any:
        assert self._process.stdin is not None
        self._last_id += 1
        command = {"id": self._last_id, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, path: str, width: int = 1400, height: int = 800) -> None:
        self._call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self._events.clear()
        self._call("Page.navigate", url=Path(path).resolve().as_uri())
        while "Page.loadEventFired" not in self._events:
            self._receive()

    def evaluate(self, expression: str) -> Any:
        answer = self._call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    @staticmethod
    def _visible(selector: str, containing: str = "") -> str:
        return (f"[...document.querySelectorAll({json.dumps(selector)})]"
                f".filter((node) => node.getClientRects().length > 0 && node.textContent.includes({json.dumps(containing)}))")

    def texts(self, selector: str) -> list[str]:
        """Of the elements that are displayed, with each run of white space as one space."""
        return [" ".join(text.split()) for text in self.evaluate(f"{self._visible(selector)}.map((node) => node.textContent)")]

    def text(self, selector: str) -> str:
        (only,) = self.texts(selector)
        return only

    def box(self, selector: str, containing: str = "") -> dict[str, float]:
        found: dict[str, float] = self.evaluate(f"{self._visible(selector, containing)}[0].getBoundingClientRect().toJSON()")
        return found

    def scroll_to(self, selector: str, containing: str = "") -> None:
        self.evaluate(f"{self._visible(selector, containing)}[0].scrollIntoView({{block: 'center'}})")

    def click(self, selector: str, containing: str = "") -> None:
        """Wherever it is now: what is out of sight gets no click."""
        box = self.box(selector, containing)
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                       x=box["x"] + box["width"] / 2, y=box["y"] + box["height"] / 2)

    def press(self, *keys: str) -> None:
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self._call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def save_picture(self, path: str) -> None:
        Path(path).write_bytes(base64.b64decode(self._call("Page.captureScreenshot")["data"]))
