"""Shows the serving benchmark's results as tables and as a plot."""

from pathlib import Path

from matplotlib.figure import Figure

from servers import Json

COMPARISON = ["", "Formwork", "llama.cpp", "Ratio"]
SPEED_ROWS = (
    ("Decode, bf16 (tokens/s)", "decode_tps", ".1f"),
    ("Decode, 8-bit (tokens/s)", "decode_tps_8bit", ".1f"),
    ("Prefill, bf16 (tokens/s)", "prefill_tps", ".0f"),
    ("Prefill, 8-bit (tokens/s)", "prefill_tps_8bit", ".0f"),
    ("Valid documents/s, eight clients", "documents_per_s", ".2f"),
    ("Output tokens/s, eight clients", "output_tps", ".1f"),
)
CONTEXT_ROWS = (
    ("Output tokens a document", "output_tokens", ".1f"),
    ("Prompt tokens a document", "prompt_tokens", ".1f"),
    ("Of those, cached", "cached_tokens", ".1f"),
    ("Valid documents", "valid_share", ".1%"),
    ("Field accuracy", "field_accuracy", ".1%"),
    ("Peak resident memory (MiB)", "resident_mib", ",.0f"),
    ("Idle CPU (% of a core)", "idle_cpu_percent", ".1f"),
)
OWN_ROWS = (
    ("Valid documents/s, eight clients against one", "documents_per_s", "documents_per_s_one_client", ".2f"),
    ("Tokens/s, constrained against free text", "constrained_tps", "unconstrained_tps", ".1f"),
)


def table(header: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "".join("| " + " | ".join(map(str.ljust, line, widths)) + " |\n" for line in lines)


def speed_rows(results: Json) -> list[list[str]]:
    ours, theirs = results["formwork"], results["llama.cpp"]
    return [
        [label, format(ours[key], spec), format(theirs[key], spec), f"{ours[key] / theirs[key]:.2f}"]
        for label, key, spec in SPEED_ROWS
        if key in ours
    ]


def speed_table(results: Json) -> str:
    return table(COMPARISON, speed_rows(results))


def tables(results: Json) -> str:
    ours, theirs = results["formwork"], results["llama.cpp"]
    shared = speed_rows(results)
    shared += [[label, format(ours[key], spec), format(theirs[key], spec), ""] for label, key, spec in CONTEXT_ROWS]
    own = [
        [label, format(ours[key], spec), format(ours[base], spec), f"{ours[key] / ours[base]:.2f}"]
        for label, key, base, spec in OWN_ROWS
    ]
    accuracy = [
        [
            mode,
            f"{forced['field_accuracy']:.1%}",
            f"{ours['without_forced_tokens'][mode]['field_accuracy']:.1%}",
            f"{forced['forced_tokens']:.1f} of {forced['output_tokens']:.1f}",
        ]
        for mode, forced in ours["with_forced_tokens"].items()
    ]
    return "\n".join(
        (
            table(COMPARISON, shared),
            table(["Formwork against itself", "First", "Second", "Ratio"], own),
            table(["whitespace", "Field accuracy, forced tokens", "Without", "Forced tokens a document"], accuracy),
        )
    )


def plot(results: Json, path: Path) -> None:
    ours, theirs = results["formwork"], results["llama.cpp"]
    bars = {label.split(" (")[0]: ours[key] / theirs[key] for label, key, _ in SPEED_ROWS}
    figure = Figure(figsize=(7.5, 2.6), layout="constrained")
    axes = figure.subplots()
    colours = ["#2a6f97" if ratio >= 1 else "#b5523b" for ratio in bars.values()]
    axes.bar_label(axes.barh(list(bars), list(bars.values()), color=colours), fmt="%.2f", padding=4)
    axes.axvline(1, color="black", linewidth=1, linestyle="--")
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.set_xlabel("Formwork's speed as a multiple of llama.cpp's")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110, facecolor="white")
