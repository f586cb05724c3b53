"""One peer's side of `bench/run masks`. Each peer is driven by its thinnest Python binding."""

import json
import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from tokenizers import Tokenizer

END_TOKEN = 128009
WARM_UP_SECONDS = 3


class Matcher(NamedTuple):
    """`fill(*arguments)` computes a complete mask, and `allows` reads it outside the timing."""

    fill: Callable[..., object]
    arguments: tuple[object, ...]
    commit: Callable[[int], object]
    allows: Callable[[int], bool]
    can_end: Callable[[], bool]


Compiler = Callable[[str], Callable[[], Matcher]]


class Vocabulary:
    def __init__(self, path: str) -> None:
        self.path = path
        self.tokenizer = Tokenizer.from_file(path)
        self.size: int = self.tokenizer.get_vocab_size()
        self.mask = numpy.zeros((self.size + 31) // 32, dtype=numpy.int32)
        # Byte-level BPE writes the bytes that do not print as the characters from U+0100 up.
        printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
        shifted = [byte for byte in range(256) if byte not in printable]
        byte_of = {chr(byte): byte for byte in printable} | {chr(256 + i): byte for i, byte in enumerate(shifted)}
        spellings = self.tokenizer.get_vocab(with_added_tokens=False)
        self.text_tokens = {token: bytes(map(byte_of.__getitem__, text)) for text, token in spellings.items()}

    def allows(self, token: int) -> bool:
        return bool((int(self.mask[token >> 5]) >> (token & 31)) & 1)


def llguidance(vocabulary: Vocabulary, lark: bool = False) -> Compiler:
    from llguidance import LLMatcher, LLTokenizer

    tokenizer = LLTokenizer(vocabulary.path, eos_token=END_TOKEN)
    target = (vocabulary.mask.ctypes.data, vocabulary.mask.nbytes)

    def compile_schema(schema: str) -> Callable[[], Matcher]:
        grammar = schema if lark else '{"grammars": [{"json_schema": ' + schema + "}]}"
        state = LLMatcher(tokenizer, grammar, log_level=0)
        if state.is_error():
            raise ValueError(state.get_error())

        def start() -> Matcher:
            # Starting over keeps what the lexer has learnt, as a grammar cache would.
            state.reset()
            return Matcher(
                state.unsafe_compute_mask_ptr, target, state.consume_token, vocabulary.allows, state.is_accepting
            )

        return start

    return compile_schema


def xgrammar(vocabulary: Vocabulary) -> Compiler:
    import tvm_ffi
    from xgrammar import GrammarCompiler, GrammarMatcher, TokenizerInfo

    tokens = [vocabulary.text_tokens.get(token, b"") for token in range(vocabulary.size)]
    compiler = GrammarCompiler(TokenizerInfo(tokens, stop_token_ids=[END_TOKEN]), max_threads=1)
    target = (tvm_ffi.from_dlpack(vocabulary.mask.reshape(1, -1)), 0, False)

    def compile_schema(schema: str) -> Callable[[], Matcher]:
        grammar = compiler.compile_json_schema(schema, any_whitespace=True, strict_mode=False)

        def start() -> Matcher:
            state = GrammarMatcher(grammar)
            fill = state._handle.fill_next_token_bitmask
            return Matcher(fill, target, state.accept_token, vocabulary.allows, lambda: vocabulary.allows(END_TOKEN))

        return start

    return compile_schema


def glrmask(vocabulary: Vocabulary) -> Compiler:
    from glrmask import Grammar, MaskStrategy, Vocab

    vocab = Vocab.from_id_to_bytes(vocabulary.text_tokens)

    def compile_schema(schema: str) -> Callable[[], Matcher]:
        constraint = Grammar.from_json_schema(schema).compile(vocab, mask_strategy=MaskStrategy.PARSER_DWA)

        def start() -> Matcher:
            state = constraint.start()
            return Matcher(
                state.fill_mask, (vocabulary.mask,), state.commit_token, vocabulary.allows, state.is_accepting
            )

        return start

    return compile_schema


def lm_format_enforcer(vocabulary: Vocabulary) -> Compiler:
    from lmformatenforcer import JsonSchemaParser, TokenEnforcer, TokenEnforcerTokenizerData

    # It logs a stack trace for each schema that it cannot follow.
    logging.disable()
    tokens = [
        (token, text.decode(errors="replace"), text[:1] == b" ") for token, text in vocabulary.text_tokens.items()
    ]
    data = TokenEnforcerTokenizerData(
        tokens, lambda ids: vocabulary.tokenizer.decode(ids).rstrip("\ufffd"), END_TOKEN, True, vocabulary.size
    )

    def compile_schema(schema: str) -> Callable[[], Matcher]:
        enforcer = TokenEnforcer(data, JsonSchemaParser(json.loads(schema)))

        def start() -> Matcher:
            written: list[int] = []

            def allows(token: int) -> bool:
                return bool(enforcer.get_allowed_tokens(written).is_token_allowed(token))

            enforcer.prefix_states.clear()
            return Matcher(enforcer.get_allowed_tokens, (written,), written.append, allows, lambda: allows(END_TOKEN))

        return start

    return compile_schema


PEERS = {"llguidance": llguidance, "xgrammar": xgrammar, "glrmask": glrmask, "lm-format-enforcer": lm_format_enforcer}


def accepts(matcher: Matcher, tokens: list[int], times: list[int]) -> bool:
    fill, arguments, commit, allows, can_end = matcher
    clock = time.perf_counter_ns
    for token in tokens:
        start = clock()
        fill(*arguments)
        filling = clock() - start
        if not allows(token):
            return False
        start = clock()
        commit(token)
        times.append(filling + clock() - start)
    fill(*arguments)
    return can_end()


def run(compile_schema: Compiler, case: dict[str, Any]) -> dict[str, Any]:
    times: list[int] = []
    try:
        started = time.perf_counter_ns()
        start = compile_schema(case["schema"])
        matcher = start()
        matcher.fill(*matcher.arguments)
        first_mask = time.perf_counter_ns() - started
        passed = all(accepts(start(), tokens, times) for tokens in case["valid"])
        passed = passed and not any(accepts(start(), tokens, []) for tokens in case["invalid"])
    except Exception:
        return {"id": case["id"], "passed": False}
    return {"id": case["id"], "passed": passed, "first_mask_ns": first_mask, "mask_ns": times}


def main(name: str, tokenizer: str, folder: str, skip: str, seconds: str) -> None:
    compile_schema = PEERS[name](Vocabulary(tokenizer))
    print("ready", flush=True)
    started = time.time()
    with Path(folder, "warm-up.jsonl").open() as lines:
        # Small schemas only, so that a stall here is not laid on a measured one.
        for line in filter(lambda line: len(line) < 2000, lines):
            if time.time() - started > WARM_UP_SECONDS:
                break
            run(compile_schema, json.loads(line))
    with Path(folder, f"{name}.jsonl").open("a") as out:
        for line in Path(folder, "measured.jsonl").read_text().splitlines()[int(skip) :]:
            if time.time() - started > float(seconds):
                break
            print(json.dumps(run(compile_schema, json.loads(line))), file=out, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
