"""Gives CTranslate2 the weights of one of Regard's Transformers, and times it on a file."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from safetensors import safe_open

END = "</s>"
MOST_POSITIONS = 1024
# All that the conversion takes for granted. Sizes are free.
EXPECTED = {
    "text.source-tokens": "word",
    "text.target-tokens": "word",
    "network.architecture": "transformer",
    "network.cell": "self-attention",
    "network.tie-embeddings": "true",
    "network.bias": "true",
    "network.copy": "false",
}


class Conversion:
    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            self.settings = file.metadata()
            self.tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
        for name, value in EXPECTED.items():
            if self.settings.get(name) != value:
                sys.exit(f"{path} does not have {name} = {value}")

    def tokens(self, side: str) -> list[str]:
        lines: list[str] = self.tensors[f"tokenizer.{side}"].tobytes().decode().split("\n")
        return [END, "<unk>", *lines[1:-1]]  # the first line names the kind of token

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = (self.tensors[f"{name}.norm.{part}"] for part in ("gain", "bias"))

    def linear(self, spec: Any, name: str) -> None:
        spec.weight = self.tensors[f"{name}.weight"]
        if f"{name}.bias" in self.tensors:
            spec.bias = self.tensors[f"{name}.bias"]

    def attention(self, spec: Any, name: str, *matrices: str) -> None:
        self.norm(spec.layer_norm, name)
        for linear, matrix in zip(spec.linear, [*matrices, "output"], strict=True):
            self.linear(linear, f"{name}.{matrix}")

    def stack(self, spec: Any, side: str) -> None:
        n = int(self.settings["network.hidden-size"])
        angles = np.arange(MOST_POSITIONS)[:, None] * 10000 ** (-np.arange(0, n, 2) / n)
        waves = np.stack([np.sin(angles), np.cos(angles)], axis=2)
        spec.position_encodings.encodings = waves.reshape(-1, n).astype("float32")
        if self.settings["network.pre-norm"] == "true":
            self.norm(spec.layer_norm, side)
        for k, layer in enumerate(spec.layer):
            self.attention(layer.self_attention, f"{side}.{k}.self", "query_key_value")
            if side == "decoder":
                self.attention(layer.attention, f"{side}.{k}.source", "query", "key_value")
            self.norm(layer.ffn.layer_norm, f"{side}.{k}.feed_forward")
            self.linear(layer.ffn.linear_0, f"{side}.{k}.feed_forward.inner")
            self.linear(layer.ffn.linear_1, f"{side}.{k}.feed_forward.output")

    def save(self, folder: str) -> None:
        layers, heads = (int(self.settings[f"network.{name}"]) for name in ("layers", "heads"))
        spec = ctranslate2.specs.TransformerSpec.from_config(
            (int(self.settings.get("network.encoder-layers", layers)), layers),
            heads,
            pre_norm=self.settings["network.pre-norm"] == "true",
        )
        self.stack(spec.encoder, "encoder")
        self.stack(spec.decoder, "decoder")
        table = self.tensors["decoder.embedding.weight"]
        spec.encoder.embeddings[0].weight = self.tensors.get("encoder.embedding.weight", table)
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = table
        spec.decoder.projection.bias = self.tensors["output.bias"]
        spec.register_source_vocabulary(self.tokens("source"))
        spec.register_target_vocabulary(self.tokens("target"))
        spec.config.add_source_eos = True
        spec.config.bos_token = spec.config.decoder_start_token = END
        spec.config.layer_norm_epsilon = 1e-5
        spec.validate()
        spec.optimize()
        spec.save(folder)


def main() -> None:
    """Prints JSON: the seconds that translating took, with each batch size."""
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--model", "--input", "--output"):
        parser.add_argument(flag, type=Path, required=True)
    parser.add_argument("--precision", choices=["float32", "int8"], required=True)
    parser.add_argument("--batch-size", type=int, nargs="+", required=True)
    for flag in ("--threads", "--beam-size", "--shortest", "--longest"):
        parser.add_argument(flag, type=int, required=True)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Conversion(flags.model).save(folder)
        # A batch for each thread is what its manual advises for throughput.
        translator = ctranslate2.Translator(
            folder, compute_type=flags.precision, inter_threads=flags.threads, intra_threads=1
        )

    def translate(lines: list[str], batch_size: int) -> list[str]:
        results = translator.translate_batch(
            [line.split() for line in lines],
            max_batch_size=batch_size,
            beam_size=flags.beam_size,
            min_decoding_length=flags.shortest,
            max_decoding_length=flags.longest,
        )
        return [" ".join(result.hypotheses[0]) for result in results]

    lines, seconds = flags.input.read_text("utf-8").splitlines(), {}
    translate(lines[:8], 8)
    for batch_size in flags.batch_size:
        start = time.perf_counter()
        outputs = translate(lines, batch_size)
        seconds[batch_size] = time.perf_counter() - start
    flags.output.write_text("".join(f"{line}\n" for line in outputs), "utf-8")
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
