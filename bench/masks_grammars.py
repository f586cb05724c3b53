"""The rows of `bench/run masks` for context-free grammars, beside llguidance.

A trial compiles a grammar with empty caches and follows some texts, as a server would for its first requests.
Each engine keeps what it learns from one text to the next. Both run a round of other trials first, to warm up.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy

import masks_peers
from grammar_texts import Writer

GRAMMARS = {"arithmetic": Writer.arithmetic, "sql": Writer.sql, "c": Writer.c}
TRIALS = 25
TEXTS = 20


def trials(vocabulary: masks_peers.Vocabulary, seed: int) -> list[dict[str, Any]]:
    writer = Writer(seed)
    return [
        {
            "id": name,
            "schema": (Path(__file__).parent / "grammars" / f"{name}.lark").read_text(),
            "valid": [vocabulary.tokenizer.encode(write(writer), add_special_tokens=False).ids for _ in range(TEXTS)],
            "invalid": [],
        }
        for _ in range(TRIALS)
        for name, write in GRAMMARS.items()
    ]


def summary(name: str, cases: list[dict[str, Any]], results: list[dict[str, Any]]) -> dict[str, float]:
    own = [(case, result) for case, result in zip(cases, results, strict=True) if case["id"] == name]
    if not all(result["passed"] for _, result in own):
        sys.exit(f"A text of {name} was refused")
    times = numpy.concatenate([result["mask_ns"] for _, result in own]) / 1e3
    first_text = numpy.concatenate([result["mask_ns"][: len(case["valid"][0])] for case, result in own]) / 1e3
    return {
        "mean_us": round(float(times.mean()), 1),
        "p99_us": round(float(numpy.percentile(times, 99)), 1),
        "first_text_mean_us": round(float(first_text.mean()), 1),
        "first_mask_us": round(float(numpy.median([result["first_mask_ns"] for _, result in own])) / 1e3, 1),
    }


def report(java: list[str], tokenizer: Path, work: Path) -> None:
    vocabulary = masks_peers.Vocabulary(str(tokenizer))
    warm_up, measured = trials(vocabulary, 0), trials(vocabulary, 1)
    files = ["grammars-warm-up.jsonl", "grammars.jsonl", "grammars-formwork.jsonl", "grammars-figures.json"]
    for file, cases in zip(files, (warm_up, measured), strict=False):
        (work / file).write_text("".join(json.dumps(case) + "\n" for case in cases))
    subprocess.run([*java, "dev.formwork.bench.GrammarWorker", str(tokenizer), *files], cwd=work, check=True)
    peer = masks_peers.llguidance(vocabulary, lark=True)
    results = {
        "formwork": [json.loads(line) for line in (work / files[2]).read_text().splitlines()],
        "llguidance": [masks_peers.run(peer, case) for case in warm_up[:6] + measured][6:],
    }
    rows = {f"{name}, {engine}": summary(name, measured, results[engine]) for name in GRAMMARS for engine in results}
    print(f"{'':<28}" + "".join(f"{column:>19}" for column in rows["c, formwork"]))
    for name, row in rows.items():
        print(f"{name:<28}" + "".join(f"{cell:>19}" for cell in row.values()))
    print(json.dumps(rows | json.loads((work / files[3]).read_text())))
