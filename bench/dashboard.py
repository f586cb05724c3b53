"""Measures what an open overview page costs in tokens per second.

The same reply is generated again and again: with nobody watching, with a browser on another machine (its poll
alone), and with Chromium on this one, which competes for the cores. A watched reply is much shorter than the time
between polls, which lifts their cost out of the noise. The time lost for each poll served is then set against
the time between polls.
"""

import argparse
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from http.client import HTTPConnection

import psutil

import formwork_build
import real_model
import servers
from servers import HOST, Server

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = [{"role": "user", "content": "Tell a long story."}]
POLL_SECONDS = 5
REPLY_SECONDS = 1.2
# As many as eight minutes with the page open.
WARM_UP_POLLS = 100
IDLE_SECONDS = 2 * POLL_SECONDS
CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}",
    "--window-size=1280,900",
    # Keeps a headless browser open.
    "--remote-debugging-port=0",
)


def get(server: Server, path: str) -> str:
    with closing(HTTPConnection(HOST, server.port, timeout=30)) as connection:
        connection.request("GET", path, headers={"HX-Request": "true"})
        response = connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}")
        return response.read().decode()


def polls_served(server: Server) -> int:
    lines = get(server, "/actuator/prometheus").splitlines()
    counts = (line for line in lines if line.startswith("http_server_requests_seconds_count"))
    return sum(int(line.split()[-1]) for line in counts if 'uri="/admin"' in line)


@contextmanager
def one_poll(server: Server) -> Iterator[None]:
    thread = threading.Timer(REPLY_SECONDS / 4, get, (server, "/admin"))
    thread.start()
    try:
        yield
    finally:
        thread.join()


@contextmanager
def chromium(server: Server) -> Iterator[psutil.Process]:
    """A browser on the overview, frozen once the page has loaded."""
    binary = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        page = f"http://{HOST}:{server.port}/admin"
        command = [binary, *CHROMIUM_FLAGS, *sandbox, f"--user-data-dir={profile}", page]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as browser:
            try:
                time.sleep(IDLE_SECONDS)
                os.killpg(browser.pid, signal.SIGSTOP)
                yield psutil.Process(browser.pid)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)


@contextmanager
def thawed(browser: psutil.Process) -> Iterator[None]:
    os.killpg(browser.pid, signal.SIGCONT)
    try:
        yield
    finally:
        os.killpg(browser.pid, signal.SIGSTOP)


def family_cpu_seconds(process: psutil.Process) -> float:
    return float(sum(sum(member.cpu_times()[:2]) for member in (process, *process.children(recursive=True))))


def report_idle_cost(server: Server, browser: psutil.Process) -> None:
    """Processor time is steadier than throughput, and shows whose the cost is."""
    server_before, browser_before, polls = server.cpu_seconds(), family_cpu_seconds(browser), polls_served(server)
    with thawed(browser):
        time.sleep(IDLE_SECONDS)
    server_share = (server.cpu_seconds() - server_before) / IDLE_SECONDS
    browser_share = (family_cpu_seconds(browser) - browser_before) / IDLE_SECONDS
    print(f"Idle with the page open, {polls_served(server) - polls} polls: the server takes {server_share:.1%}", end="")
    print(f" of one core and Chromium {browser_share:.1%}")


def warm_up(server: Server) -> None:
    for _ in range(WARM_UP_POLLS):
        get(server, "/admin")
    server.chat_for_exactly(PROMPT, 300)


def report_throughput(server: Server, browser: psutil.Process, rounds: int) -> None:
    tokens = int(REPLY_SECONDS * 80 / server.chat_for_exactly(PROMPT, 80).seconds)
    watchers: dict[str, Callable[[], AbstractContextManager[None]]] = {
        "a browser elsewhere": lambda: one_poll(server),
        "nobody": nullcontext,
        "Chromium on this machine": lambda: thawed(browser),
    }
    seconds: dict[str, list[float]] = {name: [] for name in watchers}
    polls = polls_served(server)
    for _ in range(rounds):
        for name, watcher in watchers.items():
            with watcher():
                seconds[name].append(server.chat_for_exactly(PROMPT, tokens).seconds)
    unwatched = seconds.pop("nobody")
    browser_polls = polls_served(server) - polls - rounds
    print(f"{rounds} replies of {tokens} tokens each way, at {tokens / statistics.mean(unwatched):.1f} a second")
    for (name, watched), count in zip(seconds.items(), (rounds, browser_polls), strict=True):
        lost = [taken - baseline for taken, baseline in zip(watched, unwatched, strict=True)]
        cost = sum(lost) / (count * POLL_SECONDS)
        error = statistics.stdev(lost) * rounds**0.5 / (count * POLL_SECONDS)
        print(f"With {name}: {count} polls, costing {cost:.1%} ± {error:.1%} (standard error)")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run dashboard", description=__doc__)
    parser.add_argument("--rounds", type=int, default=13)
    arguments = parser.parse_args()
    with (
        servers.formwork(formwork_build.jar(), real_model.download(MODEL), os.cpu_count() or 1) as server,
        chromium(server) as browser,
    ):
        warm_up(server)
        report_throughput(server, browser, arguments.rounds)
        report_idle_cost(server, browser)


if __name__ == "__main__":
    main()
