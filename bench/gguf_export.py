"""Writes a SmolLM2 checkpoint as GGUF, which spares installing PyTorch for llama.cpp's converter."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

FORMATS = {
    "bf16": (gguf.GGMLQuantizationType.BF16, gguf.LlamaFileType.MOSTLY_BF16),
    "8-bit": (gguf.GGMLQuantizationType.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0),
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


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Any) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    control = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_add_space_prefix(False)
    writer.add_chat_template(read_json(folder / "tokenizer_config.json")["chat_template"])


def export(folder: Path, precision: str, target: Path) -> Path:
    if target.exists():
        return target
    config = read_json(folder / "config.json")
    tensor_type, file_type = FORMATS[precision]
    head_size = config["hidden_size"] // config["num_attention_heads"]
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_file_type(file_type)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(head_size)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    describe_tokenizer(writer, folder, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in read_bf16_tensors(folder / "model.safetensors"):
        is_rotary = name.endswith(("q_proj.weight", "k_proj.weight"))
        stored_type = tensor_type if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        stored = gguf.quantize(interleave_rotary_pairs(values, head_size) if is_rotary else values, stored_type)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored, raw_dtype=stored_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return partial.rename(target)
