"""The model-labelled extraction set: its requests, and how replies to them are judged."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from servers import Json, Reply, Server

MAX_TOKENS = 200


@dataclass(frozen=True)
class Case:
    instruction: str
    schema: Json
    text: str
    expected: Json

    def messages(self, run: int) -> list[Json]:
        """The run's number keeps a server's cache from holding more than the system prompt."""
        system = f"{self.instruction} Reply in JSON with this schema:\n{json.dumps(self.schema)}"
        return [{"role": "system", "content": system}, {"role": "user", "content": f"({run})\n{self.text}"}]

    def ask(self, server: Server, run: int, constraints: Json | None = None) -> Reply:
        # The schema is in the prompt already, so that both servers read the same tokens.
        ours = {"constraints": {"describe_schema": False} | (constraints or {})}
        return server.chat(
            self.messages(run),
            MAX_TOKENS,
            response_format={"type": "json_schema", "json_schema": {"name": "record", "schema": self.schema}},
            **(ours if server.name == "formwork" else {}),
        )

    def document(self, reply: Reply) -> Any:
        """The reply's document if the model finished it and it is valid, else None."""
        try:
            document = json.loads(reply.content)
        except ValueError:
            return None
        is_valid = reply.finish_reason == "stop" and Draft202012Validator(self.schema).is_valid(document)
        return document if is_valid else None

    def right_fields(self, reply: Reply) -> list[bool]:
        found = dict(fields(self.document(reply)))
        return [found.get(pointer) == value for pointer, value in fields(self.expected)]


def fields(value: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    """Each scalar by its pointer. Case and surrounding space do not count."""
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields(member, f"{pointer}/{key}")
    else:
        yield pointer, value.strip().casefold() if isinstance(value, str) else value


def read_tasks() -> Any:
    return json.loads((Path(__file__).parent / "extraction.json").read_text(encoding="utf-8"))["tasks"]


def load() -> list[Case]:
    return in_turns([[Case(t["instruction"], t["schema"], **case) for case in t["cases"]] for t in read_tasks()])


def load_warm_up() -> list[Case]:
    """Other texts for the same schemas, with no labels."""
    return in_turns([[Case(t["instruction"], t["schema"], text, {}) for text in t["warm_up"]] for t in read_tasks()])


def in_turns(by_task: list[list[Case]]) -> list[Case]:
    """The cases with their tasks taking turns, as several applications' requests would."""
    return [case for turn in zip(*by_task, strict=True) for case in turn]
