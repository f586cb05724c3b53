"""Measures Formwork's server beside llama.cpp's, with the same weights, prompts and threads.

Shared machines change speed by the second, so whatever is compared takes turns, and is sampled equally often.
"""

import argparse
import itertools
import json
import os
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import formwork_build
import llama_cpp_build
import real_model
import serve_documents
import serve_report
import servers
from serve_documents import CASES
from serve_setups import OURS, RUN, THEIRS, Client, Launcher, Setup, say
from servers import QUANTIZED_BITS, Json, Reply, Server

PARTS = ("speed", "documents", "best", "free-text", "whitespace")
TIMED_PRECISIONS = ("bf16", "8-bit", "4-bit")
NO_SPECULATION = "scheduler.speculation=false"
SPEED_ROUNDS = 5
DECODED_TOKENS = 48
PREFILLED_CASES = 6
IDLE_SECONDS = 5
STORY_TOKENS = 64
STORY_SUBJECTS = (
    *("a lighthouse", "a mill", "a ferry", "the rain", "two cities", "an old map", "a baker", "a long night"),
    *("a glacier", "a letter", "a violin", "an orchard", "a miner", "a comet", "a border", "a library"),
)
WHITESPACE_MODES = ("flexible", "spaced", "compact")
MIB = 1 << 20

RUNS = itertools.count(RUN + 1)


def in_turns(pair: Sequence[Server], round_number: int) -> Iterator[Server]:
    return iter(pair) if round_number % 2 == 0 else reversed(pair)


def story(subject: str) -> list[Json]:
    return [{"role": "user", "content": f"Tell a long story about {subject}."}]


def decode_tps(server: Server) -> float:
    """The same cached prompt with and without more tokens, so that all else cancels."""
    messages = story(STORY_SUBJECTS[0])
    server.chat_for_exactly(messages, 1)
    short = server.chat_for_exactly(messages, 1)
    long = server.chat_for_exactly(messages, 1 + DECODED_TOKENS)
    return DECODED_TOKENS / (long.seconds - short.seconds)


def measure_speed(launcher: Launcher, precision: str, results: Json) -> None:
    samples: dict[tuple[str, str], list[float]] = {}
    with (
        launcher.start(Setup(OURS, precision, (NO_SPECULATION,))) as ours,
        launcher.start(Setup(THEIRS, precision)) as theirs,
    ):
        # Round zero warms both up, and does not count.
        for round_number in range(SPEED_ROUNDS + 1):
            text = f"({next(RUNS)})\n" + "\n".join(case.text for case in CASES[:PREFILLED_CASES])
            for server in in_turns((ours, theirs), round_number):
                samples.setdefault((server.name, "decode_tps"), []).append(decode_tps(server))
            lengths = set()
            for server in in_turns((ours, theirs), round_number):
                reply = server.chat_for_exactly([{"role": "user", "content": text}], 1)
                read = reply.prompt_tokens - reply.cached_tokens
                samples.setdefault((server.name, "prefill_tps"), []).append(read / reply.seconds)
                lengths.add(reply.prompt_tokens)
            if len(lengths) != 1:
                raise RuntimeError(f"The servers made {lengths} tokens of the same prompt")
    bits = QUANTIZED_BITS[precision]
    for (name, measure), values in samples.items():
        results[name][measure + (f"_{bits}bit" if bits else "")] = statistics.median(values[1:])


def measure_documents(launcher: Launcher, results: Json) -> None:
    """Both servers in bf16, with their defaults."""
    with launcher.warm(Setup(OURS)) as ours, launcher.warm(Setup(THEIRS)) as theirs:
        for client, figures in zip((ours, theirs), serve_documents.eight_clients((ours, theirs)), strict=True):
            results[client.server.name] |= figures
        measure_footprint((ours.server, theirs.server), results)
    with launcher.warm(Setup(OURS)) as ours:
        measure_alone(ours, results[OURS])


def tokens_per_second(replies: Sequence[Reply]) -> float:
    return sum(reply.output_tokens for reply in replies) / sum(reply.seconds for reply in replies)


def measure_alone(client: Client, results: Json) -> None:
    cases = CASES[: len(CASES) // 2]
    constrained, free = [], []
    for case in cases:
        constrained.append(client.ask(case))
        # Held to the document's length, so that the prompt weighs the same in both rates.
        free.append(client.server.chat_for_exactly(case.messages(next(RUNS)), constrained[-1].output_tokens))
    seconds = sum(reply.seconds for reply in constrained)
    results["documents_per_s_one_client"] = serve_documents.valid_documents(cases, constrained) / seconds
    results["constrained_tps"] = tokens_per_second(constrained)
    results["unconstrained_tps"] = tokens_per_second(free)


def measure_footprint(pair: Sequence[Server], results: Json) -> None:
    time.sleep(1)
    before = [server.cpu_seconds() for server in pair]
    time.sleep(IDLE_SECONDS)
    for server, earlier in zip(pair, before, strict=True):
        results[server.name]["idle_cpu_percent"] = 100 * (server.cpu_seconds() - earlier) / IDLE_SECONDS
        results[server.name]["resident_mib"] = server.peak_resident_bytes / MIB


def measure_free_text(launcher: Launcher, results: Json) -> None:
    """Sampled stories, which have nothing to be guessed from, with speculation and without."""
    with launcher.warm(Setup(OURS)) as drafting, launcher.warm(Setup(OURS, options=(NO_SPECULATION,))) as plain:
        pair = (drafting.server, plain.server)
        replies: dict[int, list[Reply]] = {server.port: [] for server in pair}
        for seed, subject in enumerate(STORY_SUBJECTS):
            for server in in_turns(pair, seed):
                replies[server.port].append(
                    server.chat_for_exactly(story(subject), STORY_TOKENS, temperature=1, seed=seed)
                )
    with_it, without = replies.values()
    if [reply.content for reply in with_it] != [reply.content for reply in without]:
        raise RuntimeError("Speculation changed a story")
    results[OURS]["free_text_tps"] = tokens_per_second(with_it)
    results[OURS]["free_text_tps_without_speculation"] = tokens_per_second(without)


def measure_whitespace(launcher: Launcher, results: Json) -> None:
    """Always the same prompts, so that only the setting differs. Nothing is timed."""
    for name, options in (("with_forced_tokens", ()), ("without_forced_tokens", ("scheduler.forced-tokens=false",))):
        with launcher.start(Setup(OURS, options=options)) as server:
            for mode in WHITESPACE_MODES:
                replies, _ = Client(server, Setup(OURS, constraints={"whitespace": mode})).ask_together(CASES)
                results[OURS].setdefault(name, {})[mode] = {
                    "field_accuracy": serve_documents.accuracy(CASES, replies),
                    "output_tokens": statistics.mean(reply.output_tokens for reply in replies),
                    "forced_tokens": statistics.mean(reply.forced_tokens for reply in replies),
                }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run serve", description=__doc__)
    models = parser.add_mutually_exclusive_group()
    models.add_argument("--size", choices=("135M", "360M", "1.7B"), default="360M", help="which SmolLM2 to run")
    models.add_argument("--model", help="the Hugging Face id of another SmolLM2 or Granite MoE")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="just these parts")
    parser.add_argument("--speed-only", choices=QUANTIZED_BITS, help="just decode and prefill, at one precision")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--jar", type=Path, help="a build to measure in place of this checkout's")
    parser.add_argument("--plot", type=Path, help="also draw the ratios into this image")
    arguments = parser.parse_args()

    model_id = arguments.model or f"HuggingFaceTB/SmolLM2-{arguments.size}-Instruct"
    model = real_model.download(model_id)
    launcher = Launcher(model, arguments.jar or formwork_build.jar(), llama_cpp_build.server(), arguments.threads)
    weights_mib = sum(file.stat().st_size for file in model.glob("model*.safetensors")) / MIB
    results: Json = {OURS: {"weights_mib": weights_mib, "kv_budget_mib": servers.KV_BUDGET_MIB}, THEIRS: {}}
    parts = ["speed"] if arguments.speed_only else arguments.only

    if "speed" in parts:
        for precision in [arguments.speed_only] if arguments.speed_only else TIMED_PRECISIONS:
            say(f"decode and prefill, {precision}")
            measure_speed(launcher, precision, results)
    for part, measure in (
        ("documents", measure_documents),
        ("best", serve_documents.measure_best),
        ("free-text", measure_free_text),
        ("whitespace", measure_whitespace),
    ):
        if part in parts:
            say(part)
            measure(launcher, results)

    print(f"{model_id}, {arguments.threads} threads, llama.cpp from llama-cpp-python {llama_cpp_build.VERSION}\n")
    print(serve_report.tables(results))
    if arguments.plot:
        serve_report.plot(results, arguments.plot)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
