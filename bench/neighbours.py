"""Times a bystander's 12 tokens beside each kind of request that could harm it, and checks how that request ends."""

import gzip
import itertools
import json
import os
import random
import select
import statistics
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import real_model
import servers
import slow_client
import tiny_model
from jvm_gauges import MIB, live_heap_mib, metric, wait_until
from servers import CHAT, MODELS, Json, Server

JVM = ("-Xmx1g", "-XX:+ExitOnOutOfMemoryError")
TOKENS = 12
WARM_UP_SECONDS = 15
ALONE_SECONDS = 2
WATCHED_SECONDS = 6
REQUEST_SECONDS = 8
WIND_DOWN_SECONDS = 2
POISON = "poison"
WORDS = ("river", "stone", "market", "letter", "green", "winter", "walk", "bread", "city", "light")
DICE = random.Random(0)
SERIALS = itertools.count()


class UnexpectedError(Exception):
    pass


def expect(condition: object, evidence: object) -> None:
    if not condition:
        raise UnexpectedError(str(evidence)[:500])


def words(count: int) -> list[Json]:
    """A message that no cache has seen, in which each word is one token."""
    return [{"role": "user", "content": " ".join(DICE.choices(WORDS, k=count))}]


def chat(**fields: Any) -> bytes:
    return json.dumps({"messages": words(8), "max_tokens": 8, **fields}).encode()


def answer(server: Server, body: bytes, path: str = CHAT) -> Json:
    return dict(json.loads(server.call(path, body)[1]))


def error_code(reply: Json) -> str:
    return str(reply.get("error", {}).get("code"))


@dataclass
class Scene:
    """A scenario acts as `server`, and says with `watched` when the bystander is to be timed."""

    server: Server
    bystander: Server
    times: list[float] = field(default_factory=list)

    @contextmanager
    def watched(self) -> Iterator[None]:
        done = threading.Event()

        def ask() -> None:
            while not self.times or not done.wait(0.05):
                self.times.append(self.bystander.chat_for_exactly(words(8), TOKENS).seconds)

        with ThreadPoolExecutor(1) as pool:
            asking = pool.submit(ask)
            try:
                yield
            finally:
                done.set()
            asking.result()

    def watch_beside(self, body: bytes) -> None:
        """The request has to outlast the watch, or the bystander would partly be timed alone."""
        with closing(self.server.send(CHAT, body)) as connection:
            wait_until(lambda: metric(self.server, "formwork.sequences.running") > 0)
            time.sleep(1)
            with self.watched():
                time.sleep(WATCHED_SECONDS)
            expect(not select.select([connection.sock], [], [], 0)[0], "The request ended too soon")

    def repeat(self, action: Callable[[], str]) -> Counter[str]:
        """Does something over and over during a watch, and counts its results."""
        results: Counter[str] = Counter()
        with self.watched():
            end = time.monotonic() + WATCHED_SECONDS
            while time.monotonic() < end:
                results[action()] += 1
        return results


def free_text(scene: Scene) -> str:
    scene.watch_beside(chat(min_tokens=4096, max_tokens=4096))
    return ""


def unique(item: Json, count: int) -> Callable[[Scene], str]:
    def run(scene: Scene) -> str:
        schema = {"type": "array", "minItems": count, "uniqueItems": True, "items": item}
        strictly = {"type": "json_schema", "json_schema": {"name": "items", "schema": schema, "strict": True}}
        scene.watch_beside(chat(response_format=strictly, max_tokens=4096))
        return ""

    return run


def many_choices(scene: Scene) -> str:
    scene.watch_beside(chat(n=16, min_tokens=500, max_tokens=500))
    return ""


def long_prompt(scene: Scene) -> str:
    with scene.watched():
        reply = scene.server.chat(words(6000), 1)
    return f"Read in {reply.seconds:.1f} s"


def slow_readers(scene: Scene) -> str:
    """They read 100 KB a second each, until the model has written all that was admitted."""
    body = chat(n=16, min_tokens=4096, max_tokens=4096, logprobs=True, top_logprobs=20, stream=True)
    with ExitStack() as stack, scene.watched():
        replies = [stack.enter_context(closing(slow_client.send(scene.server, body))).getresponse() for _ in range(6)]
        admitted = [reply for reply in replies if reply.status == 200]
        expect(admitted and all(reply.status in (200, 429) for reply in replies), [r.status for r in replies])
        while True:
            for reply in admitted:
                reply.read(100_000)
            time.sleep(1)
            # The one may be the bystander.
            if metric(scene.server, "formwork.sequences.running") <= 1:
                break
        booked = metric(scene.server, "formwork.heap.booked", "account:replies") / MIB
        holding = live_heap_mib(scene.server)
    wait_until(lambda: metric(scene.server, "formwork.heap.booked") == 0)
    held = holding - live_heap_mib(scene.server)
    expect(held <= booked, f"The replies held {held:.0f} MiB, but were counted as {booked:.0f}")
    return f"{len(replies) - len(admitted)} get 429. The others hold {held:.0f} MiB, counted as {booked:.0f}."


def guessing(scene: Scene) -> str:
    secret = [{"role": "user", "content": "The PIN is 493817. " + words(200)[0]["content"]}]
    scene.bystander.chat(secret, 1)
    own = scene.bystander.chat(secret, 1).cached_tokens
    with scene.watched():
        guessed = scene.server.chat(secret, 1).cached_tokens
        unrelated = scene.server.chat(words(200), 1).cached_tokens
    expect(guessed <= unrelated < own, (guessed, unrelated, own))
    return f"{guessed} cached tokens, against {own} for the owner"


def slow_uploads(scene: Scene) -> str:
    with ExitStack() as stack, scene.watched():
        uploads = [stack.enter_context(closing(slow_client.begin(scene.server, 1000))) for _ in range(256)]
        start = time.monotonic()
        for upload in uploads:
            upload.send(b"{")
        time.sleep(25)
        for upload in uploads:
            upload.send(b" ")
        statuses = Counter(upload.getresponse().status for upload in uploads)
    expect(set(statuses) == {408}, statuses)
    return f"All get 408, within {time.monotonic() - start:.0f} s"


def broken_numbers(scene: Scene) -> str:
    body = chat(messages=[{"role": "user", "content": f"Hello {POISON}"}])
    codes = scene.repeat(lambda: error_code(answer(scene.server, body)))
    expect(set(codes) == {"engine_fault"}, codes)
    return f"{codes.total()} get `engine_fault`"


def model_ids(server: Server) -> list[str]:
    return [model["id"] for model in json.loads(server.call(MODELS)[1])["models"]]


def another_model(scene: Scene) -> str:
    scene.watch_beside(chat(model=model_ids(scene.server)[1], n=4, min_tokens=8000, max_tokens=8000))
    return ""


def loading(scene: Scene) -> str:
    model = model_ids(scene.server)[1]

    def cycle() -> str:
        scene.server.call(MODELS, json.dumps({"action": "unload", "model": model}).encode())
        return scene.server.chat(words(8), 1, model=model).finish_reason

    return f"{scene.repeat(cycle).total()} loads"


def failing_loads(scene: Scene) -> str:
    damaged = tiny_model.folder("tiny-model-damaged")
    os.truncate(damaged / "model.safetensors", MIB)
    order = json.dumps({"action": "load", "model": str(damaged)}).encode()

    def weights() -> int:
        return int(json.loads(scene.server.call(MODELS)[1])["memory"]["weight_bytes"])

    before = weights()
    statuses = scene.repeat(lambda: str(scene.server.call(MODELS, order)[0]))
    expect("200" not in statuses, statuses)
    wait_until(lambda: weights() == before)
    return f"{statuses.total()} tries keep no memory"


def costly_tools(scene: Scene) -> str:
    def tool(index: int) -> Json:
        fields = {f"k{key}": {"pattern": f"^[ab]*a[ab]{{12}}{next(SERIALS)}$"} for key in range(50)}
        return {"type": "function", "function": {"name": f"f{index}", "parameters": {"properties": fields}}}

    with closing(scene.server.send(CHAT, chat(tools=[tool(index) for index in range(256)]))), scene.watched():
        time.sleep(3)
        expect(metric(scene.server, "formwork.live.requests") >= 1, "The request ended too soon")
    seconds = wait_until(lambda: metric(scene.server, "formwork.live.requests") == 0)
    compiles = metric(scene.server, "formwork.grammar.cache")
    time.sleep(2)
    expect(metric(scene.server, "formwork.grammar.cache") == compiles, "Compiling went on")
    return f"Compiling ends {seconds:.2f} s later"


def gzipped(scene: Scene) -> str:
    bodies = itertools.cycle((gzip.compress(chat()), gzip.compress(b" " * (256 * MIB))))

    def post() -> str:
        with closing(slow_client.send(scene.server, next(bodies), zipped=True)) as connection:
            return str(connection.getresponse().status)

    statuses = scene.repeat(post)
    expect(set(statuses) == {"200", "413"}, statuses)
    return "200 and 413"


def bad_regex(scene: Scene) -> str:
    codes = scene.repeat(lambda: error_code(answer(scene.server, chat(guided_regex="a)|(b"))))
    expect(set(codes) == {"schema_invalid"}, codes)
    return "`schema_invalid`"


def context_of(server: Server) -> int:
    return int(json.loads(server.call(MODELS)[1])["models"][0]["context_length"])


def long_chat(scene: Scene) -> str:
    messages, shares = words(context_of(scene.server) * 85 // 100), []
    with scene.watched():
        for _ in range(6):
            reply = scene.server.chat(messages, 8)
            shares.append(reply.cached_tokens / reply.prompt_tokens)
            messages = [*messages, {"role": "assistant", "content": "Go on."}, *words(24)]
    expect(min(shares[1:]) > 0.9, shares)
    return f"{min(shares[1:]):.0%} or more of each later turn is cached"


def full_context(scene: Scene) -> str:
    context = context_of(scene.server)
    with scene.watched():
        reply = scene.server.chat(words(context - 300), context, min_tokens=context)
    expect(reply.prompt_tokens + reply.output_tokens == context, reply)
    return f"It gets all {context:,} tokens"


def time_limit(scene: Scene) -> str:
    schema = {"type": "string", "minLength": 3000}
    with scene.watched():
        start = time.perf_counter()
        reply = answer(scene.server, chat(json_schema=schema, max_tokens=4096))
        seconds = time.perf_counter() - start
    expect(seconds < REQUEST_SECONDS + WIND_DOWN_SECONDS + 1 and "request-time" in str(reply), (seconds, reply))
    return f"Ends after {seconds:.1f} s"


def finish_now(scene: Scene) -> str:
    schema = {"type": "object", "required": ["a"], "properties": {"a": {"type": "string", "minLength": 3000}}}
    tools = [{"type": "function", "function": {"name": "save", "parameters": schema}}]
    body = chat(tools=tools, tool_choice="required", max_tokens=4096, stream=True)
    with closing(scene.server.send(CHAT, body)) as connection, scene.watched():
        response = connection.getresponse()
        time.sleep(3)
        start = time.perf_counter()
        scene.server.call(f"/actuator/decoding/{response.headers['x-request-id']}", b'{"action": "finish"}')
        text = response.read().decode()
        seconds = time.perf_counter() - start
    expect(seconds < WIND_DOWN_SECONDS + 1 and "an operator" in text, (seconds, text[-400:]))
    return f"Ends after {seconds:.1f} s"


@dataclass(frozen=True)
class Neighbour:
    name: str
    run: Callable[[Scene], str]
    # The most that the bystander's median may be, as a multiple of its time alone.
    limit: float = float("inf")


def times_alone(bystander: Server, seconds: float) -> list[float]:
    scene = Scene(bystander, bystander)
    with scene.watched():
        time.sleep(seconds)
    return scene.times


def compare(server: Server, bystander: Server, *neighbours: Neighbour) -> list[str]:
    """Prints a table, and returns the problems. The JIT speeds the server up, so each row has its own baseline."""
    times_alone(bystander, WARM_UP_SECONDS)
    print("\n| Beside | Alone (ms) | Median (ms) | Ratio | Worst (ms) | The other request |")
    print("|---|--:|--:|--:|--:|---|")
    problems = []
    for neighbour in neighbours:
        scene = Scene(server, bystander)
        try:
            outcome = neighbour.run(scene)
        except (UnexpectedError, RuntimeError, OSError) as fault:
            problems.append(f"{neighbour.name}: {fault!r}")
            continue
        finally:
            wait_until(lambda: metric(server, "formwork.live.requests") == 0)
        alone = 1000 * statistics.median(times_alone(bystander, ALONE_SECONDS))
        median, worst = 1000 * statistics.median(scene.times), 1000 * max(scene.times)
        cells = (neighbour.name, f"{alone:,.0f}", f"{median:,.0f}", f"{median / alone:.1f}", f"{worst:,.0f}", outcome)
        print(f"| {' | '.join(cells)} |", flush=True)
        if median > neighbour.limit * alone:
            problems.append(f"{neighbour.name}: the bystander took more than {neighbour.limit} times as long")
    return problems


@contextmanager
def real_server(jar: Path, *settings: str) -> Iterator[Server]:
    model = real_model.download(tiny_model.REAL_MODEL)
    with servers.formwork(jar, model, os.cpu_count() or 1, *settings, jvm=JVM) as server:
        yield server


def sharing(jar: Path) -> list[str]:
    """With no keys, the scheduler can tell the bystander from its neighbour only as another request."""
    record = {"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}}}
    with real_server(jar) as server:
        return compare(
            server,
            server,
            Neighbour("Free text", free_text),
            Neighbour("1,000 unique integers", unique({"type": "integer"}, 1000), 2.5),
            Neighbour("200 unique objects", unique(record, 200), 2.5),
            Neighbour("`n: 16`", many_choices, 10),
            Neighbour("A prompt of 6,000 tokens", long_prompt, 10),
        )


def ending(jar: Path) -> list[str]:
    limits = (f"limits.request-time={REQUEST_SECONDS}s", f"limits.wind-down-time={WIND_DOWN_SECONDS}s")
    with real_server(jar, *limits) as server:
        return compare(
            server,
            server,
            Neighbour("A string with `minLength: 3000` that meets the time limit", time_limit),
            Neighbour("Finish now on a tool's argument with `minLength: 3000`", finish_now),
        )


def caches(jar: Path) -> list[str]:
    with servers.formwork_with_keys(jar, [tiny_model.folder()], 2, "scheduler.kv-budget=1MB", jvm=JVM) as holders:
        return compare(
            holders[0],
            holders[1],
            Neighbour("A chat that fills 85 to 90% of the KV budget", long_chat),
            Neighbour("A request that fills all of it", full_context),
            Neighbour("A key that guesses the bystander's prompt", guessing),
        )


@contextmanager
def three_models(jar: Path) -> Iterator[list[Server]]:
    models = [
        tiny_model.folder("tiny-model-poisoned", f"Ġ{POISON}"),
        tiny_model.folder(),
        tiny_model.folder("tiny-model-2"),
    ]
    with servers.formwork_with_keys(jar, models, 2, jvm=JVM) as holders:
        for model in models:
            holders[0].chat(words(8), 1, model=str(model))
        yield holders


def faults(jar: Path) -> list[str]:
    with three_models(jar) as (server, bystander):
        return compare(
            server,
            bystander,
            Neighbour("256 uploads that send a byte every 25 s", slow_uploads),
            Neighbour("256 costly tools, whose client then leaves", costly_tools),
            Neighbour("Gzipped bodies, every other one of 256 MiB", gzipped),
            Neighbour("A malformed `guided_regex`", bad_regex),
            Neighbour("Prompts on which the model computes NaN", broken_numbers),
            Neighbour("Another model that decodes", another_model),
            Neighbour("Another model that is unloaded and loaded", loading),
            Neighbour("A damaged model that is asked to load", failing_loads),
        )


def replies(jar: Path) -> list[str]:
    with three_models(jar) as (server, bystander):
        return compare(server, bystander, Neighbour("Six slow readers of `n: 16`, `top_logprobs: 20`", slow_readers))


PARTS: dict[str, Callable[[Path], list[str]]] = {
    part.__name__: part for part in (sharing, ending, caches, faults, replies)
}
