"""Shows the serving benchmark's results as tables and as a plot."""

from pathlib import Path

from matplotlib.figure import Figure

from servers import Json

COMPARISON = ["", "Formwork", "llama.cpp", "Ratio"]
SPEED_ROWS = (
    ("Documents/s at its best, one client", "best_documents_per_s_one_client", ".2f"),
    ("Documents/s at its best, eight clients", "best_documents_per_s", ".2f"),
    ("Documents/s in bf16, eight clients", "documents_per_s", ".2f"),
    ("Decode, bf16 (tokens/s)", "decode_tps", ".1f"),
    ("Decode, 8-bit (tokens/s)", "decode_tps_8bit", ".1f"),
    ("Decode, 6-bit (tokens/s)", "decode_tps_6bit", ".1f"),
    ("Decode, 4-bit (tokens/s)", "decode_tps_4bit", ".1f"),
    ("Prefill, bf16 (tokens/s)", "prefill_tps", ".0f"),
    ("Prefill, 8-bit (tokens/s)", "prefill_tps_8bit", ".0f"),
    ("Prefill, 6-bit (tokens/s)", "prefill_tps_6bit", ".0f"),
    ("Prefill, 4-bit (tokens/s)", "prefill_tps_4bit", ".0f"),
)
CONTEXT_ROWS = (
    ("Best setup, one client", "best_setup_one_client", ""),
    ("Its field accuracy", "best_field_accuracy_one_client", ".1%"),
    ("Its guessed tokens a document", "best_guessed_tokens_one_client", ".1f"),
    ("Best setup, eight clients", "best_setup", ""),
    ("Its field accuracy", "best_field_accuracy", ".1%"),
    ("In bf16: output tokens a document", "output_tokens", ".1f"),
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
    ("Tokens/s of stories, speculating against not", "free_text_tps", "free_text_tps_without_speculation", ".1f"),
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


def tables(results: Json) -> str:
    """Those that the parts of the benchmark which were run have figures for."""
    ours, theirs = results["formwork"], results["llama.cpp"]
    shared = speed_rows(results) + [
        [label, format(ours[key], spec), format(theirs[key], spec), ""]
        for label, key, spec in CONTEXT_ROWS
        if key in ours
    ]
    own = [
        [label, format(ours[key], spec), format(ours[base], spec), f"{ours[key] / ours[base]:.2f}"]
        for label, key, base, spec in OWN_ROWS
        if key in ours
    ]
    screened = [
        [
            name,
            one["setup"],
            f"{one['field_accuracy']:.1%}",
            f"{one['alone_per_s']:.2f}",
            f"{one['together_per_s']:.2f}",
        ]
        for name, figures in results.items()
        for one in figures.get("screened", [])
    ]
    accuracy = [
        [
            mode,
            f"{forced['field_accuracy']:.1%}",
            f"{ours['without_forced_tokens'][mode]['field_accuracy']:.1%}",
            f"{forced['forced_tokens']:.1f} of {forced['output_tokens']:.1f}",
        ]
        for mode, forced in ours.get("with_forced_tokens", {}).items()
    ]
    headed = (
        (COMPARISON, shared),
        (["Formwork against itself", "First", "Second", "Ratio"], own),
        (["Screened", "Setup", "Field accuracy", "Documents/s, one client", "Eight"], screened),
        (["whitespace", "Field accuracy, forced tokens", "Without", "Forced tokens a document"], accuracy),
    )
    return "\n".join(table(header, rows) for header, rows in headed if rows)


def plot(results: Json, path: Path) -> None:
    ours, theirs = results["formwork"], results["llama.cpp"]
    bars = {label.split(" (")[0]: ours[key] / theirs[key] for label, key, _ in SPEED_ROWS if key in ours}
    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    axes = figure.subplots()
    colours = ["#2a6f97" if ratio >= 1 else "#b5523b" for ratio in bars.values()]
    axes.bar_label(axes.barh(list(bars), list(bars.values()), color=colours), fmt="%.2f", padding=4)
    axes.axvline(1, color="black", linewidth=1, linestyle="--")
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.set_xlabel("Formwork's speed as a multiple of llama.cpp's")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110, facecolor="white")
