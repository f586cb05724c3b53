"""Measures Formwork's server beside llama.cpp's, with the same weights, prompts and threads.

Shared machines change speed by the second, so whatever is compared takes turns.
"""

import argparse
import itertools
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import extraction
import formwork_build
import gguf_export
import llama_cpp_build
import real_model
import serve_report
import servers
from extraction import Case
from servers import CLIENTS, Json, Reply, Server

SPEED_ROUNDS = 5
DECODED_TOKENS = 48
PREFILLED_CASES = 6
IDLE_SECONDS = 5
WHITESPACE_MODES = ("flexible", "spaced", "compact")
QUANTIZED_BITS = {"bf16": 0, "8-bit": 8}
MIB = 1 << 20

CASES = extraction.load()
ACCURACY_RUN = 10
RUNS = itertools.count(ACCURACY_RUN + 1)


def say(step: str) -> None:
    print(time.strftime("%H:%M:%S"), step, file=sys.stderr)


def in_turns(pair: Sequence[Server], round_number: int) -> Iterator[Server]:
    return iter(pair) if round_number % 2 == 0 else reversed(pair)


def decode_tps(server: Server) -> float:
    """The same cached prompt with and without more tokens, so that all else cancels."""
    messages = [{"role": "user", "content": "Tell a long story about a lighthouse."}]
    server.chat_for_exactly(messages, 1)
    short = server.chat_for_exactly(messages, 1)
    long = server.chat_for_exactly(messages, 1 + DECODED_TOKENS)
    return DECODED_TOKENS / (long.seconds - short.seconds)


def measure_speed(pair: Sequence[Server], results: Json, suffix: str) -> None:
    samples: dict[tuple[str, str], list[float]] = {}
    # Round zero warms both up, and does not count.
    for round_number in range(SPEED_ROUNDS + 1):
        text = f"({next(RUNS)})\n" + "\n".join(case.text for case in CASES[:PREFILLED_CASES])
        for server in in_turns(pair, round_number):
            samples.setdefault((server.name, "decode_tps"), []).append(decode_tps(server))
        lengths = set()
        for server in in_turns(pair, round_number):
            reply = server.chat_for_exactly([{"role": "user", "content": text}], 1)
            read = reply.prompt_tokens - reply.cached_tokens
            samples.setdefault((server.name, "prefill_tps"), []).append(read / reply.seconds)
            lengths.add(reply.prompt_tokens)
        if len(lengths) != 1:
            raise RuntimeError(f"The servers made {lengths} tokens of the same prompt")
    for (name, measure), values in samples.items():
        results[name][measure + suffix] = statistics.median(values[1:])


def measure_speed_at(precision: str, model: Path, jar: Path, binary: Path, threads: int, results: Json) -> None:
    bits = QUANTIZED_BITS[precision]
    gguf = gguf_export.export(model, precision)
    with (
        servers.formwork(jar, model, threads, f"quantize={bits}") as ours,
        servers.llama_cpp(binary, gguf, threads) as theirs,
    ):
        measure_speed((ours, theirs), results, f"_{bits}bit" if bits else "")


def ask_together(server: Server, cases: Sequence[Case], run: int, whitespace: str | None = None) -> list[Reply]:
    with ThreadPoolExecutor(CLIENTS) as clients:
        return list(clients.map(lambda case: case.ask(server, run, whitespace), cases))


def valid_documents(cases: Sequence[Case], replies: Sequence[Reply]) -> int:
    return sum(case.document(reply) is not None for case, reply in zip(cases, replies, strict=True))


def accuracy(cases: Sequence[Case], replies: Sequence[Reply]) -> float:
    return statistics.mean(r for case, reply in zip(cases, replies, strict=True) for r in case.right_fields(reply))


def tokens_per_second(replies: Sequence[Reply]) -> float:
    return sum(reply.output_tokens for reply in replies) / sum(reply.seconds for reply in replies)


def measure_documents(ours: Server, theirs: Server, results: Json) -> list[Reply]:
    """Returns Formwork's replies to the prompts that accuracy is measured on."""
    seconds = {ours.name: 0.0, theirs.name: 0.0}
    replies: dict[str, list[Reply]] = {ours.name: [], theirs.name: []}
    alone: list[Reply] = []
    constrained_and_free: list[tuple[Reply, Reply]] = []

    def eight_clients(server: Server, run: int) -> None:
        start = time.perf_counter()
        replies[server.name] += ask_together(server, CASES, run)
        seconds[server.name] += time.perf_counter() - start

    def one_client(cases: Sequence[Case]) -> None:
        run, free_run = next(RUNS), next(RUNS)
        for index, case in enumerate(cases):
            alone.append(case.ask(ours, run))
            if index < len(cases) // 2:
                # Held to the document's length, so that the prompt weighs the same in both rates.
                free = ours.chat_for_exactly(case.messages(free_run), alone[-1].output_tokens)
                constrained_and_free.append((alone[-1], free))

    warm_up = next(RUNS)
    for server in (theirs, ours):
        ask_together(server, CASES[:CLIENTS], warm_up)
    # Every series is centred on the same moment, so that a steady drift in speed cancels.
    eight_clients(ours, next(RUNS))
    one_client(CASES[: len(CASES) // 2])
    eight_clients(theirs, ACCURACY_RUN)
    one_client(CASES[len(CASES) // 2 :])
    eight_clients(ours, ACCURACY_RUN)

    for name, answers in replies.items():
        asked = CASES * (len(answers) // len(CASES))
        results[name] |= {
            "documents_per_s": valid_documents(asked, answers) / seconds[name],
            "valid_share": valid_documents(asked, answers) / len(asked),
            "output_tokens": statistics.mean(reply.output_tokens for reply in answers),
            "output_tps": sum(reply.output_tokens for reply in answers) / seconds[name],
            "prompt_tokens": statistics.mean(reply.prompt_tokens for reply in answers),
            "cached_tokens": statistics.mean(reply.cached_tokens for reply in answers),
            "field_accuracy": accuracy(CASES, answers[-len(CASES) :]),
        }
    results[ours.name] |= {
        "documents_per_s_one_client": valid_documents(CASES, alone) / sum(reply.seconds for reply in alone),
        "constrained_tps": tokens_per_second([constrained for constrained, _ in constrained_and_free]),
        "unconstrained_tps": tokens_per_second([free for _, free in constrained_and_free]),
    }
    return replies[ours.name][-len(CASES) :]


def measure_footprint(pair: Sequence[Server], results: Json) -> None:
    time.sleep(1)
    before = [server.cpu_seconds() for server in pair]
    time.sleep(IDLE_SECONDS)
    for server, earlier in zip(pair, before, strict=True):
        results[server.name]["idle_cpu_percent"] = 100 * (server.cpu_seconds() - earlier) / IDLE_SECONDS
        results[server.name]["resident_mib"] = server.peak_resident_bytes / MIB


def measure_accuracy(server: Server, known: dict[str, list[Reply]]) -> Json:
    """Always the same prompts, so that only the setting differs."""
    by_mode = {}
    for mode in WHITESPACE_MODES:
        replies = known.get(mode) or ask_together(server, CASES, ACCURACY_RUN, mode)
        by_mode[mode] = {
            "field_accuracy": accuracy(CASES, replies),
            "output_tokens": statistics.mean(reply.output_tokens for reply in replies),
            "forced_tokens": statistics.mean(reply.forced_tokens for reply in replies),
        }
    return by_mode


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run serve", description=__doc__)
    models = parser.add_mutually_exclusive_group()
    models.add_argument("--size", choices=("135M", "360M"), default="360M", help="which SmolLM2 to run")
    models.add_argument("--model", help="the Hugging Face id of another SmolLM2 or Granite MoE")
    parser.add_argument("--speed-only", choices=gguf_export.FORMATS, help="just decode and prefill, at one precision")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--plot", type=Path, help="also draw the ratios into this image")
    arguments = parser.parse_args()

    model_id = arguments.model or f"HuggingFaceTB/SmolLM2-{arguments.size}-Instruct"
    model = real_model.download(model_id)
    binary = llama_cpp_build.server()
    jar = formwork_build.jar()
    threads = arguments.threads
    title = f"{model_id}, {threads} threads, llama.cpp from llama-cpp-python {llama_cpp_build.VERSION}\n"
    if arguments.speed_only:
        speeds: Json = {"formwork": {}, "llama.cpp": {}}
        measure_speed_at(arguments.speed_only, model, jar, binary, threads, speeds)
        print(title, serve_report.speed_table(speeds), json.dumps(speeds), sep="\n")
        return

    gguf = gguf_export.export(model, "bf16")
    weights_mib = sum(file.stat().st_size for file in model.glob("model*.safetensors")) / MIB
    results: Json = {"formwork": {"weights_mib": weights_mib, "kv_budget_mib": servers.KV_BUDGET_MIB}, "llama.cpp": {}}

    say("bf16: decode and prefill")
    with servers.formwork(jar, model, threads) as ours, servers.llama_cpp(binary, gguf, threads) as theirs:
        measure_speed((ours, theirs), results, "")
        say("bf16: documents")
        flexible = measure_documents(ours, theirs, results)
        say("accuracy with forced tokens")
        results["formwork"]["with_forced_tokens"] = measure_accuracy(ours, {"flexible": flexible})
        measure_footprint((ours, theirs), results)
    say("accuracy without forced tokens")
    with servers.formwork(jar, model, threads, "scheduler.forced-tokens=false") as ours:
        results["formwork"]["without_forced_tokens"] = measure_accuracy(ours, {})
    say("8-bit: decode and prefill")
    measure_speed_at("8-bit", model, jar, binary, threads, results)
    say("done")

    print(title)
    print(serve_report.tables(results))
    if arguments.plot:
        serve_report.plot(results, arguments.plot)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
