"""Translates with OpenNMT-py's translator, and a checkpoint from opennmt_model.py."""

import argparse
import os

from onmt.inference_engine import InferenceEnginePY
from onmt.opts import translate_opts
from onmt.utils.parse import ArgumentParser

from peers import peer_translating
from peers.peer_translating import Translator


def load(flags: argparse.Namespace, precision: str) -> Translator:
    parser = ArgumentParser()
    translate_opts(parser)
    files = ["--model", str(flags.model), "--src", str(flags.input), "--output", os.devnull]
    # Its margin beyond the length ratio is fixed, at 5.
    search = (
        f"--beam_size {flags.beam_size} --length_penalty avg --alpha {flags.length_penalty} "
        f"--max_length_ratio {flags.max_length_ratio} --batch_type sents"
    )
    options = parser.parse_args([*files, *search.split()])
    ArgumentParser._get_all_transform_translate(options)
    engine = InferenceEnginePY(options)
    # What its --precision int8 is meant to do: in 3.5.1 that flag has no effect.
    if precision == "int8":
        peer_translating.quantized(engine.translator.model)

    def translate(lines: list[str], batch_size: int) -> list[str]:
        options.batch_size = batch_size
        _, n_bests = engine.infer_list(lines)
        return [n_best[0] for n_best in n_bests]

    return translate


if __name__ == "__main__":
    peer_translating.main(__doc__, load)
