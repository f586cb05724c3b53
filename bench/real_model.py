"""The trained weights that benchmarks run."""

from pathlib import Path

from huggingface_hub import snapshot_download

FILES = ["*config.json", "tokenizer.json", "chat_template.jinja", "model*.safetensors", "model.safetensors.index.json"]


def download(model_id: str) -> Path:
    return Path(snapshot_download(model_id, allow_patterns=FILES))
