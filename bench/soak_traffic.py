"""What the soak's clients send, and how each checks the answer."""

import gzip
import json
import random
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPResponse
from typing import Any

import jsonschema

import slow_client
from servers import CHAT, CHECK, MODELS, Json, Server

DOCUMENT_TOKENS = 160


class WrongAnswerError(Exception):
    pass


def require(condition: object, problem: str, evidence: object) -> None:
    if not condition:
        raise WrongAnswerError(f"{problem}: {str(evidence)[:1500]}")


def record(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


TEXT: Json = {"type": "string"}
SCHEMAS: tuple[Json, ...] = (
    record(name=TEXT, born={"type": "integer", "minimum": 1500, "maximum": 2030}),
    record(mood={"enum": ["glad", "sad", "énervé", None, 3]}, sure={"type": "boolean"}),
    record(day={"type": "string", "format": "date"}, host={"type": "string", "format": "ipv4"}),
    record(code={"type": "string", "pattern": "^[A-Z]{2}-[0-9]{3,5}$"}, note=TEXT | {"maxLength": 30}),
    {"type": "array", "items": {"enum": list("abcdef")}, "uniqueItems": True, "minItems": 2},
    {"type": "array", "items": {"type": "integer", "multipleOf": 7, "maximum": 700}, "contains": {"minimum": 70}},
    {"oneOf": [record(kind={"const": "cat"}, lives={"type": "integer"}), record(kind={"const": "dog"}, name=TEXT)]},
    record(label=TEXT | {"maxLength": 8}, children={"type": "array", "items": {"$ref": "#"}, "maxItems": 2}),
    record(unit={"enum": ["C", "K"]}, value={"type": "number"})
    | {"if": {"properties": {"unit": {"const": "K"}}}, "then": {"properties": {"value": {"minimum": 0}}}},
    {"type": "object", "patternProperties": {"^x_[a-z]{1,4}$": {"type": "boolean"}}, "additionalProperties": False},
)
# A back-reference is left to the validator, which random weights seldom satisfy.
RELAXED: Json = {"type": "string", "pattern": "^([ab])\\1$", "maxLength": 2}


def check_document(schema: Json, text: str) -> None:
    try:
        jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker()).validate(json.loads(text))
    except (ValueError, jsonschema.ValidationError) as fault:
        raise WrongAnswerError(f"{text!r} is not valid for {schema}: {fault}") from fault


def events(response: Iterable[bytes]) -> Iterator[Json]:
    return (json.loads(line[6:]) for line in response if line.startswith(b"data: {"))


def joined(chunks: Iterator[Json]) -> Json:
    """A chat stream in the shape of a blocking reply."""
    choices: dict[int, Json] = {}
    for chunk in chunks:
        if "error" in chunk:
            return chunk
        for part in chunk["choices"]:
            choice = choices.setdefault(part["index"], {"message": {"content": "", "tool_calls": []}})
            choice |= {key: part[key] for key in ("finish_reason", "constraint_report") if part.get(key)}
            message = choice["message"]
            message["content"] += part["delta"].get("content") or ""
            for call in part["delta"].get("tool_calls", ()):
                if call["index"] == len(message["tool_calls"]):
                    message["tool_calls"].append({"function": {"name": call["function"]["name"], "arguments": ""}})
                message["tool_calls"][call["index"]]["function"]["arguments"] += call["function"].get("arguments", "")
    return {"choices": list(choices.values())}


def error_code(reply: Json, *expected: str) -> str:
    error = reply.get("error", {})
    require({"message", "type", "param", "code"} <= set(error), "No proper error", reply)
    require(error["code"] in expected, f"The error is not {expected}", reply)
    return str(error["code"])


def ending(reply: Json, body: Json, *errors: str) -> str:
    """Checks all that a chat reply calls valid, and gives its first finish reason or its error."""
    if "error" in reply:
        return error_code(reply, *errors)
    require(len(reply["choices"]) == body.get("n", 1), "Choices are missing", reply)
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", ())}
    for choice in reply["choices"]:
        require(choice.get("finish_reason") in ("stop", "tool_calls", "length"), "No finish reason", reply)
        if choice["finish_reason"] != "length" or choice.get("constraint_report", {}).get("valid"):
            calls = [call["function"] for call in choice["message"].get("tool_calls") or ()]
            require(calls or choice["finish_reason"] != "tool_calls", "No calls", reply)
            for call in calls:
                check_document(tools[call["name"]], call["arguments"])
            if "response_format" in body and not calls:
                check_document(body["response_format"]["json_schema"]["schema"], choice["message"]["content"])
    return str(reply["choices"][0]["finish_reason"])


@dataclass
class Client:
    """Each method in `MIX` is one kind of request. It returns how the request ended, or raises."""

    server: Server
    dice: random.Random
    ending_bias: dict[str, float]
    other_models: tuple[str, ...]

    def known_schema(self) -> str:
        return self._chat(self._with_schema(self.dice.choice(SCHEMAS)))

    def new_schema(self) -> str:
        return self._chat(self._with_schema(self._invented_schema()))

    def relaxed_schema(self) -> str:
        return self._chat(self._with_schema(RELAXED), "output_invalid")

    def tools(self) -> str:
        schemas = [*self.dice.sample(SCHEMAS[:4], 2), self._invented_schema()]
        tools = [{"type": "function", "function": {"name": f"f{i}", "parameters": s}} for i, s in enumerate(schemas)]
        choice = self.dice.choice(["auto", "required", {"type": "function", "function": {"name": "f1"}}])
        return self._chat(self._body() | {"tools": tools, "tool_choice": choice, "parallel_tool_calls": False})

    def free_text(self) -> str:
        return self._chat(self._body() | {"max_tokens": 40, "stop": ["the"], "logprobs": True, "top_logprobs": 2})

    def responses_api(self) -> str:
        schema, streamed = self.dice.choice(SCHEMAS), self.dice.random() < 0.5
        text = {"format": {"type": "json_schema", "name": "answer", "schema": schema}}
        body = {"input": self._prompt(), "text": text, "max_output_tokens": 60, "stream": streamed}
        with closing(self._post("/v1/responses", body)) as response:
            require(response.status == 200, "Refused", response.status)
            reply = list(events(response))[-1]["response"] if streamed else json.load(response)
        require(reply["status"] in ("completed", "incomplete"), "No proper status", reply)
        if reply["status"] == "completed" or reply["constraint_report"]["valid"]:
            check_document(schema, reply["output"][0]["content"][0]["text"])
        return "stop" if reply["status"] == "completed" else "length"

    def grammar(self) -> str:
        """A new grammar each time, of sums in brackets."""
        tag = f"{self.dice.getrandbits(32):x}"
        body = self._body() | {"n": 1, "grammar": f'root ::= "{tag}=" e\ne ::= e "+" e | "(" e ")" | [0-9]{{1,3}}'}
        with closing(self._post(CHAT, body)) as response:
            reply = joined(events(response)) if body["stream"] else json.load(response)
        reason = ending(reply, body)
        if reply["choices"][0]["constraint_report"]["valid"]:
            text, reduced = "", re.sub("[0-9]{1,3}", "n", reply["choices"][0]["message"]["content"][len(tag) + 1 :])
            while reduced != text:
                text, reduced = reduced, reduced.replace("n+n", "n").replace("(n)", "n")
            require(text == "n", "Not a sum", reply)
        return reason

    def schema_check(self) -> str:
        schema = self._invented_schema()
        with closing(self._post(CHECK, {"schema": schema, "samples": 2})) as response:
            for sample in json.load(response)["samples"]:
                check_document(schema, sample)
        return "answered"

    def disconnect(self) -> str:
        with closing(self.server.send(CHAT, json.dumps(self._endless()).encode())):
            time.sleep(self.dice.uniform(0, 2))
        return "left"

    def operator_action(self) -> str:
        body, action = self._endless() | {"stream": True}, self.dice.choice(["cancel", "finish"])
        with closing(self._post(CHAT, body)) as response:
            time.sleep(self.dice.uniform(0, 2))
            order = {"action": action}
            with closing(self._post(f"/actuator/decoding/{response.headers['x-request-id']}", order)) as obeyed:
                require(obeyed.status in (200, 409), "The action failed", obeyed.read())
            return ending(joined(events(response)), body, *(["request_cancelled"] if action == "cancel" else []))

    def other_model(self) -> str:
        """Its model may be loaded, unloaded, or on its way to either."""
        return self._chat(self._with_schema(self.dice.choice(SCHEMAS)) | {"model": self.dice.choice(self.other_models)})

    def load_or_unload(self) -> str:
        order = {"action": self.dice.choice(["load", "unload", "unload"]), "model": self.dice.choice(self.other_models)}
        with closing(self._post(MODELS, order)) as response:
            require(response.status in (200, 202), "The action failed", response.read())
        return order["action"]

    def slow_upload(self) -> str:
        """Half are gzipped, and some are given up before their end."""
        body, zipped = self._with_schema(self.dice.choice(SCHEMAS)) | {"stream": False}, self.dice.random() < 0.5
        data = gzip.compress(json.dumps(body).encode()) if zipped else json.dumps(body).encode()
        with closing(slow_client.begin(self.server, len(data), zipped=zipped)) as connection:
            for start in range(0, len(data), 100):
                if self.dice.random() < 0.05:
                    return "left"
                time.sleep(self.dice.uniform(0, 0.5))
                connection.send(data[start : start + 100])
            return ending(json.load(connection.getresponse()), body)

    def slow_reader(self) -> str:
        """Its reply is large enough to be booked in advance, so it may be refused. Half leave before the end."""
        body = self._with_schema(record(story=TEXT | {"minLength": 400})) | {"logprobs": True, "top_logprobs": 20}
        body |= {"n": 2, "max_tokens": 2000, "constraints": {}}
        with closing(slow_client.send(self.server, json.dumps(body).encode())) as connection:
            response = connection.getresponse()
            start = response.read(1000)
            time.sleep(self.dice.uniform(1, 10))
            if self.dice.random() < 0.5:
                return "left"
            text = start + response.read()
        streams = body["stream"] and response.status == 200
        return ending(joined(events(text.splitlines())) if streams else json.loads(text), body, "queue_full")

    def bad_request(self) -> str:
        good = self._body()
        faults: list[tuple[int, str, Any]] = [
            (400, "invalid_json", json.dumps(good)[:-9]),
            (400, "invalid_value", good | {"n": 17}),
            (400, "schema_invalid", self._with_schema({"pattern": f"({self.dice.random()}"})),
            (400, "schema_unsatisfiable", self._with_schema({"type": "integer", "minimum": 2, "maximum": 1})),
            (400, "context_length_exceeded", good | {"messages": [{"role": "user", "content": "word " * 20_000}]}),
            (404, "model_not_found", good | {"model": str(self.dice.random())}),
            (413, "request_too_large", " " * (9 << 20)),
        ]
        status, code, body = self.dice.choices(faults, weights=(4, 4, 4, 4, 2, 4, 1))[0]
        answered, text = self.server.call(CHAT, (body if isinstance(body, str) else json.dumps(body)).encode())
        require(answered == status, f"The status is {answered}, not {status}", text)
        return error_code(json.loads(text), code)

    def monitoring(self) -> str:
        path = self.dice.choice(
            ["/admin", "/admin/requests", "/admin/schemas", "/actuator/decoding", "/actuator/prometheus"]
        )
        status, text = self.server.call(path)
        require(status == 200, f"{path} answered {status}", text)
        return "answered"

    def fill_caches(self) -> None:
        """Takes many invented schemas through the masks, far sooner than a model would."""
        schema = record(**{f"part{i}": self._invented_schema() for i in range(8)})
        status, text = self.server.call(CHECK, json.dumps({"schema": schema, "samples": 1}).encode())
        require(status == 200, "Refused", text)

    def _post(self, path: str, body: Json) -> HTTPResponse:
        connection = self.server.send(path, json.dumps(body).encode())
        response = connection.getresponse()
        if connection.sock:
            # The response has its own hold on the socket, which closes with it.
            connection.sock.close()
        require(response.status < 500, "A server error", response.status)
        return response

    def _chat(self, body: Json, *errors: str) -> str:
        with closing(self._post(CHAT, body)) as response:
            streams = body["stream"] and response.status == 200
            return ending(joined(events(response)) if streams else json.load(response), body, *errors)

    def _prompt(self) -> str:
        return "Describe item " + " ".join(str(self.dice.randrange(1000)) for _ in range(self.dice.randint(1, 30)))

    def _body(self) -> Json:
        return {
            "messages": [{"role": "user", "content": self._prompt()}],
            "max_tokens": self.dice.choice([self.dice.randint(1, 30), *[DOCUMENT_TOKENS] * 4]),
            "n": self.dice.choice([1, 1, 1, 1, 2]),
            "stream": self.dice.random() < 0.5,
            "logit_bias": self.ending_bias,
        }

    def _with_schema(self, schema: Json) -> Json:
        constraints = {
            "whitespace": self.dice.choice(["flexible", "spaced", "compact"]),
            "property_order": self.dice.choice(["flexible", "schema", "any"]),
            "on_budget": self.dice.choice(["close", "close", "fill", "cut"]),
        }
        response_format = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        return self._body() | {"response_format": response_format, "constraints": constraints}

    def _endless(self) -> Json:
        return self._with_schema(record(story=TEXT | {"minLength": 20_000})) | {"max_tokens": 4000, "n": 1}

    def _invented_schema(self) -> Json:
        """New to every cache, those for patterns and ranges included."""
        tag, low = f"{self.dice.getrandbits(32):x}", self.dice.randrange(10**6)
        fields: list[Json] = [
            {"type": "string", "pattern": f"^{tag}-[a-z]{{2,6}}$"},
            {"type": "integer", "minimum": low, "maximum": low + self.dice.randrange(10**4)},
            {"enum": [f"{tag}{i}" for i in range(self.dice.randint(1, 20))]},
            *SCHEMAS[4:6],
            TEXT,
        ]
        return record(**{f"{tag}_{i}": field for i, field in enumerate(self.dice.sample(fields, 3))})


MIX: dict[Callable[[Client], str], float] = {
    Client.known_schema: 35,
    Client.new_schema: 15,
    Client.relaxed_schema: 2,
    Client.tools: 12,
    Client.free_text: 5,
    Client.responses_api: 6,
    Client.grammar: 5,
    Client.schema_check: 3,
    Client.disconnect: 5,
    Client.operator_action: 5,
    Client.other_model: 3,
    Client.load_or_unload: 0.2,
    Client.slow_upload: 3,
    Client.slow_reader: 1,
    Client.bad_request: 10,
    Client.monitoring: 2,
}
