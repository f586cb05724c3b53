"""A corpus of labelled questions, and how answers to them are scored.

A corpus has one case a line, and may be gzipped: {"id", "set", "messages", "schema" or "tools", "expected"}. The start
of a set's name says how it is scored:

slots    `expected` is an object of strings. The score is F1 over (key, value) pairs, in any letter case.
intents  `expected` is an object with one label. The score is the share of right answers.
records  `expected` is a document. The score is the share of its scalars that the answer has, in any letter case.
calls    `expected` lists {"name", "arguments"}, in any order, and may be empty. Each argument is a list of accepted
         values, in which "" means that it may be left out. The score is the share of wholly right answers.

The cases of extraction.json are added to every corpus, as the set `records`.
"""

import gzip
import hashlib
import json
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import extraction
from servers import Json

CREDITS = {
    "slots": "SNIPS (Coucke et al. 2018, arXiv 1805.10190; CC0)",
    "intents": "Banking77 (Casanueva et al. 2020, PolyAI; CC BY 4.0)",
    "records": "bench/extraction.json, which is model-labelled",
    "calls": "the Berkeley Function Calling Leaderboard, v4 (ShishirPatil/gorilla; Apache-2.0)",
}
CALIBRATION_BINS = 10
# In a call's strings, spacing, punctuation and the kind of quote do not count.
CALL_SPELLING = str.maketrans("'", '"', " ,./-_*^")


@dataclass(frozen=True)
class Case:
    id: str
    set: str
    messages: list[Json]
    expected: Any
    schema: Json | None = None
    tools: list[Json] | None = None

    @property
    def kind(self) -> str:
        return self.set.partition("-")[0]


@dataclass
class Tally:
    """Counts what is right, answered and expected: values for slots and records, else whole cases."""

    right: int = 0
    answered: int = 0
    expected: int = 0
    confidences: list[tuple[float, bool]] = field(default_factory=list)

    def add(self, case: Case, choice: Json | None) -> None:
        """Scores a reply's choice, which is None if the server refused the request."""
        if case.kind == "calls":
            self.right += choice is not None and calls_match(case.expected, calls_of(choice))
            self.answered += 1
            self.expected += 1
            return
        choice = choice or {"message": {}}
        fields = choice.get("constraint_report", {}).get("fields") or []
        confidence_at = {entry["pointer"]: entry.get("confidence") for entry in fields}
        document = object_in(choice["message"].get("content"))
        if case.kind == "records":
            found, labels = dict(extraction.fields(document)), dict(extraction.fields(case.expected))
            self.right += sum(found.get(pointer) == value for pointer, value in labels.items())
            self.answered += len(labels)
            self.expected += len(labels)
            return
        values = {key: value for key, value in document.items() if value is not None and value != ""}
        for key, value in values.items():
            is_right = key in case.expected and folded(value) == folded(case.expected[key])
            self.right += is_right
            if (confidence := confidence_at.get(f"/{key}")) is not None:
                self.confidences.append((confidence, is_right))
        self.answered += len(values) if case.kind == "slots" else 1
        self.expected += len(case.expected)

    def score(self) -> float:
        """F1, as a percentage. With one answer to a case, that is the share of right answers."""
        return 200 * self.right / (self.answered + self.expected)

    def auroc(self) -> float | None:
        """The chance that a right value has more confidence than a wrong one. A tie counts half."""
        right = [confidence for confidence, is_right in self.confidences if is_right]
        wrong = sorted(confidence for confidence, is_right in self.confidences if not is_right)
        if not right or not wrong:
            return None
        return sum(bisect_left(wrong, c) + bisect_right(wrong, c) for c in right) / (2 * len(right) * len(wrong))

    def calibration_error(self) -> float | None:
        """The gap between confidence and accuracy in bins of equal width, weighted by the bins' sizes."""
        if not self.confidences:
            return None
        gaps = [0.0] * CALIBRATION_BINS
        for confidence, is_right in self.confidences:
            gaps[min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)] += confidence - is_right
        return sum(abs(gap) for gap in gaps) / len(self.confidences)


def folded(value: Any) -> str:
    return str(value).strip().lower()


def object_in(text: str | None) -> Json:
    """The first object in a text, which may be in a code fence. One that was cut short answers nothing."""
    try:
        value: Json = json.JSONDecoder().raw_decode("{" + (text or "").partition("{")[2])[0]
    except ValueError:
        return {}
    return value


def calls_of(choice: Json) -> list[Json]:
    functions = (call["function"] for call in choice["message"].get("tool_calls") or [])
    return [{"name": function["name"], "arguments": object_in(function["arguments"])} for function in functions]


def calls_match(expected: list[Json], made: list[Json]) -> bool:
    """Whether the calls can be paired off, in any order."""
    if not expected or len(expected) != len(made):
        return not expected and not made
    first, *others = expected
    return any(
        call["name"] == first["name"]
        and value_matches(first["arguments"], call["arguments"])
        and calls_match(others, made[:index] + made[index + 1 :])
        for index, call in enumerate(made)
    )


def value_matches(expected: Any, value: Any) -> bool:
    match expected, value:
        case dict(), dict():
            return all("" in expected[key] for key in expected.keys() - value.keys()) and all(
                any(value_matches(accepted, member) for accepted in expected.get(key, []))
                for key, member in value.items()
            )
        case list(), list():
            return len(expected) == len(value) and all(map(value_matches, expected, value))
        case str(), str():
            return expected.lower().translate(CALL_SPELLING) == value.lower().translate(CALL_SPELLING)
        case _:
            return bool(expected == value)


def load(corpus: Path, prefixes: Sequence[str], size: int | None) -> dict[str, list[Case]]:
    """The sets whose names begin with one of the prefixes, each cut to a sample of this size."""
    content = gzip.decompress(corpus.read_bytes()) if corpus.suffix == ".gz" else corpus.read_bytes()
    sets: dict[str, list[Case]] = {}
    for case in [*(Case(**json.loads(line)) for line in content.splitlines()), *records()]:
        if case.kind not in CREDITS:
            sys.exit(f"The set of {case.id} is {case.set}, but a set's name begins with one of: {', '.join(CREDITS)}")
        if case.set.startswith(tuple(prefixes)):
            sets.setdefault(case.set, []).append(case)
    if not sets:
        sys.exit(f"{corpus} has no set whose name begins with {' or '.join(prefixes)}")
    return {name: sample(cases, size) for name, cases in sets.items()}


def records() -> list[Case]:
    cases = sorted(extraction.load(), key=lambda case: case.instruction)
    return [
        Case(
            id=f"records/{number}",
            set="records",
            messages=[{"role": "user", "content": f"{case.instruction}\n{case.text}"}],
            expected=case.expected,
            schema=case.schema,
        )
        for number, case in enumerate(cases)
    ]


def sample(cases: list[Case], size: int | None) -> list[Case]:
    """Always the same cases, in the corpus's order, which keeps those with one schema together."""
    ids = sorted((case.id for case in cases), key=lambda id: hashlib.md5(id.encode()).digest())
    chosen = set(ids[:size])
    return [case for case in cases if case.id in chosen]
