"""Reads a Regard model of the reference's kind, for the peers to translate with."""

import sys
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor

# All that the peers' networks take for granted. Sizes are free.
EXPECTED = {
    "text.source-tokens": "word",
    "text.target-tokens": "word",
    "network.architecture": "luong",
    "network.cell": "lstm",
    "network.layers": "1",
    "network.bidirectional": "true",
    "network.reverse-source": "false",
    "network.bias": "true",
    "network.attention": "global",
    "network.score": "general",
    "network.input-feeding": "true",
    "network.layer-norm": "false",
    "network.tie-embeddings": "false",
    "network.copy": "false",
}


def in_pytorch_order(gates: Tensor) -> Tensor:
    i, f, o, g = gates.chunk(4)
    return torch.cat([i, f, g, o])


class ModelFile:
    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            settings = file.metadata()
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
        for name, value in EXPECTED.items():
            if settings.get(name) != value:
                sys.exit(f"{path} does not have {name} = {value}; train it with --preset reference")
        if tensors["output.weight"].dtype != "float32":
            sys.exit(f"{path} is quantised; give the model that it was made from")

        def tokens(side: str) -> list[str]:
            lines: list[str] = tensors[f"tokenizer.{side}"].tobytes().decode().split("\n")
            return ["</s>", "<unk>", *lines[1:-1]]  # the first line names the kind of token

        self.source_tokens, self.target_tokens = tokens("source"), tokens("target")
        self.embedding_size = int(settings["network.embedding-size"])
        self.hidden_size = int(settings["network.hidden-size"])
        self.weights = {
            name: torch.from_numpy(array)
            for name, array in tensors.items()
            if array.dtype == "float32"
        }

    def encoder(self) -> dict[str, Tensor]:
        """The state of a two-way `nn.LSTM`."""
        state = {}
        for direction, suffix in (("forward", "l0"), ("backward", "l0_reverse")):
            for ours, theirs in (
                ("input.weight", "weight_ih"),
                ("recurrent.weight", "weight_hh"),
                ("input.bias", "bias_ih"),
            ):
                weight = self.weights[f"encoder.0.{direction}.{ours}"]
                state[f"{theirs}_{suffix}"] = in_pytorch_order(weight)
            state[f"bias_hh_{suffix}"] = torch.zeros_like(state[f"bias_ih_{suffix}"])
        return state
