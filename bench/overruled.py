"""Measures the value_overruled event: how often it catches a changed value, and how often it flags a right one."""

import argparse
import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker

import extraction
import formwork_build
import real_model
import servers
from servers import CLIENTS, Json, Reply, Server

MAX_TOKENS = 120


def broken_cases() -> Iterator[Json]:
    for task in json.loads((Path(__file__).parent / "overruled.json").read_text(encoding="utf-8"))["tasks"]:
        validator = Draft202012Validator(task["schema"], format_checker=FormatChecker())
        for case in task["cases"]:
            # The library checks only some formats, and those loosely.
            if "format" not in task["schema"] and validator.is_valid(case["value"]):
                raise ValueError(f"{case['value']!r} does not break its schema")
            yield {**task, **case}


def ask(server: Server, text: str, schema: Json) -> Reply:
    """With the server's defaults, so the schema is described in the prompt."""
    response_format = {"type": "json_schema", "json_schema": {"name": "record", "schema": schema}}
    return server.chat([{"role": "user", "content": text}], MAX_TOKENS, response_format=response_format)


def flags(reply: Reply) -> dict[str, Json]:
    return {event["pointer"]: event for event in reply.events if event["type"] == "value_overruled"}


def parsed(reply: Reply) -> Any:
    try:
        return json.loads(reply.content)
    except ValueError:
        return None


def measure_catches(server: Server) -> Json:
    def answer(case: Json) -> Reply:
        schema = {"type": "object", "properties": {case["key"]: case["schema"]}, "required": [case["key"]]}
        return ask(server, f"{case['instruction']}\n{case['text']}", schema)

    cases = list(broken_cases())
    counts = {"texts": len(cases), "flagged": 0, "right": 0, "silent": 0}
    with ThreadPoolExecutor(CLIENTS) as clients:
        for case, reply in zip(cases, clients.map(answer, cases), strict=True):
            is_right = "right" in case and parsed(reply) == {case["key"]: case["right"]}
            outcome = "right" if is_right else "flagged" if flags(reply) else "silent"
            counts[outcome] += 1
            wanted = [f"{event['keyword']}: {event['wanted']!r}" for event in flags(reply).values()]
            print(outcome, case["text"], " ".join(reply.content.split()), *wanted, sep="\t")
    return counts


def measure_false_alarms(server: Server, described: bool) -> Json:
    def answer(case: extraction.Case) -> Reply:
        return ask(server, f"{case.instruction}\n{case.text}", case.schema) if described else case.ask(server, 0)

    cases = extraction.load()
    counts = {"right_values": 0, "flagged": 0}
    with ThreadPoolExecutor(CLIENTS) as clients:
        for case, reply in zip(cases, clients.map(answer, cases), strict=True):
            labelled = extraction.fields(case.expected)
            for (pointer, value), is_right in zip(labelled, case.right_fields(reply), strict=True):
                # An event on an array flags each of its items.
                events = [event for at, event in flags(reply).items() if f"{pointer}/".startswith(f"{at}/")]
                counts["right_values"] += is_right
                if is_right and events:
                    counts["flagged"] += 1
                    print("false alarm", pointer, value, f"{events[0]['keyword']}: {events[0]['wanted']!r}", sep="\t")
    return counts


def measure(server: Server) -> Json:
    return {
        "broken": measure_catches(server),
        "extraction": measure_false_alarms(server, described=False),
        "extraction_described": measure_false_alarms(server, described=True),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run overruled", description=__doc__)
    parser.add_argument("--size", choices=("135M", "360M", "1.7B"), default="360M", help="which SmolLM2 to run")
    model = real_model.download(f"HuggingFaceTB/SmolLM2-{parser.parse_args().size}-Instruct")
    with servers.formwork(formwork_build.jar(), model, os.cpu_count() or 1) as server:
        print(json.dumps(measure(server)))


if __name__ == "__main__":
    main()
