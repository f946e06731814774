"""The reference model in PyTorch, written for speed on a GPU.

The encoder is cuDNN's. Input feeding keeps the decoder out of cuDNN, so it has a fused cell.
"""

import random
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from peers.peer_training import CLIP, DROPOUT, LABEL_SMOOTHING, LEARNING_RATE, read_sides
from peers.pytorch_model import Batch, ReferenceModel, real_positions
from peers.pytorch_train import batches, encode

SOURCE_STEP = 16  # under CUDA graphs, sources are padded to a multiple of this


@dataclass(frozen=True)
class GpuBatch:
    """All that can be worked out ahead is, and is on the GPU before the clock starts."""

    source: Tensor  # [S, B]
    source_lengths: Tensor  # [B], on the host, where cuDNN wants them
    padding: Tensor  # [B, 1, S or more]: 0 for a token, and minus infinity for none
    previous_tokens: Tensor  # [T, B]
    real_rows: Tensor  # [target tokens], into T * B
    answers: Tensor  # [target tokens]

    @staticmethod
    def of(batch: Batch, source_step: int) -> "GpuBatch":
        # Longest source first, or packing would wait for the GPU at every step.
        order = batch.source_lengths.argsort(descending=True)
        batch = Batch(*(tensor[..., order] for tensor in astuple(batch)))
        width = -(-len(batch.source) // source_step) * source_step
        in_source = real_positions(batch.source_lengths, width).T[:, None]
        real = real_positions(batch.target_lengths, len(batch.target) - 1)
        return GpuBatch(
            source=batch.source.cuda(),
            source_lengths=batch.source_lengths,
            padding=in_source.float().log().contiguous().cuda(),
            previous_tokens=batch.target[:-1].cuda(),
            real_rows=real.flatten().nonzero()[:, 0].cuda(),
            answers=batch.target[1:][real].cuda(),
        )


def decoder_loop(
    embedded: Tensor,
    keys: Tensor,
    memory: Tensor,
    padding: Tensor,
    h: Tensor,
    m: Tensor,
    recurrent: Tensor,
    combine: Tensor,
) -> Tensor:
    """The attentional states, [T, B, n]. It takes its weights, so that it can be captured."""
    attentional = torch.zeros_like(h)
    keys, recurrent, combine = keys.transpose(1, 2), recurrent.T, combine.T
    outputs = []
    for embedded_gates in embedded.unbind():
        gates = torch.cat([F.dropout(attentional, DROPOUT), h], dim=1) @ recurrent
        h, m, _ = torch.ops.aten._thnn_fused_lstm_cell(embedded_gates, gates, m)
        weights = torch.baddbmm(padding, h[:, None], keys).softmax(dim=2)
        attentional = (torch.cat([torch.bmm(weights, memory)[:, 0], h], dim=1) @ combine).tanh()
        outputs.append(attentional)
    return torch.stack(outputs)


class Contender:
    """One way of training. With `graphs`, the decoder's loop is a CUDA graph for each shape."""

    def __init__(self, text: list[Path], steps: int, bf16: bool, graphs: bool) -> None:
        torch.backends.cuda.matmul.allow_tf32 = True
        random.seed(1)
        source, target = map(encode, read_sides(text))
        epoch = islice(batches(source, target), steps)
        self.batches = [GpuBatch.of(batch, SOURCE_STEP if graphs else 1) for batch in epoch]
        self.model = ReferenceModel(source.vocabulary_size, target.vocabulary_size).cuda()
        self.weights = list(self.model.parameters())
        self.optimizer = torch.optim.Adam(self.weights, lr=LEARNING_RATE, fused=True)
        self.bf16, self.graphs = bf16, graphs
        self.loops: dict[tuple[int, ...], Callable[..., Any]] = {}
        self.last_loss = 0.0

    def loop_for(self, arguments: tuple[Tensor, ...]) -> Callable[..., Any]:
        if not self.graphs:
            return decoder_loop
        shape = (*arguments[0].shape, *arguments[1].shape)
        if shape not in self.loops:
            samples = tuple(a.detach().clone().requires_grad_(a.requires_grad) for a in arguments)
            capture: Any = torch.cuda.make_graphed_callables
            self.loops[shape] = capture(decoder_loop, samples, num_warmup_iters=1)
        return self.loops[shape]

    def loss(self, batch: GpuBatch) -> Tensor:
        model = self.model
        with torch.autocast("cuda", torch.bfloat16, enabled=self.bf16):
            memory, h, m = model.encode(batch.source, batch.source_lengths)
            if self.graphs:
                memory = F.pad(memory, (0, 0, 0, batch.padding.shape[2] - memory.shape[1]))
            keys = model.key(memory)
            words = model.dropout(model.target_embedding(batch.previous_tokens))
            embedded = model.embedding_gates(words)
        weights = (model.recurrent_gates.weight, model.combine.weight)
        given = (embedded, keys, memory, batch.padding, h, m, *weights)
        arguments = tuple(tensor.to(keys.dtype) for tensor in given)
        outputs = self.loop_for(arguments)(*arguments).flatten(0, 1)
        with torch.autocast("cuda", torch.bfloat16, enabled=self.bf16):
            logits = model.output(model.dropout(outputs.index_select(0, batch.real_rows)))
            return F.cross_entropy(logits, batch.answers, label_smoothing=LABEL_SMOOTHING)

    def target_tokens_per_second(self) -> float:
        """Trains once on each of its batches."""
        torch.cuda.synchronize()
        start = time.perf_counter()
        for batch in self.batches:
            self.optimizer.zero_grad()
            loss = self.loss(batch)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.weights, CLIP, foreach=True)
            self.optimizer.step()
        self.last_loss = loss.item()
        return sum(len(batch.answers) for batch in self.batches) / (time.perf_counter() - start)


def contenders(text: list[Path], steps: int) -> dict[str, Contender]:
    """Warmed up, and with every graph captured. Empty if PyTorch has no GPU."""
    if not torch.cuda.is_available():
        return {}
    name = f"PyTorch {torch.__version__}"
    made = {
        f"{name}, TF32": Contender(text, steps, bf16=False, graphs=False),
        f"{name}, bf16": Contender(text, steps, bf16=True, graphs=False),
        f"{name}, bf16, decoder in CUDA graphs": Contender(text, steps, bf16=True, graphs=True),
    }
    for contender in made.values():
        contender.target_tokens_per_second()
    return made
