"""Scores Formwork's answers to labelled questions beside llama.cpp's, with the same weights.

    bench/run accuracy labelled.jsonl.gz --cases 100 --variants llama.cpp defaults 'defaults:{"labels": "sampled"}'

A variant is one of these. After a colon, Formwork's take `constraints` that override their own.

  llama.cpp  Its server, with the schema in a system message, since it does not show the schema to the model
  defaults   Formwork's default settings, with `fields` for the confidences
  verbatim   The same, with x-verbatim on every slot and a min_confidence of 0.3. It runs only the slots.

Sampling is greedy. Each variant gets a fresh server, so that none finds another's prompts in the cache.
labelled.py describes the corpus and the scores.

Every reply is saved as it arrives. A later run asks only what the same build, model and settings have not answered,
so a run can be interrupted, repeated or given more cases.
"""

import argparse
import json
import os
import statistics
import sys
import time
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import formwork_build
import gguf_export
import labelled
import llama_cpp_build
import real_model
import servers
from labelled import Case, Tally
from saved_replies import SavedReplies, digest
from servers import CHAT, CLIENTS, Json, Server

MODELS = (
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "ibm-granite/granite-3.1-1b-a400m-instruct",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
)
PEER = "llama.cpp"
PEER_INSTRUCTION = "You are a helpful assistant. Answer with one JSON object that matches this schema:\n"
CONSTRAINTS: dict[str, Json] = {
    PEER: {},
    "defaults": {"fields": True},
    "verbatim": {"fields": True, "min_confidence": 0.3},
}
MAX_TOKENS = 256
PROGRESS_CASES = 50
CONTEXT_PER_CLIENT = 2048
KV_BUDGET = "scheduler.kv-budget=2GB"
REPLIES = formwork_build.TOOLS / "accuracy"
WARM_UP = Case(
    id="warm-up",
    set="slots",
    messages=[{"role": "user", "content": "Which harbour is meant? The ferry to Bergen leaves at nine."}],
    schema={"type": "object", "properties": {"harbour": {"type": "string"}}, "required": ["harbour"]},
    expected={},
)
# The rows of the table, each with the prefixes of the sets that it sums.
GROUPS = {
    "slots": ("slots",),
    "intents": ("intents",),
    "records": ("records",),
    "calls": ("calls-simple", "calls-multiple", "calls-parallel"),
    "no call": ("calls-none",),
}


@dataclass(frozen=True)
class Variant:
    name: str
    base: str
    constraints: Json

    def applies_to(self, case: Case) -> bool:
        return self.base != "verbatim" or case.kind == "slots"

    def request(self, case: Case) -> Json:
        body: Json = {"model": "default", "messages": case.messages, "temperature": 0, "max_tokens": MAX_TOKENS}
        if self.constraints:
            body["constraints"] = self.constraints
        if case.schema is None:
            return body | {"tools": case.tools}
        schema = case.schema
        if self.base == "verbatim":
            marked = {key: value | {"x-verbatim": True} for key, value in schema["properties"].items()}
            schema = schema | {"properties": marked}
        if self.base == PEER:
            system = PEER_INSTRUCTION + json.dumps(schema)
            body["messages"] = [{"role": "system", "content": system}, *case.messages]
        return body | {"response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}}


def parse_variant(text: str) -> Variant:
    base, _, overrides = text.partition(":")
    if base not in CONSTRAINTS:
        raise argparse.ArgumentTypeError(f"{base} is not one of: {', '.join(CONSTRAINTS)}")
    if overrides and (base == PEER or not labelled.object_in(overrides)):
        raise argparse.ArgumentTypeError(f"in {text}, only a variant of Formwork takes a colon, and then a JSON object")
    return Variant(text, base, CONSTRAINTS[base] | labelled.object_in(overrides))


def ask(server: Server, variant: Variant, case: Case) -> Json:
    status, text = server.call(CHAT, json.dumps(variant.request(case)).encode())
    reply: Json = json.loads(text)
    return reply if status == 200 else {"error": reply}


def ask_all(server: Server, variant: Variant, cases: Sequence[Case], saved: SavedReplies) -> None:
    def ask_and_save(case: Case) -> None:
        saved.add(case.id, variant.request(case), ask(server, variant, case))

    with ThreadPoolExecutor(CLIENTS) as clients:
        for reply in clients.map(lambda case: ask(server, variant, case), [WARM_UP] * CLIENTS):
            if "error" in reply:
                sys.exit(f"{server.name} refuses the variant {variant.name}: {reply['error']}")
        saved.start_clock()
        for done, _ in enumerate(clients.map(ask_and_save, cases), 1):
            if done % PROGRESS_CASES == 0:
                print(time.strftime("%H:%M:%S"), f"{done} of {len(cases)}", file=sys.stderr)


def dropped_its_call(reply: Json) -> bool:
    """Whether Formwork's check of calls replaced a call with words."""
    reports = (choice.get("constraint_report", {}) for choice in reply.get("choices", []))
    return any(event["type"] == "tool_skipped" for report in reports for event in report.get("events", []))


def figures(variant: Variant, cases: Sequence[Case], saved: SavedReplies) -> Json:
    entries = [saved.get(case.id, variant.request(case)) for case in cases]
    replies = [entry["reply"] for entry in entries]
    tally = Tally()
    for case, reply in zip(cases, replies, strict=True):
        tally.add(case, None if "error" in reply else reply["choices"][0])
    return {
        "cases": len(cases),
        "score": tally.score(),
        "auroc": tally.auroc(),
        "calibration_error": tally.calibration_error(),
        "refused": sum("error" in reply for reply in replies),
        "dropped_calls": sum(map(dropped_its_call, replies)),
        "prompt_tokens": statistics.mean(reply.get("usage", {}).get("prompt_tokens", 0) for reply in replies),
        "output_tokens": statistics.mean(reply.get("usage", {}).get("completion_tokens", 0) for reply in replies),
        "seconds_per_case": statistics.mean(entry["seconds"] for entry in entries),
    }


def build_of(jar: Path) -> str:
    """Names a jar by its code and resources, which stay the same when it is only built again."""
    with zipfile.ZipFile(jar) as archive:
        return digest(sorted((file.filename, file.CRC) for file in archive.infolist()))


def start(variant: Variant, model: Path, options: argparse.Namespace) -> AbstractContextManager[Server]:
    if variant.base == PEER:
        gguf = gguf_export.export(model, options.precision)
        return servers.llama_cpp(llama_cpp_build.server(), gguf, options.threads, CONTEXT_PER_CLIENT)
    quantize = f"quantize={servers.QUANTIZED_BITS[options.precision]}"
    return servers.formwork(options.jar, model, options.threads, KV_BUDGET, quantize, *options.settings)


def measure(model_id: str, variant: Variant, cases: Sequence[Case], options: argparse.Namespace) -> Json:
    build = [llama_cpp_build.VERSION] if variant.base == PEER else [build_of(options.jar), *options.settings]
    conditions = digest([model_id, *build, options.precision, options.threads])
    saved = SavedReplies(options.replies / f"{model_id.rpartition('/')[2]}-{variant.base}-{conditions}.jsonl")
    missing = [case for case in cases if not saved.has(case.id, variant.request(case))]
    print(f"{model_id}, {variant.name}: {len(missing)} of {len(cases)} to ask, in {saved.path}", file=sys.stderr)
    if missing:
        with start(variant, real_model.download(model_id), options) as server:
            ask_all(server, variant, missing, saved)
    groups = {group: [case for case in cases if case.set.startswith(prefixes)] for group, prefixes in GROUPS.items()}
    sets = {name: [case for case in cases if case.set == name] for name in dict.fromkeys(case.set for case in cases)}
    return {
        "model": model_id,
        "variant": variant.name,
        "groups": {group: figures(variant, members, saved) for group, members in groups.items() if members},
        "sets": {name: figures(variant, members, saved) for name, members in sets.items()},
    }


def table(results: Sequence[Json]) -> str:
    columns = {
        "cases": ("Cases", "d"),
        "score": ("Score", ".1f"),
        "auroc": ("AUROC", ".2f"),
        "calibration_error": ("Calibration error", ".2f"),
        "refused": ("Refused", "d"),
        "prompt_tokens": ("Prompt tokens", ".0f"),
        "output_tokens": ("Output tokens", ".0f"),
        "seconds_per_case": ("Seconds a case", ".2f"),
    }
    rows = [
        ["Model", "Questions", "Variant", *(title for title, _ in columns.values())],
        ["---"] * 3 + ["--:"] * len(columns),
    ]
    for model in dict.fromkeys(result["model"] for result in results):
        for group in GROUPS:
            for result in results:
                if result["model"] == model and (row := result["groups"].get(group)):
                    cells = ("" if row[key] is None else format(row[key], spec) for key, (_, spec) in columns.items())
                    rows.append([model.rpartition("/")[2], group, f"`{result['variant']}`", *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run accuracy", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--models", nargs="+", default=MODELS, metavar="ID", help="their ids on Hugging Face")
    parser.add_argument("--sets", nargs="+", default=[""], metavar="PREFIX", help="how the sets' names begin")
    parser.add_argument("--cases", type=int, help="how many from each set; all by default")
    parser.add_argument("--variants", nargs="+", type=parse_variant, default=[*map(parse_variant, CONSTRAINTS)])
    parser.add_argument("--precision", choices=servers.QUANTIZED_BITS, default="bf16", help="of both servers' weights")
    parser.add_argument("--settings", nargs="+", default=[], metavar="NAME=VALUE", help="properties under formwork.")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--jar", type=Path, help="a build to run; by default the working tree is built")
    parser.add_argument("--replies", type=Path, default=REPLIES, metavar="FOLDER", help="where replies are saved")
    arguments = parser.parse_args()
    if arguments.cases is not None and arguments.cases < 1:
        parser.error("--cases must be at least 1")
    for path in (arguments.corpus, arguments.jar):
        if path and not path.is_file():
            parser.error(f"there is no file {path}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    sets = labelled.load(arguments.corpus, arguments.sets, arguments.cases)
    if any(variant.base != PEER for variant in arguments.variants):
        arguments.jar = arguments.jar or formwork_build.jar()
    results = [
        measure(model_id, variant, cases, arguments)
        for model_id in arguments.models
        for variant in arguments.variants
        if (cases := [case for members in sets.values() for case in members if variant.applies_to(case)])
    ]

    peer = f"llama.cpp from llama-cpp-python {llama_cpp_build.VERSION}"
    print(f"{arguments.precision} weights, {arguments.threads} threads, {CLIENTS} clients, {peer}\n")
    print(table(results), end="\n\n")
    for kind in dict.fromkeys(cases[0].kind for cases in sets.values()):
        print(f"The labels of the {kind} are from {labelled.CREDITS[kind]}.")
    print(json.dumps(results))


if __name__ == "__main__":
    main()
