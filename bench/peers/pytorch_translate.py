"""Translates in PyTorch with the weights of a Regard model."""

import argparse

import torch

from peers import peer_translating
from peers.model_file import ModelFile
from peers.peer_translating import Translator
from peers.pytorch_model import UNKNOWN, ReferenceModel
from peers.pytorch_search import BeamSearch


def port(file: ModelFile) -> ReferenceModel:
    w = file.weights
    recurrent = torch.hstack([w["decoder.feeding.weight"], w["decoder.0.recurrent.weight"]])
    state = {f"encoder.{name}": weight for name, weight in file.encoder().items()} | {
        "source_embedding.weight": w["encoder.embedding.weight"],
        "key.weight": w["attention.key.weight"],
        "target_embedding.weight": w["decoder.embedding.weight"],
        "embedding_gates.weight": w["decoder.0.input.weight"],
        "embedding_gates.bias": w["decoder.0.input.bias"],
        "recurrent_gates.weight": recurrent,
        "combine.weight": w["decoder.combine.weight"],
        "output.weight": w["output.weight"],
        "output.bias": w["output.bias"],
    }
    model = ReferenceModel(
        len(file.source_tokens), len(file.target_tokens), file.embedding_size, file.hidden_size
    )
    model.load_state_dict(state)
    return model.eval()


def load(flags: argparse.Namespace, precision: str) -> Translator:
    file = ModelFile(flags.model)
    model, words = port(file), file.target_tokens
    ids = {word: id for id, word in enumerate(file.source_tokens)}
    if precision == "bf16":
        model = model.bfloat16()
    elif precision == "int8":
        model = peer_translating.quantized(model)
    search = BeamSearch(
        model,
        flags.beam_size,
        flags.length_penalty,
        flags.max_length_ratio,
        flags.max_length_margin,
    )

    def translate(lines: list[str], batch_size: int) -> list[str]:
        sources = [[ids.get(word, UNKNOWN) for word in line.split()] for line in lines]
        order = sorted(range(len(lines)), key=lambda i: -len(sources[i]))
        outputs = [""] * len(lines)
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            for i, output in zip(batch, search([sources[i] for i in batch]), strict=True):
                outputs[i] = " ".join(words[token] for token in output)
        return outputs

    return translate


if __name__ == "__main__":
    peer_translating.main(__doc__, load)
