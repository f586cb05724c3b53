"""Times decoding steps on Formwork's MLX backend beside mlx-lm, for one sequence and for eight.

On a Mac both run a real model on the GPU. Elsewhere they run 36 layers of width 32 on MLX's CPU device. That
leaves almost no arithmetic, and so shows what the host spends on a step.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import mlx.core as mx
import mlx_lm
from mlx_lm.generate import BatchGenerator, generate_step

import formwork_build
import real_model
import servers
import tiny_model
from servers import Json, Server

GPU_MODEL = "mlx-community/Qwen3-4B-Instruct-2507-4bit"
THIN_LAYERS = 36
ROUNDS = 7
WARM_UP_ROUNDS = 3
SHORT = 8
STEPS = 96
SUBJECTS = ("a lighthouse", "a mill", "an old ferry and its crew", "rain", "two cities", "a map", "bread", "the night")


def conversations(count: int) -> list[list[Json]]:
    """Of different lengths, as those of a real batch are."""
    return [[{"role": "user", "content": f"Tell a long story about {subject}."}] for subject in SUBJECTS[:count]]


def run_formwork(server: Server, count: int, tokens: int) -> None:
    with ThreadPoolExecutor(count) as clients:
        list(clients.map(lambda messages: server.chat_for_exactly(messages, tokens), conversations(count)))


def run_mlx_lm(model: Any, tokenizer: Any, count: int, tokens: int) -> None:
    """Its generators alone, with no server and no decoding of text."""
    prompts = [tokenizer.apply_chat_template(chat, add_generation_prompt=True) for chat in conversations(count)]
    if count == 1:
        written = sum(1 for _ in generate_step(mx.array(prompts[0]), model, max_tokens=tokens))
    else:
        generator = BatchGenerator(model, max_tokens=tokens)
        generator.insert(prompts)
        written = sum(len(responses) for responses in iter(generator.next_generated, []))
        generator.close()
    mx.synchronize()
    if written != count * tokens:
        raise RuntimeError(f"mlx-lm wrote {written} tokens, not {count * tokens}")


def steps_per_second(run: Callable[[int], None]) -> float:
    """The same prompts with and without more steps, so that all else cancels."""
    seconds = []
    for tokens in (SHORT, SHORT + STEPS):
        start = time.perf_counter()
        run(tokens)
        seconds.append(time.perf_counter() - start)
    return STEPS / (seconds[1] - seconds[0])


def compare(runs: Sequence[Callable[[int], None]]) -> list[float]:
    rounds = [[steps_per_second(run) for run in runs] for _ in range(WARM_UP_ROUNDS + ROUNDS)]
    return [statistics.median(rates) for rates in zip(*rounds[WARM_UP_ROUNDS:], strict=True)]


def library_settings(library: Path | None) -> list[str]:
    """Linux has no package of mlx-c, so the tests' stand-in is used there."""
    if library is None and sys.platform == "linux":
        subprocess.run([formwork_build.ROOT / ".ci/install-mlx"], stdout=sys.stderr, check=True)
        library = formwork_build.TOOLS / "mlx/shim-PLAIN.so"
    return [f"mlx.library={library}"] if library else []


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run mlx", description=__doc__)
    parser.add_argument("--model", help=f"a Hugging Face id; with a GPU, {GPU_MODEL} by default")
    parser.add_argument("--library", type=Path, help="the path of mlx-c, if it is not in a usual place")
    parser.add_argument("--jar", type=Path, help="a build to measure in place of this checkout's")
    arguments = parser.parse_args()

    model_id = arguments.model or (GPU_MODEL if mx.default_device() == mx.gpu else None)
    folder = real_model.download(model_id) if model_id else tiny_model.folder("thin-model", layers=THIN_LAYERS)
    model, tokenizer = mlx_lm.load(str(folder))[:2]
    settings = ("backend=mlx", "scheduler.speculation=false", "scheduler.kv-budget=2GB")
    jar = arguments.jar or formwork_build.jar()
    results: Json = {"formwork": {}, "mlx-lm": {}}
    print(f"{model_id or f'{THIN_LAYERS} layers of width {tiny_model.WIDTH}'} on {mx.default_device()}\n")
    print("| Steps/s | Formwork | mlx-lm | Ratio |\n|---|--:|--:|--:|")
    with servers.formwork(jar, folder, 0, *settings, *library_settings(arguments.library)) as server:
        for label, count in (("one", 1), ("eight", 8)):
            ours, theirs = compare((partial(run_formwork, server, count), partial(run_mlx_lm, model, tokenizer, count)))
            results["formwork"][f"steps_per_s_{label}"], results["mlx-lm"][f"steps_per_s_{label}"] = ours, theirs
            print(f"| {label.capitalize()} at once | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True)
    print(f"\n{json.dumps(results)}")


if __name__ == "__main__":
    main()
