"""Starts the two servers on loopback, and talks to both through the OpenAI API."""

import base64
import json
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

from formwork_build import TOOLS, java

HOST = "127.0.0.1"
CHAT = "/v1/chat/completions"
CHECK = "/v1/schemas/check"
MODELS = "/actuator/models"
CLIENTS = 8
CONTEXT_PER_CLIENT = 1024
KV_BUDGET_MIB = 512
START_SECONDS = 180
# The value of formwork.quantize for each precision.
QUANTIZED_BITS = {"bf16": 0, "8-bit": 8, "6-bit": 6, "4-bit": 4}

Json = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    content: str
    finish_reason: str
    prompt_tokens: int
    cached_tokens: int
    output_tokens: int
    forced_tokens: int
    guessed_tokens: int
    events: list[Json]
    seconds: float


@dataclass
class Server:
    name: str
    port: int
    process: psutil.Process
    peak_resident_bytes: int = 0
    key: str = ""
    password: str = ""

    def headers(self, path: str) -> dict[str, str]:
        login = base64.b64encode(f"admin:{self.password}".encode()).decode()
        secret = f"Bearer {self.key}" if path.startswith("/v1/") else f"Basic {login}"
        return {"Content-Type": "application/json"} | ({"Authorization": secret} if self.key else {})

    def send(self, path: str, body: bytes | None = None) -> HTTPConnection:
        """Posts a body, or gets if there is none. The caller reads the reply and closes the connection."""
        connection = HTTPConnection(HOST, self.port, timeout=600)
        connection.request("GET" if body is None else "POST", path, body, self.headers(path))
        return connection

    def call(self, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        with closing(self.send(path, body)) as connection:
            response = connection.getresponse()
            return response.status, response.read()

    def chat(self, messages: list[Json], max_tokens: int, **options: Any) -> Reply:
        body = {"model": "default", "messages": messages, "temperature": 0, "max_tokens": max_tokens, **options}
        start = time.perf_counter()
        status, text = self.call(CHAT, json.dumps(body).encode())
        seconds = time.perf_counter() - start
        reply = json.loads(text)
        if status != 200:
            raise RuntimeError(f"{self.name} answered {status}: {reply}")
        self.peak_resident_bytes = max(self.peak_resident_bytes, self.process.memory_info().rss)
        choice, usage = reply["choices"][0], reply["usage"]
        return Reply(
            content=choice["message"]["content"] or "",
            finish_reason=choice["finish_reason"],
            prompt_tokens=usage["prompt_tokens"],
            cached_tokens=usage["prompt_tokens_details"]["cached_tokens"],
            output_tokens=usage["completion_tokens"],
            forced_tokens=choice.get("constraint_report", {}).get("forced_tokens", 0),
            guessed_tokens=usage.get("completion_tokens_details", {}).get("accepted_prediction_tokens", 0)
            + reply.get("timings", {}).get("draft_n_accepted", 0),
            events=choice.get("constraint_report", {}).get("events", []),
            seconds=seconds,
        )

    def chat_for_exactly(self, messages: list[Json], tokens: int, **options: Any) -> Reply:
        """Free text that goes on for this many tokens."""
        no_early_end: Json = {"min_tokens": tokens} if self.name == "formwork" else {"ignore_eos": True}
        reply = self.chat(messages, tokens, **no_early_end, **options)
        if reply.output_tokens != tokens:
            raise RuntimeError(f"{self.name} wrote {reply.output_tokens} tokens, not {tokens}")
        return reply

    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return float(times.user + times.system)


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return int(listener.getsockname()[1])


def is_ready(port: int, path: str) -> bool:
    try:
        with closing(HTTPConnection(HOST, port, timeout=5)) as connection:
            connection.request("GET", path)
            return connection.getresponse().status == 200
    except OSError:
        return False


def log_of(name: str) -> Path:
    return TOOLS / f"{name}.log"


@contextmanager
def running(name: str, command: list[str], port: int, readiness: str) -> Iterator[Server]:
    log_path = log_of(name)
    with log_path.open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready(port, readiness):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{name} did not start: see {log_path}")
                time.sleep(0.25)
            yield Server(name, port, psutil.Process(process.pid))
        finally:
            process.terminate()


@contextmanager
def formwork(jar: Path, model: Path, threads: int, *settings: str, jvm: Sequence[str] = ()) -> Iterator[Server]:
    port = free_port()
    usual = (f"models={model}", "backend=jvm", f"threads={threads}", f"scheduler.kv-budget={KV_BUDGET_MIB}MB")
    properties = {setting.partition("=")[0]: f"--formwork.{setting}" for setting in (*usual, *settings)}.values()
    command = [*java(), *jvm, "-jar", str(jar), f"--server.port={port}", *properties]
    with running("formwork", command, port, "/actuator/health/readiness") as server:
        yield server


@contextmanager
def formwork_with_keys(
    jar: Path, models: Sequence[Path], keys: int, *settings: str, jvm: Sequence[str] = ()
) -> Iterator[list[Server]]:
    """One server on one thread, as the holder of each of its keys sees it."""
    password, *api_keys = (secrets.token_hex(16) for _ in range(1 + keys))
    access = (f"security.api-keys={','.join(api_keys)}", f"security.admin-password={password}")
    with formwork(jar, models[0], 1, f"models={','.join(map(str, models))}", *access, *settings, jvm=jvm) as server:
        yield [replace(server, key=key, password=password) for key in api_keys]


@contextmanager
def llama_cpp(
    binary: Path, model: Path, threads: int, context: int = CONTEXT_PER_CLIENT, flags: Sequence[str] = ()
) -> Iterator[Server]:
    port = free_port()
    options = {
        "model": model,
        "host": HOST,
        "port": port,
        "threads": threads,
        "parallel": CLIENTS,
        "ctx-size": CLIENTS * context,
    }
    command = [str(binary), "--offline", *flags, *(part for k, v in options.items() for part in (f"--{k}", str(v)))]
    with running("llama.cpp", command, port, "/health") as server:
        yield server
