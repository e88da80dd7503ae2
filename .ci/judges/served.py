"""Runs `stagelift serve` for a judge, which from this import on can reach nothing else."""

import contextlib
import json
import subprocess
import sys

refused = []


def loopback_only(event, args):
    """Stops any look-up or connection but to the server, before it is made."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto"):
        host = args[1][0]
    else:
        return
    if host != "127.0.0.1":
        refused.append(host)
        raise PermissionError(f"the judge reaches only 127.0.0.1, not {host}")


sys.addaudithook(loopback_only)


@contextlib.contextmanager
def serve(binary, password):
    command = [binary, "serve", "--local", "served.db", "--port", "0", "--password", password, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            entry = json.loads(server.stdout.readline())
            if "error" in entry:
                raise RuntimeError(entry["error"])
            yield entry
        finally:
            server.terminate()
