"""Lets a mixture of experts in transformers break a tie between two experts the other way.

A router keeps its best few experts. Where the last one kept and the first one left out score the same but for rounding,
either choice is right, and yet the choice moves the logprobs of every later token.
"""

import functools
from dataclasses import dataclass

import torch

# Router logits that are closer than this count as equal.
TIE = 0.001


@dataclass(frozen=True)
class Choice:
    layer: int
    token: int


class Routers:
    """Watches a model's routers. Each forward pass must read the whole sequence, so that a row is a token."""

    def __init__(self, model: torch.nn.Module) -> None:
        self.margins: dict[Choice, float] = {}
        self.swapped: set[Choice] = set()
        routers = (module for module in model.modules() if type(module).__name__.endswith("TopKRouter"))
        for layer, router in enumerate(routers):
            router.register_forward_hook(functools.partial(self._route, layer))

    def ties(self) -> list[Choice]:
        """Those of the last pass, the closest first."""
        return sorted((choice for choice, margin in self.margins.items() if margin < TIE), key=self.margins.__getitem__)

    def _route(self, layer: int, _router: torch.nn.Module, _inputs: object, outputs: tuple[torch.Tensor, ...]) -> None:
        logits, _, chosen = outputs
        scores, experts = logits.topk(chosen.shape[-1] + 1)
        for token, margin in enumerate((scores[:, -2] - scores[:, -1]).tolist()):
            self.margins[Choice(layer, token)] = margin
            if margin < TIE and Choice(layer, token) in self.swapped:
                chosen[token, chosen[token] == experts[token, -2]] = experts[token, -1]
