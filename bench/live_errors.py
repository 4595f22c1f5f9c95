"""How soon the language server reports a mistake, beside how long the file takes to assemble."""
import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from figures import Figure, Figures
from measure import COREWRIGHT, run
from mixes import mix

LINES = 10_000
ROUNDS = 31


class Server:
    def __init__(self, target: str) -> None:
        self.process = subprocess.Popen([COREWRIGHT, "lsp", "-t", target], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        self.ask("initialize", {}, id=1)

    def ask(self, method: str, parameters: object, **fields: object) -> Any:
        """Gives the next message that comes."""
        assert self.process.stdin and self.process.stdout
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **fields})
        self.process.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self.process.stdin.flush()
        length = int(self.process.stdout.readline().split()[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def seconds_to_report(self, uri: str, line: int, old: str, new: str) -> float:
        start, end = ({"line": line, "character": column} for column in (0, len(old)))
        began = time.perf_counter()
        report = self.ask("textDocument/didChange", {
            "textDocument": {"uri": uri},
            "contentChanges": [{"range": {"start": start, "end": end}, "text": new}]})
        seconds = time.perf_counter() - began
        lines = [found["range"]["start"]["line"] for found in report["params"]["diagnostics"]]
        if lines != ([line] if new else []):
            raise SystemExit("the language server gave a wrong result")
        return seconds


def after_a_key() -> Figures:
    """These are wall times, since the server does not end. Its folder holds other sources too."""
    for target in "ember", "eclair":
        Path(f"{target}.s").write_text(mix(target, LINES)[0])
    for target in "ember", "eclair":
        path = Path(f"{target}.s").resolve()
        server, uri = Server(target), path.as_uri()
        server.ask("textDocument/didOpen", {"textDocument": {"uri": uri, "text": path.read_text()}})
        builds, reports = [], []
        for _ in range(ROUNDS):
            began = time.perf_counter()
            run(COREWRIGHT, "build", "-t", target, path, "-f", "bin", "-o", "-")
            builds.append(time.perf_counter() - began)
            reports.append(server.seconds_to_report(uri, LINES // 2, "", "? "))
            server.seconds_to_report(uri, LINES // 2, "? ", "")
        server.process.communicate()
        build, report = statistics.median(builds), statistics.median(reports)
        yield Figure(f"A mistake in {LINES:,} lines for `{target}`: time to report / to assemble",
                     report / build, f"{report * 1000:.2f} and {build * 1000:.2f} ms", most=2)
