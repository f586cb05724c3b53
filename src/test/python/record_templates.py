"""Records what transformers renders, for the template tests to compare with.

Usage: python src/test/python/record_templates.py .tools/chat-templates
"""

import hashlib
import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest.mock import patch

from transformers import AutoTokenizer

RESOURCES = Path(__file__).parent.parent / "resources" / "template"
NOW = datetime.fromisoformat("2025-03-04T15:06:07")
TOKENIZER: Any = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


def apply(conversation: dict[str, Any], **options: Any) -> Any:
    """The rendered prompt, or None where the template fails."""
    variables = dict(conversation)
    messages = variables.pop("messages", [{"role": "user", "content": ""}])
    try:
        return TOKENIZER.apply_chat_template(messages, add_generation_prompt=True, **options, **variables)
    except Exception:  # A template can raise anything that Python can
        return None


def render(template: str, conversation: dict[str, Any]) -> Any:
    return apply(conversation, chat_template=template, tokenize=False, bos_token="<s>", eos_token="</s>")


def digest(text: str | None) -> str:
    """Stands for a published template's output, which is not ours to store."""
    return "fails" if text is None else hashlib.sha256(text.encode()).hexdigest()[:8]


def read(name: str) -> str:
    return (RESOURCES / name).read_text(encoding="utf-8")


def write_lines(name: str, values: list[Any]) -> None:
    lines = ",\n".join("\t" + json.dumps(value) for value in values)
    (RESOURCES / name).write_text(f"[\n{lines}\n]\n")


def main() -> None:
    variables = json.loads(read("variables.json"))
    write_lines("snippets.json", [render(each, variables) for each in read("snippets.jinja").split("\n---\n")])

    conversations = json.loads(read("conversations.json"))
    write_lines("prompt-tokens.json", [apply(each, return_dict=False) for each in conversations])
    lines = []
    for file in sorted(Path(sys.argv[1]).glob("*.jinja")):
        template = file.read_text(encoding="utf-8")
        digests = " ".join(digest(render(template, each)) for each in conversations)
        lines.append(f"{file.stem},{digests}\n")
    (RESOURCES / "published.csv").write_text("".join(lines))


if __name__ == "__main__":
    with patch("transformers.utils.chat_template_utils.datetime") as clock:
        clock.now.return_value = NOW
        main()
