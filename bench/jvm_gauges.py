"""Reads a running Formwork's memory, threads and metrics from outside."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from servers import Server

MIB = 1 << 20


def wait_until(condition: Callable[[], bool], patience: float = 60, interval: float = 0.01) -> float:
    """Returns the seconds that it took."""
    start = time.perf_counter()
    while not condition():
        if time.perf_counter() - start > patience:
            raise TimeoutError("The server did not reach the state that was waited for")
        time.sleep(interval)
    return time.perf_counter() - start


def jcmd(server: Server, *command: str) -> None:
    tool = Path(server.process.exe()).with_name("jcmd")
    subprocess.run([tool, str(server.process.pid), *command], check=True, capture_output=True)


def metric(server: Server, name: str, tag: str = "") -> float:
    _, body = server.call(f"/actuator/metrics/{name}" + (f"?tag={tag}" if tag else ""))
    return float(json.loads(body)["measurements"][0]["value"])


def live_heap_mib(server: Server) -> float:
    """What a full collection leaves. It is read from the collector's report, which later garbage does not change."""
    jcmd(server, "GC.run")
    return metric(server, "jvm.gc.live.data.size") / MIB


def allocated_mib(server: Server) -> float:
    """Since the start. The count moves at collections only."""
    jcmd(server, "GC.run")
    return metric(server, "jvm.gc.memory.allocated") / MIB


def threads(server: Server) -> tuple[int, int]:
    """The system's threads, and the virtual ones."""
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "threads.json")
        jcmd(server, "Thread.dump_to_file", "-format=json", str(dump))
        containers = json.loads(dump.read_text())["threadDump"]["threadContainers"]
    virtual = sum(bool(thread.get("virtual")) for container in containers for thread in container["threads"])
    return server.process.num_threads(), virtual
