"""Runs a program in a tmux server of its own, presses keys and reads the screen."""

import subprocess
import sys
import time
from pathlib import Path

import regex

SPINNER = "[⠀-⣿]|redrawing…|comparing…|listing…|filtering…|profiling…"
PATIENCE = 90  # Seconds.


def plain(capture):
    return regex.sub(r"\x1b\[[0-9;]*m", "", capture)


class Terminal:
    """A window of columns by rows. The program sees only the environment that is given."""

    def __init__(self, command, environment, folder, columns, rows):
        self.columns, self.rows = columns, rows
        self.socket = Path(folder) / "tmux"
        self.film = []  # Each different capture, with the time at which it was first seen.
        variables = [f"{name}={value}" for name, value in environment.items()]
        self.tmux("new-session", "-d", "-x", columns, "-y", rows, "-c", folder, "env", "-i", "TERM=xterm-256color", "LANG=C.UTF-8", *variables, *command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")

    def tmux(self, *arguments):
        command = [Path(sys.prefix) / "bin/tmux", "-u", "-f", "/dev/null", "-S", self.socket, *arguments]
        return subprocess.run([str(a) for a in command], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    def capture(self):
        capture = self.tmux("capture-pane", "-e", "-p", "-N").removesuffix("\n")
        if not self.film or self.film[-1][0] != capture:
            self.film.append((capture, time.monotonic()))
        return capture

    def wait(self, pattern, busy=False):
        """Returns the first whole frame that shows pattern and, unless busy, no work in progress."""
        deadline, before = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            capture = self.capture()
            text = plain(capture)
            if capture == before and regex.search(pattern, text) and (busy or not regex.search(SPINNER, text)):
                return capture
            before = capture
            time.sleep(0.03)
        raise SystemExit(f"{pattern!r} did not come on the screen:\n{text}")

    def press(self, key, pattern, busy=False):
        """Sends one of tmux's key names, or else text, and waits for the screen to change and show pattern."""
        before, deadline = self.capture(), time.monotonic() + 5
        self.tmux("send-keys", "--", key)
        while self.capture() == before and time.monotonic() < deadline:
            time.sleep(0.01)
        return self.wait(pattern, busy)
