"""Times whole documents on both servers: at the same precision, and each at its best."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

import extraction
from extraction import Case
from serve_setups import OURS, THEIRS, Client, Launcher, Setup, say
from servers import QUANTIZED_BITS, Json, Reply

CASES = extraction.load()
# How much less field accuracy than in bf16 a faster setup may have.
TOLERANCE = 0.02
# While setups are screened, so many cases are asked by one client, and the others by eight.
SCREENED_ALONE = 8

LLAMA_CPP_FLAGS = (
    "--flash-attn off",
    "--spec-type ngram-cache",
    "--spec-type ngram-mod --spec-ngram-mod-n-match 3 --spec-ngram-mod-n-min 1 --spec-ngram-mod-n-max 3",
)
FORMWORK_CONSTRAINTS: tuple[Json, ...] = ({"whitespace": "spaced"}, {"whitespace": "spaced", "labels": "sampled"})


def valid_documents(cases: Sequence[Case], replies: Sequence[Reply]) -> int:
    return sum(case.document(reply) is not None for case, reply in zip(cases, replies, strict=True))


def accuracy(cases: Sequence[Case], replies: Sequence[Reply]) -> float:
    return statistics.mean(r for case, reply in zip(cases, replies, strict=True) for r in case.right_fields(reply))


def figures(cases: Sequence[Case], replies: Sequence[Reply], seconds: float) -> Json:
    return {
        "documents_per_s": valid_documents(cases, replies) / seconds,
        "valid_share": valid_documents(cases, replies) / len(cases),
        "output_tps": sum(reply.output_tokens for reply in replies) / seconds,
        "field_accuracy": accuracy(cases, replies),
    } | {
        count: statistics.mean(getattr(reply, count) for reply in replies)
        for count in ("output_tokens", "forced_tokens", "guessed_tokens", "prompt_tokens", "cached_tokens")
    }


def eight_clients(clients: Sequence[Client]) -> list[Json]:
    """Each server answers half of the set, and then the other half in the opposite order, so a steady drift cancels."""
    replies: list[list[Reply]] = [[] for _ in clients]
    seconds = [0.0 for _ in clients]
    half = len(CASES) // 2
    for cases, order in ((CASES[:half], (0, 1)), (CASES[half:], (1, 0))):
        for index in order:
            answers, taken = clients[index].ask_together(cases)
            replies[index] += answers
            seconds[index] += taken
    return [figures(CASES, answers, taken) for answers, taken in zip(replies, seconds, strict=True)]


def one_client(clients: Sequence[Client]) -> list[Json]:
    """The servers take turns at every document."""
    by_client = zip(*([client.ask(case) for client in clients] for case in CASES), strict=True)
    return [figures(CASES, replies, sum(reply.seconds for reply in replies)) for replies in by_client]


@dataclass(frozen=True)
class Screened:
    setup: Setup
    field_accuracy: float
    together_per_s: float
    alone_per_s: float


def screen(launcher: Launcher, setup: Setup) -> Screened:
    alone_cases, together_cases = CASES[:SCREENED_ALONE], CASES[SCREENED_ALONE:]
    with launcher.warm(setup) as client:
        together, seconds = client.ask_together(together_cases)
        alone = [client.ask(case) for case in alone_cases]
    result = Screened(
        setup,
        accuracy(CASES, alone + together),
        valid_documents(together_cases, together) / seconds,
        valid_documents(alone_cases, alone) / sum(reply.seconds for reply in alone),
    )
    say(f"{setup.server}, {setup}: {result.field_accuracy:.1%}, {result.together_per_s:.2f}, {result.alone_per_s:.2f}")
    return result


def fastest(tried: Sequence[Screened]) -> tuple[Setup, Setup]:
    """For eight clients and for one, of the setups that are accurate enough. The first is bf16's."""
    accurate = [one for one in tried if one.field_accuracy >= tried[0].field_accuracy - TOLERANCE]
    return (
        max(accurate, key=lambda one: one.together_per_s).setup,
        max(accurate, key=lambda one: one.alone_per_s).setup,
    )


def search(launcher: Launcher, server: str) -> list[Screened]:
    """Tries each precision, and then each further setting on the precisions that have won."""
    tried = [screen(launcher, Setup(server, precision)) for precision in QUANTIZED_BITS]
    for precision in sorted({setup.precision for setup in fastest(tried)}):
        plain = Setup(server, precision)
        if server == OURS:
            variants = [replace(plain, constraints=constraints) for constraints in FORMWORK_CONSTRAINTS]
        else:
            variants = [replace(plain, options=tuple(flags.split())) for flags in LLAMA_CPP_FLAGS]
        tried += [screen(launcher, variant) for variant in variants]
    return tried


def measure_best(launcher: Launcher, results: Json) -> None:
    """The winners are timed again, side by side, since a winner's own screening was likely a lucky one."""
    tried = {server: search(launcher, server) for server in (OURS, THEIRS)}
    for server, screened in tried.items():
        results[server]["screened"] = [vars(one) | {"setup": str(one.setup)} for one in screened]
    for index, (suffix, measure) in enumerate((("", eight_clients), ("_one_client", one_client))):
        setups = [fastest(screened)[index] for screened in tried.values()]
        say(f"at their best{suffix.replace('_', ' ')}: {setups[0]} against {setups[1]}")
        with launcher.warm(setups[0]) as ours, launcher.warm(setups[1]) as theirs:
            for setup, measured in zip(setups, measure((ours, theirs)), strict=True):
                results[setup.server][f"best_setup{suffix}"] = str(setup)
                results[setup.server] |= {f"best_{name}{suffix}": value for name, value in measured.items()}
