"""The ways to run each server, and a fresh, warm server for any of them."""

import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import extraction
import gguf_export
import servers
from extraction import Case
from servers import CLIENTS, Json, Reply, Server

OURS = "formwork"
THEIRS = "llama.cpp"
# The number in every prompt. No server sees a text twice, so it need not vary.
RUN = 10


def say(step: str) -> None:
    print(time.strftime("%H:%M:%S"), step, file=sys.stderr)


@dataclass(frozen=True)
class Setup:
    """`options` are Formwork's properties or llama.cpp's flags, and `constraints` go into Formwork's requests."""

    server: str
    precision: str = "bf16"
    options: tuple[str, ...] = ()
    constraints: Json = field(default_factory=dict)

    def __str__(self) -> str:
        chosen = " ".join((*self.options, *(f"{name}={value}" for name, value in self.constraints.items())))
        return f"{self.precision}, {chosen}" if chosen else self.precision


@dataclass(frozen=True)
class Client:
    server: Server
    setup: Setup

    def ask(self, case: Case) -> Reply:
        return case.ask(self.server, RUN, self.setup.constraints)

    def ask_together(self, cases: Sequence[Case]) -> tuple[list[Reply], float]:
        """The replies to eight clients, and the seconds until the last."""
        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            return list(clients.map(self.ask, cases)), time.perf_counter() - start


@dataclass(frozen=True)
class Launcher:
    model: Path
    jar: Path
    llama_server: Path
    threads: int

    def start(self, setup: Setup) -> AbstractContextManager[Server]:
        if setup.server == OURS:
            quantize = f"quantize={servers.QUANTIZED_BITS[setup.precision]}"
            return servers.formwork(self.jar, self.model, self.threads, quantize, *setup.options)
        gguf = gguf_export.export(self.model, setup.precision)
        return servers.llama_cpp(self.llama_server, gguf, self.threads, flags=setup.options)

    @contextmanager
    def warm(self, setup: Setup) -> Iterator[Client]:
        """A new server that has seen each schema, on other texts than are timed."""
        with self.start(setup) as server:
            client = Client(server, setup)
            cases = extraction.load_warm_up()
            client.ask_together(cases[:-2])
            for case in cases[-2:]:
                client.ask(case)
            yield client
