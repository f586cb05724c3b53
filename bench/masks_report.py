"""The table, the plot and the closing line of `bench/run masks`."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy

Results = dict[str, dict[str, Any]]

COLUMNS = {
    "mask_mean_us": "mean µs",
    "mask_p50_us": "p50 µs",
    "mask_p99_us": "p99 µs",
    "mask_p999_us": "p99.9 µs",
    "first_mask_p50_us": "first mask p50 µs",
}
# Formwork timed in other ways, in the order in which its worker takes their files.
VARIANTS = {"cold": "cold pattern caches", "processor": "whole processor"}


def read(path: Path) -> Results:
    return {result["id"]: result for result in map(json.loads, path.read_text().splitlines())}


def passed_by_all(*engines: Results) -> list[str]:
    return [case for case in engines[0] if all(engine.get(case, {}).get("passed") for engine in engines)]


def mask_times_us(results: Results, cases: list[str]) -> Any:
    return numpy.concatenate([results[case]["mask_ns"] for case in cases]) / 1e3


def summary(results: Results, tried: list[str], compared: list[str]) -> dict[str, Any]:
    times = mask_times_us(results, compared)
    first_mask = numpy.median([results[case]["first_mask_ns"] for case in compared]) / 1e3
    values = [times.mean(), *numpy.percentile(times, [50, 99, 99.9]), first_mask]
    return {column: round(float(value), 2) for column, value in zip(COLUMNS, values, strict=True)} | {
        "schemas_tried": len(tried),
        "schemas_passing": sum(results[case]["passed"] for case in tried),
        "schemas_compared": len(compared),
        "tokens": len(times),
    }


def row(name: str, figures: dict[str, Any]) -> str:
    counts = [f"{figures['schemas_passing']} of {figures['schemas_tried']}", figures["schemas_compared"]]
    return f"{name:<28}" + "".join(f"{cell:>19}" for cell in [*(figures[column] for column in COLUMNS), *counts])


def plot(results: dict[str, Results], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    slower = numpy.geomspace(1, 1e-4, 200)
    for name, engine in results.items():
        times = mask_times_us(engine, passed_by_all(engine, results["formwork"]))
        axes.loglog(numpy.quantile(times, 1 - slower), slower, label=name, linewidth=3 if name == "formwork" else 1.5)
    axes.set(xlabel="Mask and commit, µs", ylabel="Share of tokens that took longer")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def report_variants(variants: dict[str, Results], peer: str, theirs: Results) -> dict[str, Any]:
    """Each beside a peer, on the schemas that both pass."""
    line = {}
    for name, timed in variants.items():
        compared = passed_by_all(theirs, timed)
        ours, same = summary(timed, list(theirs), compared), summary(theirs, list(theirs), compared)
        line[f"formwork_{name}"] = ours | {peer: same}
        print(row(f"  {VARIANTS[name]}", ours), row(f"    {peer}, same", same), sep="\n")
    return line


def report(
    results: dict[str, Results], variants: dict[str, Results], figures: dict[str, Any], plot_path: Path | None
) -> None:
    """Compares each peer with Formwork on the schemas that both pass; the first peer's give the headline."""
    ours = results["formwork"]
    line: dict[str, Any] = {}
    print(f"{'':<28}" + "".join(f"{title:>19}" for title in [*COLUMNS.values(), "schemas passing", "both pass"]))
    for name, theirs in results.items():
        if name != "formwork" and (compared := passed_by_all(theirs, ours)):
            same = summary(ours, list(theirs), compared)
            line.setdefault("formwork", same | figures)
            line[name] = summary(theirs, list(theirs), compared) | {"version": version(name), "formwork": same}
            print(row(f"{name} {version(name)}", line[name]), row("  formwork, same schemas", same), sep="\n")
            if "formwork_cold" not in line:
                line |= report_variants(variants, name, theirs)
    if not line:
        line["formwork"] = summary(ours, list(ours), passed_by_all(ours)) | figures
        print(row("formwork", line["formwork"]))
        line |= report_variants(variants, "formwork", ours)
    print("", *(f"{name:<32}{value:>15.2f}" for name, value in figures.items()), sep="\n")
    if plot_path:
        plot({name: results[name] for name in results if name in line}, plot_path)
    print(json.dumps(line))
