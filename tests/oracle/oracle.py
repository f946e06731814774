"""The networks of Luong, Bahdanau and Xu et al. (2015) and the later ones, from their equations.

One sentence at a time, in double precision, with gradients from autograd. It shares nothing with
the C++ but the model file, and should stay that way: check a change against the papers.
"""

import math

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch.nn.functional import cross_entropy, layer_norm

from transformer import Stacks

END, UNKNOWN = 0, 1


def vocabulary(path, side):
    """Token by word. The stored list opens with its kind, and the two marks are not in it."""
    kind, *words = bytes(load_file(path)[f"tokenizer.{side}"].tolist()).decode().split()
    assert kind == "word"
    return {word: token for token, word in enumerate(words, start=2)}


def evaluate(path, pairs, smoothing=0.0, penalty=0.0):
    """For a model file and pairs of lines, everything that is compared, by name."""
    network = load(path)
    if isinstance(network, Transducer):
        return network.evaluate(path, pairs, smoothing)
    source_tokens, target_tokens = vocabulary(path, "source"), vocabulary(path, "target")
    results, losses, log_probabilities, penalties = {}, [], [], []
    for i, (source_line, target_line) in enumerate(pairs):
        source = [source_tokens.get(word, UNKNOWN) for word in source_line.split()]
        if isinstance(network, Xu):
            source = load_file(path.with_name("grids.safetensors"))[source_line].double()
        target = [target_tokens.get(word, UNKNOWN) for word in target_line.split()] + [END]
        logits, attention = zip(*network.decode(source, target), strict=True)
        logits, answers = torch.stack(logits), torch.tensor(target)
        if network.on("copy"):
            written = [target_tokens.get(word) for word in source_line.split()]
            log_p = with_copies(logits, written, len(target_tokens) + 2)
            log_probabilities.append(log_p[range(len(target)), answers].sum())
            losses.append(
                -(1 - smoothing) * log_probabilities[-1] - smoothing * log_p.mean(1).sum()
            )
        else:
            losses.append(
                cross_entropy(logits, answers, reduction="sum", label_smoothing=smoothing)
            )
            log_probabilities.append(-cross_entropy(logits, answers, reduction="sum"))
        if attention[0] is not None:
            shortfall = 1 - torch.stack(attention).sum(0)
            penalties.append(penalty * shortfall.square().sum())
            results[f"attention.{i}"] = torch.stack(attention)

    results["log_probabilities"] = torch.stack(log_probabilities)
    results["loss"] = (torch.stack(losses).sum(0, keepdim=True) + sum(penalties)) / len(pairs)
    # This raises if the file has a weight that the equations do not use.
    gradients = torch.autograd.grad(results["loss"], list(network.weights.values()))
    results |= {f"gradient.{name}": g for name, g in zip(network.weights, gradients, strict=True)}
    return {name: value.detach() for name, value in results.items()}


def with_copies(logits, written, size):
    """Gu et al. (2016), eq. 4, for the vocabulary's tokens. Position s writes written[s]."""
    p = logits[:, : size + len(written)].softmax(1)
    columns = [
        p[:, token] + sum(p[:, size + s] for s, w in enumerate(written) if w == token)
        for token in range(size)
    ]
    return torch.stack(columns, dim=1).log()


def load(path):
    """The network in a model file."""
    with safe_open(path, "pt") as file:
        settings = {
            key.removeprefix("network."): value
            for key, value in file.metadata().items()
            if key.startswith("network.")
        }
    weights = {
        name: value.double().requires_grad_()
        for name, value in load_file(path).items()
        if not name.startswith("tokenizer.")
    }
    kinds = {"luong": Luong, "bahdanau": Bahdanau, "xu": Xu, "transducer": Transducer}
    kinds["transformer"] = Transformer
    return kinds[settings["architecture"]](settings, weights)


class Network:
    """What the papers share. A cell's state is (h, m), and a GRU leaves m alone.

    A subclass's decode() yields the logits and the attention weights for each target token.
    """

    def __init__(self, settings, weights):
        self.settings = settings
        self.weights = weights
        self.w = {name.removesuffix(".weight"): value for name, value in weights.items()}
        self.layers = int(settings["layers"])
        self.encoder_layers = int(settings.get("encoder-layers", self.layers))

    def kind(self, name):
        """Of the cell with this name."""
        side = "encoder-cell" if name.startswith("encoder") else "cell"
        return self.settings.get(side, self.settings["cell"])

    def on(self, flag):
        return {"true": True, "false": False}[self.settings[flag]]

    def bias(self, name):
        return self.w[f"{name}.bias"] if self.on("bias") else 0

    def matrix(self, *blocks):
        """A matrix on a concatenation, from its stored blocks."""
        return torch.cat([self.w[name] for name in blocks], dim=1)

    def norm(self, name, u):
        if not self.on("layer-norm"):
            return u
        return layer_norm(u, u.shape, self.w[f"{name}.gain"], self.w[f"{name}.bias"])

    def cell(self, name, wx, state):
        """One step, where wx is the product of the cell's input with its matrix."""
        h, m = state
        wx = wx + self.bias(f"{name}.input")
        if self.kind(name) == "ssru":
            f, g = self.norm(f"{name}.norm", wx).chunk(2)
            m = f.sigmoid() * m + (1 - f.sigmoid()) * g
            return m.relu(), m
        if self.kind(name) == "lstm":
            i, f, o, g = self.norm(f"{name}.norm", wx + self.w[f"{name}.recurrent"] @ h).chunk(4)
            m = f.sigmoid() * m + i.sigmoid() * g.tanh()
            return o.sigmoid() * m.tanh(), m
        x_z, x_r, x_c = wx.chunk(3)
        u_z, u_r = self.w[f"{name}.recurrent_gates"].chunk(2)
        u = self.w[f"{name}.recurrent_candidate"]
        gates = torch.cat([x_z + u_z @ h, x_r + u_r @ h])
        z, r = self.norm(f"{name}.norm_gates", gates).sigmoid().chunk(2)
        if self.settings["gru-reset"] == "before":
            recurrence = u @ (r * h)
        else:
            recurrence = r * (u @ h + self.bias(f"{name}.recurrent_candidate"))
        return (1 - z) * h + z * self.norm(f"{name}.norm_candidate", x_c + recurrence).tanh(), m

    def advance(self, wx, states):
        """One step of the decoder's stack, where wx is the first layer's input product."""
        new = [self.cell("decoder.0", wx, states[0])]
        for k in range(1, self.layers):
            wx = self.w[f"decoder.{k}.input"] @ new[-1][0]
            new.append(self.cell(f"decoder.{k}", wx, states[k]))
        return new

    def sweep(self, name, inputs):
        """The state after each input, from a zero state."""
        w = self.w[f"{name}.input"]
        zero = w.new_zeros(len(w) // {"lstm": 4, "gru": 3, "ssru": 2}[self.kind(name)])
        states = [(zero, zero)]
        for x in inputs:
            states.append(self.cell(name, w @ x, states[-1]))
        return states[1:]

    def encode(self, words, marks=(), condition=()):
        """The top layer's states in the source's order, and every layer's last in each direction.

        Reversal turns the words round, and leaves the marks after them.
        """
        if self.kind("encoder") == "self-attention":
            states = Stacks(self).encode([*words, *marks])
            return states, [[(states[0], torch.zeros_like(states[0]))]] * self.layers
        order = -1 if self.on("reverse-source") else 1
        inputs = [
            torch.cat([self.w["encoder.embedding"][token], *condition])
            for token in [*words[::order], *marks]
        ]
        finals = []
        for k in range(self.encoder_layers):
            sweeps = [self.sweep(f"encoder.{k}.forward", inputs)]
            finals.append([sweeps[0][-1]])
            if self.on("bidirectional"):
                sweeps.append(self.sweep(f"encoder.{k}.backward", inputs[::-1])[::-1])
                finals[k].append(sweeps[1][0])
            inputs = [torch.cat([h for h, _ in position]) for position in zip(*sweeps, strict=True)]
        return torch.stack(inputs[: len(words)][::order] + inputs[len(words) :]), finals

    def score(self, h, hs, slot):
        """The score of one source state, or None if the location score has no slot for it."""
        w = self.w
        match self.settings["score"], self.settings["concat-form"]:
            case "dot", _:
                return h @ hs
            case "general", _:
                return h @ (w["attention.key"] @ hs)
            case "concat", "full":
                w_a = self.matrix("attention.query", "attention.key")
                return w["attention.vector"] @ (w_a @ torch.cat([h, hs])).tanh()
            case "concat", "identity":
                return w["attention.vector"] @ (w["attention.query"] @ h + hs).tanh()
            case "location", _:
                slots = w["attention.query"] @ h
                return slots[slot] if slot < len(slots) else None

    def attend(self, h, source, t):
        """The weights a_t on all source positions."""
        kind, d, size = self.settings["attention"], int(self.settings["window"]), len(source)
        if kind == "global":
            first, last = 0, size - 1
        elif kind == "local-m":
            k = min(t, size - 1)
            first, last = k - d, k + d
        else:
            w_p, v_p = self.w["attention.position_hidden"], self.w["attention.position"][0]
            p = size * (v_p @ (w_p @ h).tanh()).sigmoid()
            k = min(math.floor(p.item()), size - 1)
            first, last = k - d, k + d

        barred = torch.tensor(-math.inf, dtype=torch.float64)
        scores = [
            self.score(h, source[s], s - first) if first <= s <= last else None for s in range(size)
        ]
        a = torch.stack([barred if e is None else e for e in scores]).softmax(0)
        if kind == "local-p":
            a = a * torch.exp(-((torch.arange(size) - p) ** 2) / (2 * (d / 2) ** 2))
            if self.on("renormalize"):
                a = a / a.sum()
        return a

    def logits(self, x, source):
        """One for each token, and then with copying one for each source position."""
        w = self.w["decoder.embedding" if self.on("tie-embeddings") else "output"]
        logits = w @ x + self.bias("output")
        if not self.on("copy"):
            return logits
        return torch.cat([logits, (source @ self.w["output.copy"].T).tanh() @ x])


class Luong(Network):
    def decode(self, source, target):
        w = self.w
        hs, finals = self.encode(source)
        states = [tuple(torch.cat(part) for part in zip(*layer, strict=True)) for layer in finals]
        attentional = hs.new_zeros(len(w.get("decoder.combine", [])))
        for t, previous in enumerate([END, *target[:-1]]):
            x = w["decoder.embedding"][previous]
            if self.on("input-feeding"):
                wx = self.matrix("decoder.0.input", "decoder.feeding") @ torch.cat([x, attentional])
            else:
                wx = w["decoder.0.input"] @ x
            states = self.advance(wx, states)
            h = states[-1][0]
            if self.settings["attention"] == "none":
                yield self.logits(h, hs), None
                continue
            a = self.attend(h, hs, t)
            u = w["decoder.combine"] @ torch.cat([a @ hs, h])
            if self.settings.get("output-norm") == "true":
                gain, bias = (w[f"decoder.combine_norm.{part}"] for part in ("gain", "bias"))
                attentional = layer_norm(u, u.shape, gain, bias)
            else:
                attentional = u.tanh()
            yield self.logits(attentional, hs), a


class Bahdanau(Network):
    def decode(self, source, target):
        w = self.w
        order = self.settings["step-order"]
        annotations, finals = self.encode(source, [END])
        # The last direction's final state: g_1 for RNNsearch, and f_T for RNNencdec.
        starts = [
            (w[f"decoder.{k}.start"] @ layer[-1][0] + self.bias(f"decoder.{k}.start")).tanh()
            for k, layer in enumerate(finals)
        ]
        states = [(s, torch.zeros_like(s)) for s in starts]
        a, c = None, torch.cat([h for h, _ in finals[-1]])
        previous = torch.zeros_like(w["decoder.embedding"][END])
        deep_output = self.matrix(
            "deep_output.state", "deep_output.embedding", "deep_output.context"
        )
        for i, token in enumerate(target):
            if order == "conditional":
                states = self.advance(w["decoder.0.input"] @ previous, states)
            old = states[-1][0]
            if self.settings["attention"] != "none":
                a = self.attend(old, annotations, i)
                c = a @ annotations
            current = w["decoder.embedding"][token]
            if order == "conditional":
                states[-1] = self.cell("decoder.second", w["decoder.second.input"] @ c, states[-1])
            else:
                x = torch.cat([current if order == "released" else previous, c])
                states = self.advance(self.matrix("decoder.0.input", "decoder.context") @ x, states)
            q = states[-1][0] if order in ("body", "conditional") else old
            u = deep_output @ torch.cat([q, previous, c]) + self.bias("deep_output.state")
            yield self.logits(torch.maximum(u[0::2], u[1::2]), annotations), a
            previous = current


class Xu(Network):
    def decode(self, a, target):
        """a is the picture's annotations, [L, D]."""
        w = self.w

        def affine(name, x):
            return x @ w[name].T + self.bias(name)

        states = [
            tuple(affine(f"decoder.{k}.{f}", a.mean(0)).tanh() for f in ("start", "start_memory"))
            for k in range(self.layers)
        ]
        previous = torch.zeros_like(w["decoder.embedding"][END])
        for token in target:
            h = states[-1][0]
            alpha, z = None, a.mean(0)
            if self.settings["attention"] != "none":
                hidden = (affine("attention.key", a) + w["attention.query"] @ h).tanh()
                alpha = (hidden @ w["attention.vector"]).softmax(0)
                z = alpha @ a
            if self.on("gate"):
                z = affine("attention.gate", h).sigmoid() * z
            x = torch.cat([previous, z])
            states = self.advance(self.matrix("decoder.0.input", "decoder.context") @ x, states)
            o = previous + affine("deep_output.state", states[-1][0]) + w["deep_output.context"] @ z
            yield self.logits(o.tanh() if self.on("output-tanh") else o, None), alpha
            previous = w["decoder.embedding"][token]


class Transformer(Network):
    def decode(self, source, target):
        memory, _ = self.encode(source, [END])
        outputs, attention = Stacks(self).decode(memory, [END, *target[:-1]])
        for x, a in zip(outputs, attention, strict=True):
            yield self.logits(x, memory), a


class Transducer(Network):
    """It lists every sequence of actions, where the C++ sums them by the forward algorithm."""

    def evaluate(self, path, pairs, smoothing):
        source_tokens, target_tokens = vocabulary(path, "source"), vocabulary(path, "target")
        results, log_probabilities, smoothed = {}, [], 0
        for n, (line, target_line) in enumerate(pairs):
            text, _, tags = line.partition("|")
            tags = [vocabulary(path, "tags")[tag] for tag in tags.split()]
            source = [source_tokens[word] for word in text.split()]
            copies = [target_tokens.get(word, word) for word in text.split()]
            target = [target_tokens[word] for word in target_line.split()] + [END]
            cells = self.cells(source, tags, copies if self.on("copy") else None, target)

            ways, rows = [((), 0, 0)], []  # the cells visited, the pointer, and the log-probability
            for t, token in enumerate(target):
                ways = [new for way in ways for new in self.write(cells, t, token, copies, *way)]
                shares = torch.stack([log_p for *_, log_p in ways]).softmax(0).detach()
                rows.append(torch.zeros(len(source) + len(tags) + 1, dtype=torch.float64))
                for (visited, *_), share in zip(ways, shares, strict=True):
                    place = visited[-1][1]
                    rows[-1][place if place < len(source) else -1] += share
            results[f"attention.{n}"] = torch.stack(rows)
            log_probabilities.append(torch.stack([log_p for *_, log_p in ways]).logsumexp(0))
            spread = {key: log_p[log_p.isfinite()].mean() for key, log_p in cells.items()}
            for (visited, *_), share in zip(ways, shares, strict=True):
                smoothed = smoothed - share * sum(spread[key] for key in visited)

        results["log_probabilities"] = torch.stack(log_probabilities)
        results["loss"] = -results["log_probabilities"].mean(0, keepdim=True)
        objective = (1 - smoothing) * results["loss"] + smoothing * smoothed / len(pairs)
        gradients = torch.autograd.grad(objective, list(self.weights.values()))
        results |= {f"gradient.{name}": g for name, g in zip(self.weights, gradients, strict=True)}
        return {name: value.detach() for name, value in results.items()}

    def write(self, cells, t, token, copies, visited, i, log_p):
        """Every way to go on from cell (t, i): any deletions, and then one action that writes."""
        visited, actions = (*visited, (t, i)), cells[t, i]
        size = len(actions) // 2
        if token != END or i == len(copies):
            yield visited, i, log_p + actions[token]
        if i == len(copies):
            return
        if token != END:
            yield visited, i + 1, log_p + actions[size + token]
        if token == copies[i] and self.on("copy"):
            yield visited, i + 1, log_p + actions[size]
        yield from self.write(cells, t, token, copies, visited, i + 1, log_p + actions[0])

    def cells(self, source, tags, copies, target):
        """The actions' log-probabilities after t tokens, with the pointer at i."""
        w = self.w
        condition = [sum(w["tags"][tag] for tag in tags)] if tags else []
        h, _ = self.encode(source, [END], condition)
        zero = h.new_zeros(int(self.settings["hidden-size"]))
        states, cells = [(zero, zero)] * self.layers, {}
        for t, previous in enumerate([END, *target[:-1]]):
            x = torch.cat([w["decoder.embedding"][previous], *condition])
            states = self.advance(w["decoder.0.input"] @ x, states)
            for i in range(len(h)):
                u = w["joint.state"] @ states[-1][0] + self.bias("joint.state")
                u = u + w["joint.source"] @ h[i]
                if copies:
                    lengths = range(min(3, t, i) + 1)
                    match = max(k for k in lengths if target[t - k : t] == copies[i - k : i])
                    u = u + w["joint.match"][match]
                logits = w["actions"] @ u.tanh() + self.bias("actions")
                size, column = len(logits) // 2, torch.arange(len(logits))
                closed = column >= size if i == len(source) else (column == size) & (not copies)
                cells[t, i] = logits.masked_fill(closed, -math.inf).log_softmax(0)
        return cells
