"""The reference model as OpenNMT-py's options. As a program, converts a Regard model to them."""

import argparse
from pathlib import Path

import torch
from onmt.constants import DefaultTokens, ModelTask
from onmt.opts import train_opts
from onmt.utils.parse import ArgumentParser
from torch import Tensor

from peers.model_file import ModelFile, in_pytorch_order


def training_options(embedding_size: int, hidden_size: int, more: list[str]) -> argparse.Namespace:
    network = (
        "--encoder_type brnn --decoder_type rnn --rnn_type LSTM --layers 1 --input_feed 1 "
        f"--global_attention general --word_vec_size {embedding_size} --hidden_size {hidden_size}"
    )
    parser = ArgumentParser()
    train_opts(parser)
    options: argparse.Namespace = parser.parse_args([*network.split(), *more])
    ArgumentParser.update_model_opts(options)
    return options


def with_marks(tokens: list[str]) -> list[str]:
    """OpenNMT-py needs two more marks than Regard's, which go last."""
    return [DefaultTokens.EOS, DefaultTokens.UNK, *tokens[2:], DefaultTokens.PAD, DefaultTokens.BOS]


def with_mark_rows(table: Tensor) -> Tensor:
    """Regard starts from its EOS, so the start mark gets that row."""
    return torch.cat([table, torch.zeros_like(table[:1]), table[:1]])


def checkpoint(file: ModelFile) -> dict[str, object]:
    w = file.weights
    cell, embedding = "decoder.rnn.layers.0", "embeddings.make_embedding.emb_luts.0.weight"
    inputs = torch.hstack([w["decoder.0.input.weight"], w["decoder.feeding.weight"]])
    weights = {f"encoder.rnn.{name}": weight for name, weight in file.encoder().items()} | {
        f"encoder.{embedding}": with_mark_rows(w["encoder.embedding.weight"]),
        f"decoder.{embedding}": with_mark_rows(w["decoder.embedding.weight"]),
        f"{cell}.weight_ih": in_pytorch_order(inputs),
        f"{cell}.weight_hh": in_pytorch_order(w["decoder.0.recurrent.weight"]),
        f"{cell}.bias_ih": in_pytorch_order(w["decoder.0.input.bias"]),
        f"{cell}.bias_hh": torch.zeros_like(w["decoder.0.input.bias"]),
        # It multiplies the query where Regard multiplies the keys.
        "decoder.attn.linear_in.weight": w["attention.key.weight"].T.contiguous(),
        "decoder.attn.linear_out.weight": w["decoder.combine.weight"],
    }
    never = torch.full([2], -1e4)  # the added marks are not to be written
    no_text = ["--data", "none", "--src_vocab", "none"]  # required, but only training reads them
    return {
        "model": weights,
        "generator": {
            "weight": with_mark_rows(w["output.weight"]),
            "bias": torch.cat([w["output.bias"], never]),
        },
        "vocab": {
            "src": with_marks(file.source_tokens),
            "tgt": with_marks(file.target_tokens),
            "data_task": ModelTask.SEQ2SEQ,
        },
        "opt": training_options(file.embedding_size, file.hidden_size, no_text),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    flags = parser.parse_args()
    torch.save(checkpoint(ModelFile(flags.model)), flags.output)


if __name__ == "__main__":
    main()
