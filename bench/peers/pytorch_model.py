"""The reference model in PyTorch, written for speed on a processor."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from peers.peer_training import DROPOUT, EMBEDDING_SIZE, HIDDEN_SIZE, LABEL_SMOOTHING

END, UNKNOWN = 0, 1
MARKS = 2


@dataclass(frozen=True)
class Batch:
    source: Tensor  # [S, B]
    source_lengths: Tensor  # [B]
    target: Tensor  # [1 + T, B], between two EOS tokens
    target_lengths: Tensor  # [B], with the last EOS


def real_positions(lengths: Tensor, padded_length: int) -> Tensor:
    """[padded_length, B]: true where there is a token, and false for padding."""
    return torch.arange(padded_length)[:, None] < lengths


def padded(sentences: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
    """The tokens [longest, B], and the lengths [B]."""
    lengths = [len(sentence) for sentence in sentences]
    return torch.tensor(list(zip_longest(*sentences, fillvalue=0))), torch.tensor(lengths)


def lstm_update(gates: Tensor, m: Tensor) -> tuple[Tensor, Tensor]:
    """The next hidden and cell states."""
    i, f, o, g = gates.chunk(4, dim=1)
    m = f.sigmoid() * m + i.sigmoid() * g.tanh()
    return o.sigmoid() * m.tanh(), m


class ReferenceModel(nn.Module):
    """Luong's global attention with the general score and input feeding."""

    def __init__(
        self,
        source_vocabulary: int,
        target_vocabulary: int,
        embedding_size: int = EMBEDDING_SIZE,
        hidden_size: int = HIDDEN_SIZE,
    ) -> None:
        super().__init__()
        n = hidden_size
        self.source_embedding = nn.Embedding(source_vocabulary, embedding_size)
        self.encoder = nn.LSTM(embedding_size, n // 2, bidirectional=True)
        self.key = nn.Linear(n, n, bias=False)
        self.target_embedding = nn.Embedding(target_vocabulary, embedding_size)
        # The decoder's LSTM is in two parts, so that only the second is in the time loop.
        self.embedding_gates = nn.Linear(embedding_size, 4 * n)
        self.recurrent_gates = nn.Linear(2 * n, 4 * n, bias=False)
        self.combine = nn.Linear(2 * n, n, bias=False)
        self.output = nn.Linear(n, target_vocabulary)
        self.dropout = nn.Dropout(DROPOUT)
        for weight in self.parameters():
            nn.init.uniform_(weight, -0.1, 0.1)

    def forward(self, batch: Batch) -> Tensor:
        """The mean loss of the batch's target tokens."""
        memory, h, m = self.encode(batch.source, batch.source_lengths)
        outputs = self.decode(batch.target[:-1], memory, batch.source_lengths, h, m)
        real = real_positions(batch.target_lengths, len(outputs))
        logits = self.output(self.dropout(outputs[real]))
        return F.cross_entropy(logits, batch.target[1:][real], label_smoothing=LABEL_SMOOTHING)

    def encode(self, source: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The source states [B, S, n], and the final hidden and cell states [B, n]."""
        x = self.dropout(self.source_embedding(source))
        # Only unpacked input gets oneDNN's fused LSTM, but its states would run through padding.
        if lengths.min() == len(source):
            states, (h, m) = self.encoder(x)
        else:
            in_order = bool((lengths[:-1] >= lengths[1:]).all())
            packed, (h, m) = self.encoder(pack_padded_sequence(x, lengths, enforce_sorted=in_order))
            states, _ = pad_packed_sequence(packed)
        return states.transpose(0, 1).contiguous(), torch.hstack(tuple(h)), torch.hstack(tuple(m))

    def decode(
        self, previous_tokens: Tensor, memory: Tensor, source_lengths: Tensor, h: Tensor, m: Tensor
    ) -> Tensor:
        """The attentional states, [T, B, n]."""
        keys = self.key(memory).transpose(1, 2)
        memory = memory.to(keys.dtype)  # or autocast would convert it at every step
        padding = ~real_positions(source_lengths, memory.shape[1]).T[:, None]
        embedded = self.embedding_gates(self.dropout(self.target_embedding(previous_tokens)))

        attentional = torch.zeros_like(h)
        outputs = []
        # Indexing instead of unbinding would make a gradient of the whole sequence at every step.
        for embedded_gates in embedded.unbind():
            recurrent = self.recurrent_gates(torch.hstack([self.dropout(attentional), h]))
            h, m = lstm_update(embedded_gates + recurrent, m)
            scores = torch.bmm(h[:, None], keys).masked_fill(padding, -torch.inf)
            context = torch.bmm(scores.softmax(dim=2), memory).squeeze(1)
            attentional = self.combine(torch.hstack([context, h])).tanh()
            outputs.append(attentional)
        return torch.stack(outputs)
