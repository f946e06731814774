"""Trains the tiny Transformer in PyTorch, written for speed on a processor, and logs its speed."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from peers import peer_training, pytorch_train
from peers.peer_training import LABEL_SMOOTHING, TINY
from peers.pytorch_model import Batch, real_positions

MOST_POSITIONS = 256


def attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, is_causal: bool = False) -> Tensor:
    """Each is [B, length, n]. This is PyTorch's fused kernel."""
    q, k, v = (x.view(*x.shape[:2], TINY.heads, -1).transpose(1, 2) for x in (q, k, v))
    heads = F.scaled_dot_product_attention(q, k, v, mask, is_causal=is_causal)
    return heads.transpose(1, 2).flatten(2)


class Layer(nn.Module):
    def __init__(self, is_decoder: bool) -> None:
        super().__init__()
        n = TINY.size
        self.norms = nn.ModuleList(nn.LayerNorm(n) for _ in range(2 + is_decoder))
        self.query_key_value = nn.Linear(n, 3 * n, bias=False)
        self.own_output = nn.Linear(n, n, bias=False)
        if is_decoder:
            self.query = nn.Linear(n, n, bias=False)
            self.key_value = nn.Linear(n, 2 * n, bias=False)
            self.source_output = nn.Linear(n, n, bias=False)
        self.feed_forward = nn.Sequential(
            nn.Linear(n, TINY.inner_size), nn.ReLU(inplace=True), nn.Linear(TINY.inner_size, n)
        )
        self.drop = nn.Dropout(TINY.dropout)

    def forward(self, x: Tensor, mask: Tensor | None, memory: Tensor | None = None) -> Tensor:
        q, k, v = self.query_key_value(self.norms[0](x)).chunk(3, dim=2)
        own = attend(q, k, v, mask) if memory is None else attend(q, k, v, None, is_causal=True)
        x = x + self.drop(self.own_output(own))
        if memory is not None:
            k, v = self.key_value(memory).chunk(2, dim=2)
            x = x + self.drop(self.source_output(attend(self.query(self.norms[2](x)), k, v, mask)))
        output: Tensor = x + self.drop(self.feed_forward(self.norms[1](x)))
        return output


class Stack(nn.Module):
    def __init__(self, vocabulary: int, is_decoder: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, TINY.size)
        nn.init.normal_(self.embedding.weight, std=TINY.size**-0.5)
        rates = 10000 ** (-torch.arange(0, TINY.size, 2) / TINY.size)
        angles = torch.arange(MOST_POSITIONS)[:, None] * rates
        self.positions = torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)
        self.layers = nn.ModuleList(Layer(is_decoder) for _ in range(TINY.layers))
        self.norm = nn.LayerNorm(TINY.size)

    def forward(self, tokens: Tensor, mask: Tensor | None, memory: Tensor | None = None) -> Tensor:
        x = self.embedding(tokens.T) * math.sqrt(TINY.size) + self.positions[: len(tokens)]
        x = F.dropout(x, TINY.dropout)
        for layer in self.layers:
            x = layer(x, mask, memory)
        output: Tensor = self.norm(x)
        return output


class Transformer(nn.Module):
    def __init__(self, source_vocabulary: int, target_vocabulary: int) -> None:
        super().__init__()
        self.encoder = Stack(source_vocabulary, is_decoder=False)
        self.decoder = Stack(target_vocabulary, is_decoder=True)
        self.bias = nn.Parameter(torch.zeros(target_vocabulary))

    def forward(self, batch: Batch) -> Tensor:
        source = F.pad(batch.source, (0, 0, 0, 1))  # padding is EOS, so each source ends in one
        real = real_positions(batch.source_lengths + 1, len(source))
        mask = None if real.all() else real.T[:, None, None]
        outputs = self.decoder(batch.target[:-1], mask, self.encoder(source, mask))
        real = real_positions(batch.target_lengths, len(batch.target) - 1).T
        logits = F.linear(outputs[real], self.decoder.embedding.weight, self.bias)
        return F.cross_entropy(logits, batch.target[1:].T[real], label_smoothing=LABEL_SMOOTHING)


if __name__ == "__main__":
    parser = peer_training.make_parser(__doc__)
    pytorch_train.train(parser, lambda _flags, *vocabularies: Transformer(*vocabularies))
