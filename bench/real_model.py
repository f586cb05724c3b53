"""The trained weights that benchmarks run."""

from pathlib import Path

from huggingface_hub import snapshot_download


def download(model_id: str) -> Path:
    return Path(snapshot_download(model_id, allow_patterns=["*config.json", "tokenizer.json", "model.safetensors"]))
