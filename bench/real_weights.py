"""Compares a trained model's greedy reply from Formwork, token by token, with what transformers computes."""

import argparse
import json
import os
import sys
from pathlib import Path

import torch
import transformers

import expert_ties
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


def compare_logprobs(model: torch.nn.Module, sequence: torch.Tensor, ours: list[float]) -> float:
    """The largest difference over the reply, with which the sequence ends."""
    routers = expert_ties.Routers(model)

    def largest_difference() -> float:
        with torch.no_grad():
            theirs = model(sequence[:, :-1]).logits[0, -len(ours) :].log_softmax(-1).amax(-1)
        return float((theirs - torch.tensor(ours)).abs().max())

    difference = largest_difference()
    print(f"Largest difference between the logprobs of {len(ours)} tokens: {difference:.4f}")
    for tie in routers.ties():
        if difference <= TOLERANCE:
            break
        margin = routers.margins[tie]
        routers.swapped.add(tie)
        if (swapped := largest_difference()) < difference:
            difference = swapped
            print(f"With the other of two experts {margin:.6f} apart, at {tie}: {difference:.4f}")
        else:
            routers.swapped.remove(tie)
    return difference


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
    sequence = model.generate(torch.tensor([prompt]), max_new_tokens=len(ours), do_sample=False)
    text = tokenizer.decode(sequence[0, len(prompt) :], skip_special_tokens=True)

    same_prompt = reply["usage"]["prompt_tokens"] == len(prompt)
    same_text = choice["message"]["content"].strip() == text.strip()
    print(f"Formwork:     {choice['message']['content']!r}\ntransformers: {text!r}")
    print(f"Prompt tokens: {reply['usage']['prompt_tokens']} and {len(prompt)}")
    if not (same_prompt and same_text and compare_logprobs(model, sequence, ours) <= TOLERANCE):
        sys.exit(f"{model_id} does not match transformers")


if __name__ == "__main__":
    main()
