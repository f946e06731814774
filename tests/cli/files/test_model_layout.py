"""A reader that follows docs/formats.md alone foretells each tensor of the files that we write."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from program import run, train, write

WIDTHS = {"F32": 4, "I32": 4, "I8": 1, "U8": 1}
NAMES = {"word": "word", "char": "character", "decomposed": "decomposed character"}


def read(path):
    data = Path(path).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    assert start % 64 == 0 and data[8:37] == b'{"__metadata__":{"checksum":"'
    assert data[37:45] == b"%08x" % zlib.crc32(data[:37] + data[45:])
    tensors = json.loads(data[8:start])
    metadata, end = tensors.pop("__metadata__"), 0
    for name in sorted(tensors, key=lambda name: (-WIDTHS[tensors[name]["dtype"]], name)):
        tensor = tensors[name]
        size = WIDTHS[tensor["dtype"]] * int(np.prod(tensor["shape"]))
        assert tensor["data_offsets"] == [end, end + size]
        tensor["bytes"] = data[start + end : start + end + size]
        end += size
    assert start + end == len(data)
    kinds = {metadata["network.architecture"], metadata["training.optimizer"]}
    is_newer = bool(kinds & {"transducer", "soap"}) or any(
        key in metadata
        for key in (
            "network.members",
            "network.output-norm",
            "network.heads",
            "text.sort-tags",
            "training.weight-decay",
        )
    )
    assert (metadata["format"], metadata["format_version"]) == ("regard", "2" if is_newer else "1")
    return metadata, tensors


def count_tokens(tensor, kind):
    lines = tensor["bytes"].decode().split("\n")
    assert (lines[0], lines[-1]) == (NAMES[kind], "")
    return 2 + len(lines[1:-1])


class Layout:
    """The shapes of the weights, by name."""

    def __init__(self, metadata, tensors):
        self.flags = {key[8:]: value for key, value in metadata.items() if key[:8] == "network."}
        self.shapes = {}
        sources = count_tokens(tensors["tokenizer.source"], metadata["text.source-tokens"])
        tags = count_tokens(tensors["tokenizer.tags"], "word") if "tokenizer.tags" in tensors else 0
        targets = count_tokens(tensors["tokenizer.target"], metadata["text.target-tokens"])

        kind, tied = self.flags["architecture"], self.has("tie-embeddings")
        self.attends = self.flags["attention"] != "none"
        e, n = self.size("embedding-size"), self.size("hidden-size")
        d = n // 2 if kind in ("luong", "transducer") and self.has("bidirectional") else n
        s = self.size("feature-size") if kind == "xu" else 2 * d if self.has("bidirectional") else d
        if kind == "transducer":
            self.transducer(sources, tags, targets, e, n, d, s)
            return
        sources += tags
        if kind == "transformer":
            self.transformer(sources, targets, n)
            return
        o = {
            "luong": e if tied and self.attends else n,
            "bahdanau": self.size("maxout-size") or (e if tied else max(n // 2, 1)),
            "xu": e,
        }[kind]
        if kind != "xu":
            self.encoder(sources, e, d, s)
        self.matrix("decoder.embedding", targets, e)
        self.matrix("output", targets, o, bias=True)
        if tied:
            del self.shapes["output.weight"]
        if self.has("copy"):
            self.matrix("output.copy", o, s)
        self.decoder(kind, e, n, s, o)
        if self.attends:
            self.attention(kind, n, s)
        if kind == "xu" and self.has("gate"):
            self.matrix("attention.gate", 1, n, bias=True)

    def has(self, flag):
        return self.flags[flag] == "true"

    def size(self, flag):
        return int(self.flags.get(flag, 0))

    def matrix(self, name, outputs, inputs, bias=False):
        self.shapes[f"{name}.weight"] = [outputs, inputs]
        if bias and self.has("bias"):
            self.shapes[f"{name}.bias"] = [outputs]

    def cell(self, name, c, inputs):
        if self.flags["cell"] == "lstm":
            self.matrix(f"{name}.input", 4 * c, inputs, bias=True)
            self.matrix(f"{name}.recurrent", 4 * c, c)
            norms = {"norm": 4 * c}
        else:
            self.matrix(f"{name}.input", 3 * c, inputs, bias=True)
            self.matrix(f"{name}.recurrent_gates", 2 * c, c)
            self.matrix(f"{name}.recurrent_candidate", c, c, self.flags["gru-reset"] == "after")
            norms = {"norm_gates": 2 * c, "norm_candidate": c}
        for norm, size in norms.items() if self.has("layer-norm") else []:
            self.shapes |= {f"{name}.{norm}.{part}": [size] for part in ("gain", "bias")}

    def transducer(self, sources, tags, targets, e, n, d, s):
        o, f = self.size("attention-size") or n, e if tags else 0
        self.encoder(sources, e, d, s, f)
        self.matrix("decoder.embedding", targets, e)
        for k in range(self.size("layers")):
            self.cell(f"decoder.{k}", n, n if k else e + f)
        self.matrix("joint.source", o, s)
        self.matrix("joint.state", o, n, bias=True)
        self.matrix("actions", 2 * targets, o, bias=True)
        if tags:
            self.matrix("tags", tags, e)
        if self.has("copy"):
            self.matrix("joint.match", 4, o)

    def transformer(self, sources, targets, n):
        own = sources - targets if self.has("share-embeddings") else sources
        if own > 0:
            self.matrix("encoder.embedding", own, n)
        self.matrix("decoder.embedding", targets, n)
        self.matrix("output", targets, n, bias=True)
        if self.has("tie-embeddings"):
            del self.shapes["output.weight"]
        if self.has("copy"):
            self.matrix("output.copy", n, n)
        norms, f = ["encoder", "decoder"] * self.has("pre-norm"), self.size("feed-forward-size")
        for k in range(self.size("layers")):
            for layer in (f"encoder.{k}", f"decoder.{k}"):
                self.matrix(f"{layer}.self.query_key_value", 3 * n, n)
                self.matrix(f"{layer}.self.output", n, n)
                self.matrix(f"{layer}.feed_forward.inner", f, n, bias=True)
                self.matrix(f"{layer}.feed_forward.output", n, f, bias=True)
                norms += [f"{layer}.self", f"{layer}.feed_forward"]
            for name, rows in {"query": n, "key_value": 2 * n, "output": n}.items():
                self.matrix(f"decoder.{k}.source.{name}", rows, n)
            norms.append(f"decoder.{k}.source")
        self.shapes |= {f"{name}.norm.{part}": [n] for name in norms for part in ("gain", "bias")}

    def of_all_members(self):
        others = [f"member{m}." for m in range(2, self.size("members") + 1)]
        return {own + name: shape for own in ["", *others] for name, shape in self.shapes.items()}

    def encoder(self, sources, e, d, s, f=0):
        self.matrix("encoder.embedding", sources, e)
        for k in range(self.size("layers")):
            for direction in ["forward", "backward"][: 1 + self.has("bidirectional")]:
                self.cell(f"encoder.{k}.{direction}", d, s if k else e + f)

    def decoder(self, kind, e, n, s, o):
        g = (4 if self.flags["cell"] == "lstm" else 3) * n
        for k in range(self.size("layers")):
            self.cell(f"decoder.{k}", n, n if k else e)
            if kind != "luong":
                self.matrix(f"decoder.{k}.start", n, s if kind == "xu" else n, bias=True)
            if kind == "xu":
                self.matrix(f"decoder.{k}.start_memory", n, s, bias=True)
        if self.has("input-feeding"):
            self.matrix("decoder.feeding", g, o)
        if kind == "luong":
            if self.attends:
                self.matrix("decoder.combine", o, 2 * n)
            if self.flags.get("output-norm") == "true":
                self.shapes |= {f"decoder.combine_norm.{part}": [o] for part in ("gain", "bias")}
            return
        if kind == "bahdanau" and self.flags["step-order"] == "conditional":
            self.cell("decoder.second", n, s)
        else:
            self.matrix("decoder.context", g, s)
        deep = o if kind == "xu" else 2 * o
        self.matrix("deep_output.state", deep, n, bias=True)
        self.matrix("deep_output.context", deep, s)
        if kind == "bahdanau":
            self.matrix("deep_output.embedding", deep, e)

    def attention(self, kind, n, s):
        score, identity = self.flags["score"], self.flags["concat-form"] == "identity"
        a = s if identity else self.size("attention-size") or n
        if score == "general":
            self.matrix("attention.key", n, s)
        if score == "concat":
            self.matrix("attention.query", a, n)
            self.shapes["attention.vector"] = [a]
            if not identity:
                self.matrix("attention.key", a, s, bias=kind == "xu")
        if score == "location":
            is_global = self.flags["attention"] == "global"
            slots = self.size("location-slots") if is_global else 2 * self.size("window") + 1
            self.matrix("attention.query", slots, n)
        if self.flags["attention"] == "local-p":
            self.matrix("attention.position_hidden", n, n)
            self.matrix("attention.position", 1, n)


def weights_in(tensors):
    return {name: tensor["shape"] for name, tensor in tensors.items() if tensor["dtype"] != "U8"}


def trained_with(flags):
    words = dict(word.split("=") for word in flags.split())
    rows = [("ab c", "é d e", "X;Y"), ("c", "d", "Z")]
    if "image-features" in words:
        np.save("a.npy", np.ones((4, 5), "float32"))
        rows = [("a.jpg", "a dog"), ("a.jpg", "a cat")]
    given = {"hidden_size": 12, "embedding_size": 10, "header": "no", "max_steps": 1}
    switches = {"true": True, "false": False}
    given |= {name.replace("-", "_"): switches.get(word, word) for name, word in words.items()}
    train(write("pairs.tsv", rows), **given)
    return read("m.regard")


@pytest.mark.parametrize(
    "flags",
    [
        "layers=2 layer-norm=true features-column=3 tie-embeddings=false",
        "cell=gru gru-reset=after layer-norm=true tie-embeddings=true copy=true tokens=char",
        "attention=none bidirectional=false bias=false layer-norm=true tie-embeddings=false",
        "attention=local-p score=concat attention-size=7 tokens=decomposed",
        "attention=local-m score=location window=3",
        "score=location location-slots=9",
        "score=dot input-feeding=false output-norm=true",
        "architecture=bahdanau layers=2 copy=true tie-embeddings=false",
        "architecture=bahdanau cell=lstm step-order=conditional concat-form=identity layers=2",
        "architecture=bahdanau attention=none maxout-size=7 tie-embeddings=false",
        "architecture=bahdanau score=general bidirectional=false tie-embeddings=true",
        "architecture=bahdanau members=3",
        "architecture=transducer",
        "architecture=transducer copy=true features-column=3 layers=2 attention-size=7 members=2",
        "architecture=transformer pre-norm=false tie-embeddings=false bias=false",
        "architecture=transformer share-embeddings=true copy=true features-column=3 members=2",
        "image-features=. layers=2 attention-size=7",
        "image-features=. attention=hard gate=false bias=false tie-embeddings=true",
        "image-features=. attention=uniform",
    ],
)
def test_a_model_has_the_weights_that_its_metadata_calls_for(flags):
    metadata, tensors = trained_with(flags)
    assert weights_in(tensors) == Layout(metadata, tensors).of_all_members()


@pytest.mark.parametrize(("optimizer", "means"), [("adam", 2), ("adadelta", 2), ("sgd", 0)])
def test_a_checkpoint_adds_the_optimizers_means_and_the_runs_state(optimizer, means):
    shapes = Layout(*trained_with(f"optimizer={optimizer}")).shapes
    metadata, tensors = read("m.regard.checkpoint")
    assert weights_in(tensors) == shapes | {
        f"optimizer.{mean}.{name}": [1, *shape][-2:]
        for mean in range(means)
        for name, shape in shapes.items()
    }
    page = (Path(__file__).parents[3] / "docs/formats.md").read_text()
    assert [key for key in metadata if key[:4] == "run." and f"`{key}`" not in page] == []


def test_soap_adds_its_bases_which_are_orthonormal():
    trained_with("optimizer=soap hidden-size=40 max-steps=9")
    metadata, tensors = read("m.regard.checkpoint")
    assert metadata["format_version"] == "2"
    for side, size in [("rows.0", 80), ("rows.80", 80), ("columns.0", 40)]:
        basis = tensors[f"optimizer.{side}.decoder.0.recurrent.weight"]
        vectors = np.frombuffer(basis["bytes"], "<f4").reshape(2, size, size)[0]
        assert not np.allclose(vectors, np.eye(size))
        assert np.allclose(vectors @ vectors.T, np.eye(size), atol=1e-5)


def test_a_quantized_weight_is_its_byte_times_its_rows_scale():
    whole = trained_with("layer-norm=true")[1]
    run("quantize", model="m.regard", output="q.regard")
    rounded = read("q.regard")[1]
    for name, shape in weights_in(whole).items():
        if len(shape) == 1 or min(shape) < 8:
            assert rounded[name]["bytes"] == whole[name]["bytes"]
            continue
        scales = np.frombuffer(rounded[f"{name}.scale"]["bytes"], "<f4")[:, None]
        restored = np.frombuffer(rounded[name]["bytes"], "i1").reshape(shape) * scales
        original = np.frombuffer(whole[name]["bytes"], "<f4").reshape(shape)
        assert (abs(restored - original) <= 0.501 * scales).all()
