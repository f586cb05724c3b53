"""Compares a trained model's greedy reply from Formwork, token by token, with what transformers computes."""

import argparse
import json
import os
import sys
from pathlib import Path

import torch
import transformers

import formwork_build
import real_model
import servers
from servers import Json

MESSAGES = [{"role": "user", "content": "Name three rivers in Europe, and say which is the longest."}]
TOKENS = 32
# The JVM backend's KV cache holds 16-bit numbers, and transformers runs in float32.
TOLERANCE = 0.05


def formwork_reply(folder: Path) -> Json:
    request = {"model": "default", "messages": MESSAGES, "temperature": 0, "max_tokens": TOKENS, "logprobs": True}
    request["chat_template_kwargs"] = {"enable_thinking": False}
    with servers.formwork(formwork_build.jar(), folder, os.cpu_count() or 1) as server:
        status, text = server.call(servers.CHAT, json.dumps(request).encode())
    if status != 200:
        sys.exit(f"Formwork answered {status}: {text.decode()}")
    reply: Json = json.loads(text)
    return reply


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run real_weights", description=__doc__)
    parser.add_argument("model", help="a Hugging Face id")
    model_id = parser.parse_args().model
    folder = real_model.download(model_id)
    reply = formwork_reply(folder)
    choice = reply["choices"][0]
    ours = [token["logprob"] for token in choice["logprobs"]["content"]]

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    prompt = tokenizer.apply_chat_template(
        MESSAGES, add_generation_prompt=True, enable_thinking=False, return_dict=False
    )
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    output = model.generate(
        torch.tensor([prompt]),
        max_new_tokens=len(ours),
        do_sample=False,
        output_logits=True,
        return_dict_in_generate=True,
    )
    theirs = [logits[0].log_softmax(-1).max().item() for logits in output.logits]
    text = tokenizer.decode(output.sequences[0, len(prompt) :], skip_special_tokens=True)

    same_prompt = reply["usage"]["prompt_tokens"] == len(prompt)
    same_text = choice["message"]["content"].strip() == text.strip()
    difference = max(abs(a - b) for a, b in zip(ours, theirs, strict=False))
    print(f"Formwork:     {choice['message']['content']!r}\ntransformers: {text!r}")
    print(f"Prompt tokens: {reply['usage']['prompt_tokens']} and {len(prompt)}")
    print(f"Largest difference between the logprobs of {len(ours)} tokens: {difference:.4f}")
    if not (same_prompt and same_text and difference <= TOLERANCE):
        sys.exit(f"{model_id} does not match transformers")


if __name__ == "__main__":
    main()
