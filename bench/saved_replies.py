"""A file of one server's replies, which lets a benchmark go on where it stopped."""

import hashlib
import json
import threading
import time
from pathlib import Path
from typing import Any

from servers import Json


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


class SavedReplies:
    """Has one line for each request: {"id", "request" as a digest, "seconds", "reply"}.

    Requests overlap, so a reply's seconds are those since the reply before. They add up to the time that the run took.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.Lock()
        self.last_reply = time.perf_counter()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            # A run that was killed may have left half a line.
            whole = file.read().rpartition(b"\n")[0]
            file.truncate(len(whole) + 1 if whole else 0)
        self.entries = {(entry["id"], entry["request"]): entry for entry in map(json.loads, whole.splitlines())}

    def has(self, case: str, request: Json) -> bool:
        return (case, digest(request)) in self.entries

    def get(self, case: str, request: Json) -> Json:
        entry: Json = self.entries[case, digest(request)]
        return entry

    def start_clock(self) -> None:
        self.last_reply = time.perf_counter()

    def add(self, case: str, request: Json, reply: Json) -> None:
        with self.lock, self.path.open("a") as file:
            now = time.perf_counter()
            entry = {"id": case, "request": digest(request), "seconds": now - self.last_reply, "reply": reply}
            self.last_reply = now
            self.entries[case, digest(request)] = entry
            file.write(json.dumps(entry) + "\n")
