"""Shows what one client can cost the others, on a heap of 1 GiB.

`refusals` sends what lies past each limit, alone and in floods, while a bystander asks for one small document after
another. The other parts are in neighbours.py: their requests are hard on the server, but mostly within its limits.
"""

import argparse
import itertools
import json
import statistics
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import formwork_build
import jvm_gauges
import neighbours
import servers
import tiny_model
from jvm_gauges import MIB, wait_until
from servers import CHAT, Json, Server

BODY_LIMIT = 8 * MIB
NEARLY_THE_LIMIT = BODY_LIMIT - 1000
FLOOD = 16
BATCH = 16
QUEUE = 256
DISCONNECTS = 10
HELLO = [{"role": "user", "content": "Hello"}]
SERIALS = itertools.count()


def chat(**fields: Any) -> bytes:
    return json.dumps({"messages": HELLO, "max_tokens": 8, **fields}, separators=(",", ":")).encode()


def with_schema(schema: Json) -> bytes:
    """The serial number keeps the server from answering out of its cache."""
    fresh = schema | {"maxProperties": 10**6 + next(SERIALS)}
    return chat(response_format={"type": "json_schema", "json_schema": {"name": "answer", "schema": fresh}})


def nested(depth: int) -> Json:
    return {"items": nested(depth - 1)} if depth else {}


def costly() -> Json:
    """Small, but each of its patterns makes an automaton of thousands of states."""
    first = next(SERIALS) * 1000
    patterns = (f"^[ab]*a[ab]{{12}}{serial}$" for serial in range(first, first + 400))
    return {"properties": {pattern: {"type": "string", "pattern": pattern} for pattern in patterns}}


@dataclass(frozen=True)
class Case:
    name: str
    body: Callable[[], bytes]
    code: str


CASES = (
    Case("A body of 8 MiB and a byte", lambda: b" " * (BODY_LIMIT + 1), "request_too_large"),
    Case("A schema of 3 MiB", lambda: with_schema({"enum": list(range(470_000))}), "schema_too_complex"),
    Case("A schema nested 300 deep", lambda: with_schema(nested(300)), "schema_too_complex"),
    Case("A schema past the work budget", lambda: with_schema(costly()), "schema_too_complex"),
    Case(
        "A prompt of 8 MiB",
        lambda: chat(messages=[{"role": "user", "content": "word " * (NEARLY_THE_LIMIT // 5)}]),
        "context_length_exceeded",
    ),
    Case("240,000 messages", lambda: chat(messages=HELLO * 240_000), "context_length_exceeded"),
    Case("8 MiB of empty messages", lambda: chat(messages=[{}] * (NEARLY_THE_LIMIT // 3)), "invalid_value"),
    Case(
        "8 MiB of empty schemas", lambda: with_schema({"anyOf": [{}] * (NEARLY_THE_LIMIT // 3)}), "schema_too_complex"
    ),
    Case("`n` of 17", lambda: chat(n=17), "invalid_value"),
    Case("257 tools", lambda: chat(tools=[{"function": {"name": f"f{i}"}} for i in range(257)]), "invalid_value"),
)


def refusal(server: Server, body: bytes) -> tuple[str, float]:
    start = time.perf_counter()
    status, text = server.call(CHAT, body)
    return str(json.loads(text).get("error", {}).get("code", status)), time.perf_counter() - start


@contextmanager
def bystander(server: Server) -> Iterator[list[float]]:
    """Gives the times of its requests. Each has a schema that the server has not seen."""
    times: list[float] = []
    done = threading.Event()

    def ask() -> None:
        while not times or not done.wait(0.05):
            code, seconds = refusal(server, with_schema({"type": "boolean"}))
            if code != "200":
                sys.exit(f"The bystander got {code}")
            times.append(seconds)

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            yield times
        finally:
            done.set()
        asking.result()


def measure(server: Server, case: Case) -> bool:
    alone = [refusal(server, case.body()) for _ in range(3)]
    bodies = [case.body() for _ in range(FLOOD)]
    with bystander(server) as waits, ThreadPoolExecutor(FLOOD) as pool:
        flood = list(pool.map(lambda body: refusal(server, body), bodies))
    codes = Counter(code for code, _ in flood)
    print(
        f"| {case.name} | `{alone[0][0]}` | {statistics.median(seconds for _, seconds in alone):.3f} "
        f"| {max(seconds for _, seconds in flood):.2f} | {codes['queue_full']} | {max(waits):.2f} |",
        flush=True,
    )
    return all(code == case.code for code, _ in alone) and set(codes) <= {case.code, "queue_full"}


def live_requests(server: Server) -> int:
    return int(jvm_gauges.metric(server, "formwork.live.requests"))


def endless(stream: bool) -> bytes:
    return chat(min_tokens=8000, max_tokens=8000, stream=stream)


def measure_full_queue(server: Server) -> bool:
    with ExitStack() as connections:
        for sent in range(1, BATCH + QUEUE + 1):
            connections.enter_context(closing(server.send(CHAT, endless(stream=False))))
            wait_until(lambda: live_requests(server) == sent)  # noqa: B023
        code, seconds = refusal(server, chat())
    print(f"| The request after {QUEUE} waiting ones | `{code}` | {seconds:.3f} | | | |\n")
    wait_until(lambda: live_requests(server) == 0)
    return code == "queue_full"


def measure_disconnects(server: Server) -> None:
    def running() -> float:
        return jvm_gauges.metric(server, "formwork.sequences.running")

    for stream in (False, True):
        times = []
        for _ in range(DISCONNECTS):
            with closing(server.send(CHAT, endless(stream))):
                wait_until(lambda: running() == 1)
            times.append(wait_until(lambda: running() == 0))
        print(f"The slot of a client that leaves, stream={stream}, is free within {max(times):.2f} s")


def refusals(jar: Path) -> list[str]:
    with servers.formwork(jar, tiny_model.folder(), 1, jvm=neighbours.JVM) as server:
        with bystander(server):
            time.sleep(5)
        print(
            f"| Request | Refusal | Alone (s) | Last of {FLOOD} at once (s) | Of those, 429 | Bystander's worst (s) |"
        )
        print("|---|---|--:|--:|--:|--:|")
        wrong = [case.name for case in CASES if not measure(server, case)]
        wrong += [] if measure_full_queue(server) else ["A full queue"]
        measure_disconnects(server)
    return [f"Not refused as expected: {name}" for name in wrong]


def main() -> None:
    parts = {"refusals": refusals, **neighbours.PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="a part to run; all by default")
    names = parser.parse_args().only or parts
    jar = formwork_build.jar()
    if faults := [fault for name in names for fault in parts[name](jar)]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
