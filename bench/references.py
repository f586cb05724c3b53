"""Makes the tests' tiny checkpoints, and the logits that transformers and mlx-lm get.

Everything follows from a seed. The results are committed, so that the tests need neither library.
"""

import argparse
import json
import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mlx.core as mx
import torch
import transformers
from mlx_lm import utils as mlx_utils

from tiny_configs import OVERRIDES, QUANTIZED, TINY, Config

TARGET = Path(__file__).parent.parent / "src/test/resources/checkpoints"
REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SEED = 7
# Past every window, and into a second block of the JVM backend's cache.
PROMPT_LENGTH = 75
POSITIONS = (0, 8, 9, 40, PROMPT_LENGTH - 1)
GREEDY_TOKENS = 12

Network = Callable[[list[int]], list[list[float]]]


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    path.write_text(json.dumps(value, indent=indent) + "\n")


def auto_class(config: Config) -> Any:
    multimodal = "text_config" in config
    return transformers.AutoModelForImageTextToText if multimodal else transformers.AutoModelForCausalLM


def save_random(config: Config, dtype: str, folder: Path, shard_size: str) -> None:
    """Saves weights large enough that attention is sharp and every norm and bias matters."""
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / "config.json", {key: value for key, value in config.items() if key != "quantization_config"})
    model = auto_class(config).from_config(transformers.AutoConfig.from_pretrained(folder))
    torch.manual_seed(SEED)
    for name, tensor in sorted(model.state_dict().items()):
        if tensor.dim() > 1:
            tensor.normal_(0, 1.2 / tensor.shape[-1] ** 0.5)
        elif name.endswith("bias"):
            tensor.normal_(0, 0.5)
        else:
            tensor.uniform_(0.4, 1.1)
    # Qwen 3.5 is published with its experts stacked, which transformers would otherwise part.
    stacked = config["model_type"] == "qwen3_5_moe"
    model.to(getattr(torch, dtype)).save_pretrained(folder, max_shard_size=shard_size, save_original_format=not stacked)
    (folder / "generation_config.json").unlink(missing_ok=True)
    write_json(folder / "config.json", config, indent=1)
    if "quantization_config" in config:
        store_experts_as_blocks(folder / "model.safetensors")


def store_experts_as_blocks(file: Path) -> None:
    """Quantizes gpt-oss's experts to MXFP4, in the layout of OpenAI's checkpoints."""
    weights: Any = mx.load(str(file))
    for name in [name for name in weights if ".experts." in name and name.endswith("_proj")]:
        codes, exponents = mx.quantize(weights.pop(name).swapaxes(1, 2), mode="mxfp4")
        weights[f"{name}_blocks"] = codes.view(mx.uint8).reshape(*exponents.shape, 16)
        weights[f"{name}_scales"] = exponents
    mx.eval(weights)
    mx.save_safetensors(str(file), weights, {"format": "pt"})


def torch_network(config: Config, source: Path | str) -> Network:
    blocks = "quantization_config" in config
    options = {"quantization_config": transformers.Mxfp4Config(dequantize=True)} if blocks else {}
    model = auto_class(config).from_pretrained(source, dtype=torch.float32, attn_implementation="eager", **options)
    model.float()
    return lambda tokens: model(torch.tensor([tokens])).logits[0].tolist()


def mlx_network(folder: Path) -> Network:
    model, _ = mlx_utils.load_model(folder)
    model.set_dtype(mx.float32)
    return lambda tokens: model(mx.array([tokens]))[0].tolist()


def save_quantized(source: Path, folder: Path, bits: int, group_size: int) -> None:
    def override(path: str, _module: object) -> bool | dict[str, int]:
        return next((value for end, value in OVERRIDES.items() if path.endswith(end)), True)

    model, config = mlx_utils.load_model(source)
    predicate = override if folder.name.endswith("mixed") else None
    mode = "mxfp4" if folder.name.endswith("mxfp4") else "affine"
    model, config = mlx_utils.quantize_model(model, config, group_size, bits, mode, quant_predicate=predicate)
    mlx_utils.save_model(folder, model)
    mlx_utils.save_config(config, folder / "config.json")


def expectations(network: Network, prompt: list[int], positions: tuple[int, ...], id_step: int = 1) -> Config:
    """The logits of every id_step-th token at some positions, and the greedy continuation."""
    logits = network(prompt)
    tokens = list(prompt)
    for _ in range(GREEDY_TOKENS):
        last = network(tokens)[-1]
        tokens.append(last.index(max(last)))
    return {
        "prompt": prompt,
        "positions": positions,
        "idStep": id_step,
        "logits": [[round(logit, 4) for logit in logits[position][::id_step]] for position in positions],
        "greedy": tokens[len(prompt) :],
    }


def main() -> None:
    argparse.ArgumentParser(prog="bench/run references", description=__doc__).parse_args()
    torch.set_grad_enabled(False)
    shutil.rmtree(TARGET, ignore_errors=True)
    prompt = random.Random(SEED).choices(range(67), k=PROMPT_LENGTH)
    for name, (config, dtype) in TINY.items():
        folder = TARGET / name
        save_random(config, dtype, folder, shard_size="40KB" if name == "llama" else "1GB")
        write_json(folder / "expected.json", expectations(torch_network(config, folder), prompt, POSITIONS))
    for name, (config, dtype, bits, group_size) in QUANTIZED.items():
        folder = TARGET / name
        with tempfile.TemporaryDirectory() as source:
            save_random(config, dtype, Path(source), shard_size="1GB")
            save_quantized(Path(source), folder, bits, group_size)
        write_json(folder / "expected.json", expectations(mlx_network(folder), prompt, POSITIONS))

    question = [{"role": "user", "content": "Name three rivers in Europe, and say which is the longest."}]
    chat = transformers.AutoTokenizer.from_pretrained(REAL_MODEL).apply_chat_template(
        question, add_generation_prompt=True, return_dict=False
    )
    real = expectations(torch_network({}, REAL_MODEL), chat, (0, 20, len(chat) - 1), id_step=241)
    write_json(TARGET / "smollm2-135m-expected.json", real)


if __name__ == "__main__":
    main()
