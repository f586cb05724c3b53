"""Writes a SmolLM2 or Granite MoE checkpoint as GGUF, which spares installing PyTorch for llama.cpp's converter."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from formwork_build import TOOLS

FORMATS = {
    "bf16": (gguf.GGMLQuantizationType.BF16, gguf.LlamaFileType.MOSTLY_BF16),
    "8-bit": (gguf.GGMLQuantizationType.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0),
    # Q6_K needs rows in multiples of 256, so llama.cpp's nearest format for any model has 5 bits and a bias.
    "6-bit": (gguf.GGMLQuantizationType.Q5_1, gguf.LlamaFileType.MOSTLY_Q5_1),
    "4-bit": (gguf.GGMLQuantizationType.Q4_0, gguf.LlamaFileType.MOSTLY_Q4_0),
}
# By model_type: llama.cpp's names for the architecture and for the way that text is split before merging.
FAMILIES = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "granitemoe": (gguf.MODEL_ARCH.GRANITE_MOE, "gpt-2"),
}


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_bf16_tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    content = np.memmap(path, dtype=np.uint8, mode="r")
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:data_start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        halves = np.asarray(content[data_start + start : data_start + end]).view(np.uint16)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave_rotary_pairs(matrix: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """llama.cpp turns neighbouring outputs together, where transformers pairs a head's two halves."""
    return matrix.reshape(-1, 2, head_size // 2, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)


def arranged_tensors(
    folder: Path, config: Any, architecture: gguf.MODEL_ARCH
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """The weights, with the names and in the layout that llama.cpp reads."""
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, values in read_bf16_tensors(folder / "model.safetensors"):
        if name.endswith("block_sparse_moe.input_linear.weight"):
            # Each expert's gate is stacked on its up projection.
            layer = name.split(".")[2]
            gate, up = np.split(values, 2, axis=1)
            yield f"blk.{layer}.ffn_gate_exps.weight", np.ascontiguousarray(gate)
            yield f"blk.{layer}.ffn_up_exps.weight", np.ascontiguousarray(up)
            continue
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = interleave_rotary_pairs(values, head_size_of(config))
        yield names.get_name(name, try_suffixes=(".weight",)), values


def head_size_of(config: Any) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def describe_network(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(head_size_of(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granitemoe":
        writer.add_expert_count(config["num_local_experts"])
        writer.add_expert_used_count(config["num_experts_per_tok"])
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Any, splitting: str) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    control = {added["content"]: added["id"] for added in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | control
    tokens = sorted(ids, key=ids.get)
    merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitting)
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_add_space_prefix(False)
    writer.add_chat_template(read_json(folder / "tokenizer_config.json")["chat_template"])


def export(folder: Path, precision: str) -> Path:
    """The GGUF file for a folder of the Hugging Face cache, which is written the first time."""
    target = TOOLS / f"{folder.name}-{precision}.gguf"
    if target.exists():
        return target
    config = read_json(folder / "config.json")
    if config["model_type"] not in FAMILIES:
        sys.exit(f"Only {' and '.join(FAMILIES)} can be written as GGUF, and {folder} is {config['model_type']}")
    architecture, splitting = FAMILIES[config["model_type"]]
    tensor_type, file_type = FORMATS[precision]
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_file_type(file_type)
    describe_network(writer, config)
    describe_tokenizer(writer, folder, config, splitting)
    for name, values in arranged_tensors(folder, config, architecture):
        # As in llama.cpp's converter, norms and the routers of experts keep full precision.
        is_exact = values.ndim == 1 or name.endswith("ffn_gate_inp.weight")
        stored_type = gguf.GGMLQuantizationType.F32 if is_exact else tensor_type
        # llama-quantize gives the output head more bits too.
        if name in ("token_embd.weight", "output.weight") and precision != "bf16":
            stored_type = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(values, stored_type), raw_dtype=stored_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return partial.rename(target)
