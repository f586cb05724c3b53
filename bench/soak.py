"""Drives mixed traffic from many clients at one server, checks every answer, and watches memory and threads.

The heap is fixed at 1 GiB and touched at the start, so whatever else is resident is native memory.
"""

import argparse
import json
import random
import statistics
import sys
import threading
import time
from collections import Counter
from dataclasses import astuple, dataclass, field, fields

import formwork_build
import jvm_gauges
import servers
import tiny_model
from jvm_gauges import MIB
from servers import MODELS, Server
from soak_traffic import MIX, Client

HEAP_MIB = 1024
JVM = (f"-Xms{HEAP_MIB}m", f"-Xmx{HEAP_MIB}m", "-XX:+AlwaysPreTouch", "-XX:+ExitOnOutOfMemoryError")
# Both are small enough to fill within minutes, so that evictions and waiting for room are part of the run.
SETTINGS = ("schemas.cache-size=16MB", "scheduler.kv-budget=1MB")
KEYS = 4
FILLING_ROUNDS = 8000
SAMPLES = 60
SHOWN_FAULTS = 10
SETTLING_SECONDS = 5
# A gauge is flat if its median over the last quarter is within this of the second's, or within a few units.
FLAT_SHARE = 0.05
FLAT_UNITS = 4


@dataclass(frozen=True)
class Sample:
    live_heap_mib: float
    native_memory_mib: float
    platform_threads: int
    virtual_threads: int
    open_files: int


@dataclass
class Tally:
    endings: Counter[tuple[str, str]] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)


def sample(server: Server) -> Sample:
    heap = jvm_gauges.live_heap_mib(server)
    native = server.process.memory_info().rss / MIB - HEAP_MIB
    return Sample(round(heap, 1), round(native, 1), *jvm_gauges.threads(server), server.process.num_fds())


def fill_caches(client: Client) -> None:
    """The caches of patterns and masks are bounded, but the soak alone would take most of its time to fill them."""
    print("Filling the caches", file=sys.stderr)
    for _ in range(FILLING_ROUNDS):
        client.fill_caches()


def drive(client: Client, end: float, tally: Tally) -> None:
    while time.monotonic() < end:
        kind = client.dice.choices(list(MIX), list(MIX.values()))[0]
        try:
            ending = kind(client)
        except Exception as fault:
            ending = "FAULT"
            tally.faults.append(f"{kind.__name__}: {fault!r}")
        with tally.lock:
            tally.endings[kind.__name__, ending] += 1


def soak(server: Server, clients: list[Client], seconds: float, tally: Tally) -> list[Sample]:
    start = time.monotonic()
    threads = [threading.Thread(target=drive, args=(client, start + seconds, tally)) for client in clients]
    for thread in threads:
        thread.daemon = True
        thread.start()
    samples = []
    while (elapsed := time.monotonic() - start) < seconds:
        samples.append(sample(server))
        with tally.lock:
            progress = f"{elapsed:5.0f} s: {tally.endings.total()} requests, {len(tally.faults)} faults"
        print(progress, samples[-1], file=sys.stderr)
        time.sleep(max(0, start + len(samples) * seconds / SAMPLES - time.monotonic()))
    for thread in threads:
        thread.join()
    return samples


def leftovers(server: Server) -> list[str]:
    """What a server that has been left alone should no longer hold, or should never have said."""
    time.sleep(SETTLING_SECONDS)
    found = [f"Still live: {request}" for request in json.loads(server.call("/actuator/decoding")[1])["requests"]]
    for gauge in (
        "formwork.sequences.running",
        "formwork.sequences.waiting",
        "formwork.kv.running",
        "formwork.heap.booked",
    ):
        if value := jvm_gauges.metric(server, gauge):
            found.append(f"{gauge} is {value} at rest")
    for model in json.loads(server.call(MODELS)[1])["models"]:
        if model["requests"]:
            found.append(f"A model is still in use: {model}")
    log = servers.log_of(server.name).read_text().splitlines()
    return found + [f"In the log: {line}" for line in log if " ERROR " in line or line.startswith("\tat ")]


def report_endings(tally: Tally) -> None:
    print(f"{tally.endings.total()} requests\n\n| Kind | Requests | Endings |\n|---|--:|---|")
    for kind in (kind.__name__ for kind in MIX):
        endings = Counter({ending: count for (name, ending), count in tally.endings.items() if name == kind})
        print(f"| {kind} | {endings.total()} | {', '.join(f'{n} {ending}' for ending, n in endings.most_common())} |")


def report_gauges(samples: list[Sample]) -> list[str]:
    """Returns those that are not flat."""
    print("\n| Median in quarter | 1 | 2 | 3 | 4 |\n|---|--:|--:|--:|--:|")
    growing = []
    for gauge, values in zip(fields(Sample), zip(*map(astuple, samples), strict=True), strict=True):
        medians = [statistics.median(values[len(values) * i // 4 : len(values) * (i + 1) // 4]) for i in range(4)]
        print(f"| {gauge.name} | {' | '.join(f'{median:.0f}' for median in medians)} |")
        if medians[3] - medians[1] > max(FLAT_SHARE * medians[1], FLAT_UNITS):
            growing.append(f"{gauge.name} is not flat")
    return growing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--clients", type=int, default=64)
    arguments = parser.parse_args()
    models, tally = [tiny_model.folder(name) for name in ("tiny-model", "tiny-model-2", "tiny-model-3")], Tally()
    bias, others = tiny_model.bias_towards_ending(models[0]), tuple(map(str, models[1:]))
    with servers.formwork_with_keys(formwork_build.jar(), models, KEYS, *SETTINGS, jvm=JVM) as holders:
        server = holders[0]
        clients = [Client(holders[i % KEYS], random.Random(i), bias, others) for i in range(arguments.clients)]
        fill_caches(Client(server, random.Random("filling"), {}, ()))
        samples = soak(server, clients, 60 * arguments.minutes, tally)
        tally.faults += leftovers(server)
    report_endings(tally)
    faults = report_gauges(samples) + tally.faults
    if faults:
        sys.exit("\n".join([f"{len(faults)} faults:", *faults[:SHOWN_FAULTS]]))


if __name__ == "__main__":
    main()
