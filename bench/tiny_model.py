"""A model with a real tokenizer and a few random weights: so quick that the server around it is what gets measured."""

import json
import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

import real_model
from formwork_build import TOOLS

REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WIDTH = 32
CONTEXT = 8192
MATRICES = ("self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down")
NORMS = ("input_layernorm", "post_attention_layernorm")


def folder(name: str = "tiny-model", poison: str | None = None, layers: int = 1) -> Path:
    """A prompt that has the token `poison` makes every number of its sequence NaN."""
    real, tiny = real_model.download(REAL_MODEL), TOOLS / name
    tiny.mkdir(parents=True, exist_ok=True)
    for file in ("tokenizer.json", "tokenizer_config.json", "generation_config.json"):
        shutil.copyfile(real / file, tiny / file)
    config = json.loads((real / "config.json").read_text()) | {
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": layers,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "torch_dtype": "float32",
        "max_position_embeddings": CONTEXT,
        "tie_word_embeddings": poison is None,
    }
    (tiny / "config.json").write_text(json.dumps(config))

    random = np.random.default_rng(0)
    weights = {"model.embed_tokens.weight": random.normal(0, 0.1, (config["vocab_size"], WIDTH))}
    weights["model.norm.weight"] = np.ones(WIDTH)
    for layer in (f"model.layers.{index}" for index in range(layers)):
        weights |= {f"{layer}.{name}_proj.weight": random.normal(0, 0.3, (WIDTH, WIDTH)) for name in MATRICES}
        weights |= {f"{layer}.{name}.weight": np.ones(WIDTH) for name in NORMS}
    if poison is not None:
        weights["lm_head.weight"] = weights["model.embed_tokens.weight"].copy()
        weights["model.embed_tokens.weight"][token_ids(tiny)[poison]] = np.nan
    save_file({name: values.astype(np.float32) for name, values in weights.items()}, tiny / "model.safetensors")
    return tiny


def token_ids(model: Path) -> dict[str, int]:
    return dict(json.loads((model / "tokenizer.json").read_text())["model"]["vocab"])


def bias_towards_ending(model: Path) -> dict[str, float]:
    """A `logit_bias` under which random weights end most strings, containers and replies in good time."""
    ids = token_ids(model)
    biases = {'"': 9, ",": 5, "]": 4, "}": 4, "<|im_end|>": 7.5}
    return {str(ids[token]): bias for token, bias in biases.items()}
