"""Batched beam search in PyTorch, by the rules of src/search/beam_search.cpp.

A hypothesis that ends keeps its place, so a sentence's beam narrows until it is empty. Only live
hypotheses go through the products, and they share their sentence's memory. There are B unfinished
sentences with K places each, and R live hypotheses.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from peers.pytorch_model import END, ReferenceModel, lstm_update, padded, real_positions


@dataclass(frozen=True)
class Sentences:
    numbers: Tensor  # [B], in the batch
    memory: Tensor  # [B, S, n]
    keys: Tensor  # [B, S, n]
    padding: Tensor  # [B, 1, S]: 0 for a token, and minus infinity for none
    max_lengths: Tensor  # [B]
    room: Tensor  # [B]: the places that no ended hypothesis has taken

    def only(self, kept: Tensor) -> "Sentences":
        return Sentences(*(tensor[kept] for tensor in vars(self).values()))


@dataclass(frozen=True)
class BeamSearch:
    model: ReferenceModel
    beam_size: int
    length_penalty: float
    max_length_ratio: int
    max_length_margin: int

    @torch.inference_mode()
    def __call__(self, sources: list[list[int]]) -> list[list[int]]:
        """The best output for each source."""
        model, K = self.model, self.beam_size
        source, lengths = padded(sources)
        memory, h, m = model.encode(source, lengths)
        sentences = Sentences(
            numbers=torch.arange(len(sources)),
            memory=memory,
            keys=model.key(memory),
            padding=real_positions(lengths, len(source)).T[:, None].to(memory.dtype).log(),
            max_lengths=self.max_length_ratio * lengths + self.max_length_margin,
            room=torch.full_like(lengths, K),
        )
        places = K * sentences.numbers  # [R], into B * K
        history = torch.full([len(sources), 1], END)  # [R, 1 + tokens so far]
        totals, attentional = torch.zeros(len(sources)), torch.zeros_like(h)
        best: list[tuple[float, list[int]]] = [(-torch.inf, []) for _ in sources]

        while len(places):
            gates = model.embedding_gates(model.target_embedding(history[:, -1]))
            h, m = lstm_update(gates + model.recurrent_gates(torch.hstack([attentional, h])), m)
            context = self.attend(sentences, places, h)
            attentional = model.combine(torch.hstack([context, h])).tanh()
            scores = model.output(attentional).log_softmax(dim=1, dtype=torch.float32)
            scores[sentences.max_lengths[places // K] < history.shape[1], END + 1 :] = -torch.inf
            totals, parents, tokens = self.choose(sentences, places, totals, scores)

            taken = (torch.arange(K) < sentences.room[:, None]) & totals.isfinite()
            ended, live = taken & (tokens == END), taken & (tokens != END)
            for number, score, output in zip(
                sentences.numbers[ended.nonzero()[:, 0]].tolist(),
                (totals[ended] / history.shape[1] ** self.length_penalty).tolist(),
                history[parents[ended], 1:].tolist(),
                strict=True,
            ):
                if score > best[number][0]:
                    best[number] = score, output

            sentences.room.sub_(ended.sum(dim=1))
            unfinished = live.any(dim=1)
            if not unfinished.all():
                sentences = sentences.only(unfinished)
            places = live[unfinished].flatten().nonzero()[:, 0]
            totals, parents = totals[live], parents[live]
            history = torch.hstack([history[parents], tokens[live][:, None]])
            h, m, attentional = (state.index_select(0, parents) for state in (h, m, attentional))
        return [output for _, output in best]

    def attend(self, sentences: Sentences, places: Tensor, h: Tensor) -> Tensor:
        """The contexts, [R, n]."""
        B, K = len(sentences.numbers), self.beam_size
        queries = h.new_zeros(B * K, h.shape[1]).index_copy_(0, places, h).view(B, K, -1)
        weights = torch.baddbmm(sentences.padding, queries, sentences.keys.mT).softmax(dim=2)
        return torch.bmm(weights, sentences.memory).flatten(0, 1).index_select(0, places)

    def choose(
        self, sentences: Sentences, places: Tensor, totals: Tensor, scores: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each sentence's best continuations: their totals, parent rows and tokens, all [B, K]."""
        B, K = len(sentences.numbers), self.beam_size
        row_best, row_tokens = scores.topk(K)
        offers = torch.full([B * K, K], -torch.inf)
        offers[places] = totals[:, None] + row_best
        rows = torch.zeros(B * K, dtype=torch.long)
        rows[places] = torch.arange(len(places))
        totals, picks = offers.view(B, K * K).topk(K)
        parents = rows.view(B, K).gather(1, picks // K)
        return totals, parents, row_tokens[parents, picks % K]
