"""Measures how time and memory grow with the prompt, the schema, an enum and the output.

Each is sent at a usual size and at multiples of it, with text and names that no cache has seen.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import formwork_build
import jvm_gauges
import real_model
import servers
import tiny_model
from servers import CHAT, CHECK, Json, Server

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The serial collector counts allocation to the byte, where G1 counts whole regions.
JVM = ("-Xmx1g", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError")
WORDS = ("river", "stone", "market", "letter", "green", "winter", "walk", "bread", "city", "light")
FIELDS: tuple[tuple[Json, object], ...] = (
    ({"type": "string", "maxLength": 80, "description": "Some text"}, "some text"),
    ({"type": "integer", "minimum": 0, "maximum": 999}, 42),
    ({"type": "string", "format": "date"}, "2024-02-29"),
    ({"type": "array", "items": {"enum": ["a", "b"]}}, ["a"]),
)
# The id of the token " the".
THE = "260"
DICE = random.Random(0)
SERIALS = itertools.count()


def asking(words: int) -> Json:
    return {"messages": [{"role": "user", "content": " ".join(DICE.choices(WORDS, k=words))}], "temperature": 0}


def prompt(tokens: int) -> Json:
    return asking(tokens) | {"max_tokens": 1}


def output(tokens: int) -> Json:
    """The bias keeps the string open until the budget closes it."""
    story = {
        "type": "object",
        "required": ["story"],
        "properties": {"story": {"type": "string", "pattern": "^[a-z ]*$"}},
    }
    return asking(5) | {"max_tokens": tokens, "json_schema": story, "logit_bias": {THE: 100}}


def required_items(count: int) -> Json:
    """All that is still to come is required, and so is weighed against the budget at every token."""
    flags = {"type": "array", "items": {"type": "boolean"}, "minItems": count, "maxItems": count}
    return asking(5) | {"max_tokens": 3 * count, "json_schema": flags, "constraints": {"whitespace": "compact"}}


def unique_items(count: int) -> Json:
    """Each also has to differ from all before it. Four digits make the tokens grow as the items do."""
    number = {"type": "integer", "minimum": 1000, "maximum": 9999}
    numbers = {"type": "array", "items": number, "uniqueItems": True, "minItems": count, "maxItems": count}
    return asking(5) | {"max_tokens": 6 * count, "json_schema": numbers, "constraints": {"whitespace": "compact"}}


def schema(properties: int) -> Json:
    fields = {f"{DICE.choice(WORDS)}_{next(SERIALS)}": FIELDS[i % len(FIELDS)] for i in range(properties)}
    declared = {"type": "object", "required": list(fields), "properties": {k: v[0] for k, v in fields.items()}}
    return {"schema": declared, "texts": [json.dumps({name: value for name, (_, value) in fields.items()})]}


def enum(values: int) -> Json:
    names = [f"{DICE.choice(WORDS)} {DICE.choice(WORDS)} {next(SERIALS)}" for _ in range(values)]
    return {"schema": {"enum": names}, "texts": [json.dumps(names[-1])]}


@dataclass(frozen=True)
class Input:
    name: str
    path: str
    body: Callable[[int], Json]
    sizes: tuple[int, ...]
    rounds: int


INPUTS = (
    Input("Prompt, in tokens", CHAT, prompt, (300, 3000), 3),
    Input("Output, in tokens", CHAT, output, (100, 1000), 3),
    Input("Output, in required items", CHAT, required_items, (100, 1000), 3),
    Input("Output, in unique items", CHAT, unique_items, (20, 200), 3),
    Input("Schema, in properties", CHECK, schema, (20, 200, 2000), 30),
    Input("Enum, in values", CHECK, enum, (200, 2000, 20_000), 30),
)


def seconds_for(server: Server, path: str, body: bytes) -> float:
    start = time.perf_counter()
    status, text = server.call(path, body)
    seconds = time.perf_counter() - start
    reply = json.loads(text)
    valid = [choice.get("constraint_report", {}).get("valid", True) for choice in reply.get("choices", ())]
    if status != 200 or not all([*valid, *(result["accepted"] for result in reply.get("results", ()))]):
        raise RuntimeError(f"{path} answered {status}: {text[:500]!r}")
    return seconds


def cost(server: Server, what: Input, size: int) -> tuple[float, float]:
    """One request's median milliseconds, and the MiB of heap that it allocates."""
    bodies = [json.dumps(what.body(size)).encode() for _ in range(what.rounds)]
    before = jvm_gauges.allocated_mib(server)
    seconds = statistics.median(seconds_for(server, what.path, body) for body in bodies)
    return 1000 * seconds, (jvm_gauges.allocated_mib(server) - before) / what.rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="runs the inputs whose names have this text")
    parser.add_argument("--tiny", action="store_true", help="serves random weights, which leaves the server's own cost")
    arguments = parser.parse_args()
    model = tiny_model.folder() if arguments.tiny else real_model.download(MODEL)
    with servers.formwork(formwork_build.jar(), model, os.cpu_count() or 1, jvm=JVM) as server:
        print("| Input | Size | Time (ms) | Growth | Allocated (MiB) | Growth |\n|---|--:|--:|--:|--:|--:|")
        for what in (what for what in INPUTS if arguments.only in what.name):
            # A warm-up, or the JIT would make the small size look dear and the growth small.
            for size in what.sizes[1:] if what.path == CHECK else what.sizes[:1]:
                cost(server, what, size)
            previous = None
            for size in what.sizes:
                now = cost(server, what, size)
                growth = [f"{a / b:.1f}" for a, b in zip(now, previous, strict=True)] if previous else ["", ""]
                name = "" if previous else what.name
                print(f"| {name} | {size:,} | {now[0]:,.1f} | {growth[0]} | {now[1]:.1f} | {growth[1]} |", flush=True)
                previous = now


if __name__ == "__main__":
    main()
