"""Counts the arithmetic of training from the shapes of a model's tensors."""

import math
from dataclasses import dataclass

# A multiplication and an addition for each weight: once forward, and once for each of the
# gradients of the input and the weight.
FLOPS_PER_WEIGHT = 6

SOURCE_SIDE = ("encoder.", "attention.key.", "output.copy.")
LOOKED_UP = ("encoder.embedding.", "decoder.embedding.")


@dataclass(frozen=True)
class Cost:
    """The operations of a model's matrix products. Whatever else it does counts for nothing."""

    per_source_token: int
    per_target_token: int


def multiplies_every_token(name: str) -> bool:
    once_a_sentence = ".start." in name
    return name.endswith(".weight") and not name.startswith(LOOKED_UP) and not once_a_sentence


def training_cost(shapes: dict[str, list[int]]) -> Cost:
    flops = {
        name: FLOPS_PER_WEIGHT * math.prod(shape)
        for name, shape in shapes.items()
        if multiplies_every_token(name)
    }
    if "output.weight" not in shapes:  # tied embeddings
        flops["output.weight"] = FLOPS_PER_WEIGHT * math.prod(shapes["decoder.embedding.weight"])
    source = sum(count for name, count in flops.items() if name.startswith(SOURCE_SIDE))
    return Cost(per_source_token=source, per_target_token=sum(flops.values()) - source)
