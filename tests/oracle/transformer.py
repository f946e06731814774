"""The Transformer of Vaswani et al. (2017), from its equations, as a part of oracle.py."""

import math

import torch
from torch.nn.functional import layer_norm


def positions(count, n):
    """Section 3.5."""
    waves = (math.sin, math.cos)
    rows = [
        [waves[i % 2](pos / 10000 ** (i // 2 * 2 / n)) for i in range(n)] for pos in range(count)
    ]
    return torch.tensor(rows, dtype=torch.float64)


class Stacks:
    """The two stacks of figure 1, on the weights of a `network` of oracle.py."""

    def __init__(self, network):
        self.network, self.w = network, network.w
        self.n, self.heads = (int(network.settings[name]) for name in ("hidden-size", "heads"))

    def embed(self, table, tokens):
        return math.sqrt(self.n) * table[tokens] + positions(len(tokens), self.n)

    def norm(self, name, x):
        return layer_norm(x, [self.n], self.w[f"{name}.norm.gain"], self.w[f"{name}.norm.bias"])

    def sublayer(self, name, x, f):
        if self.network.on("pre-norm"):
            return x + f(name, self.norm(name, x))
        return self.norm(name, x + f(name, x))

    def top(self, side, x):
        return self.norm(side, x) if self.network.on("pre-norm") else x

    def multi_head(self, name, q, k, v, is_causal=False):
        """Eq. 1 for each head. It leaves their weights in `latest`."""
        later = torch.ones(len(q), len(k), dtype=torch.bool).triu(1) & is_causal
        self.latest, outputs = [], []
        for q_i, k_i, v_i in zip(*(x.chunk(self.heads, 1) for x in (q, k, v)), strict=True):
            scores = q_i @ k_i.T / math.sqrt(q_i.shape[1])
            self.latest.append(scores.masked_fill(later, -math.inf).softmax(1))
            outputs.append(self.latest[-1] @ v_i)
        return torch.cat(outputs, 1) @ self.w[f"{name}.output"].T

    def self_attention(self, name, x):
        q, k, v = (x @ w.T for w in self.w[f"{name}.query_key_value"].chunk(3))
        return self.multi_head(name, q, k, v, is_causal=name.startswith("decoder"))

    def recurrence(self, name, x):
        states = self.network.sweep(name.removesuffix("self") + "cell", x)
        return torch.stack([h for h, _ in states])

    def feed_forward(self, name, x):
        inner = (x @ self.w[f"{name}.inner"].T + self.network.bias(f"{name}.inner")).relu()
        return inner @ self.w[f"{name}.output"].T + self.network.bias(f"{name}.output")

    def encode(self, tokens):
        table = "decoder" if self.network.on("share-embeddings") else "encoder"
        x = self.embed(self.w[f"{table}.embedding"], tokens)
        for k in range(self.network.encoder_layers):
            x = self.sublayer(f"encoder.{k}.self", x, self.self_attention)
            x = self.sublayer(f"encoder.{k}.feed_forward", x, self.feed_forward)
        return self.top("encoder", x)

    def decode(self, memory, tokens):
        """The outputs, and the mean of the heads of the last layer but one."""

        def source_attention(name, x):
            k, v = (memory @ w.T for w in self.w[f"{name}.key_value"].chunk(2))
            return self.multi_head(name, x @ self.w[f"{name}.query"].T, k, v)

        attends = self.network.settings["cell"] == "self-attention"
        x, means = self.embed(self.w["decoder.embedding"], tokens), []
        for k in range(self.network.layers):
            own = self.self_attention if attends else self.recurrence
            x = self.sublayer(f"decoder.{k}.self", x, own)
            x = self.sublayer(f"decoder.{k}.source", x, source_attention)
            means.append(torch.stack(self.latest).mean(0))
            x = self.sublayer(f"decoder.{k}.feed_forward", x, self.feed_forward)
        return self.top("decoder", x), means[-2:][0]
