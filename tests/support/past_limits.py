"""An input past each limit in docs/limits.md. Tests check the refusals; a benchmark times them.

Each case writes its files into the current folder, and returns the command that must be refused.
"""

import bz2
import gzip
import json
import lzma
import resource
import struct
import subprocess
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MIB = 1 << 20
TINY = "--hidden-size 4 --embedding-size 4 --max-steps 1 --hold-out 0 --threads 1"
TRAIN = f"train --model new.regard {TINY} --train"


@dataclass(frozen=True)
class Case:
    name: str
    says: str  # a part of the message
    make: Callable[[], str]
    endless: bytes = b""  # standard input repeats this for as long as it is read


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def prepare(program: Path) -> None:
    """Makes pairs.tsv, and from it words.regard, subwords.regard and their checkpoints."""
    Path("pairs.tsv").write_text("ab ba\tAB BA\nba c\tBA C\n")
    for tokens in ("word", "subword"):
        flags = f"train --train pairs.tsv --tokens {tokens} --model {tokens}s.regard {TINY}"
        subprocess.run([program, *flags.split()], check=True, capture_output=True)


def start(program: Path, case: Case, command: str) -> "subprocess.Popen[bytes]":
    """Runs it under the cap until it has stopped reading. Its errors go to the file `messages`."""
    with Path("messages").open("wb") as messages:
        process = subprocess.Popen(
            [program, *command.split(), "--threads", "1"]
            if "--threads" not in command
            else [program, *command.split()],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=messages,
            preexec_fn=cap_memory,
        )
    assert process.stdin is not None
    with process.stdin as pipe:
        try:
            while case.endless:
                pipe.write(case.endless * (65536 // len(case.endless)))
        except BrokenPipeError:
            pass
    return process


def put(name: str, content: str | bytes) -> str:
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def sparse(name: str, opening: str | bytes, size: int) -> str:
    with Path(put(name, opening)).open("r+b") as file:
        file.truncate(size)
    return name


def bomb(
    name: str, opening: bytes, unit: bytes, compress: Callable[[bytes], bytes] = gzip.compress
) -> str:
    """At most some 4 MB that unzip to 4 GB."""
    member = compress(unit * (16 * MIB // len(unit)))
    return put(name, compress(opening) + member * 256)


def workbook(rows: str, stated_size: int | None = None) -> str:
    sheet = f"<body><spreadsheet><table>{rows}</table></spreadsheet></body>"
    with zipfile.ZipFile("a.ods", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", f"<document-content>{sheet}</document-content>")
        if stated_size is not None:
            archive.filelist[0].file_size = stated_size
    return f"{TRAIN} a.ods"


def repeating(text: str, columns: int, rows: int) -> str:
    cell = f'<table-cell number-columns-repeated="{columns}"><p>{text}</p></table-cell>'
    return workbook(f'<table-row number-rows-repeated="{rows}">{cell}</table-row>')


def container(name: str, header: str, data: bytes = b"") -> str:
    """A safetensors file, with a right checksum if its header opens as ours do."""
    text = header.encode()
    text += b" " * (-len(text) % 8)
    file = struct.pack("<Q", len(text)) + text + data
    if header.startswith(OPENING):
        file = file[:37] + b"%08x" % zlib.crc32(file[:37] + file[45:]) + file[45:]
    return put(name, file)


OPENING = '{"__metadata__":{"checksum":"00000000"'
Array = tuple[str, list[int], bytes]


def parts_of(name: str) -> tuple[dict[str, str], dict[str, Array]]:
    file = Path(name).read_bytes()
    start = 8 + struct.unpack_from("<Q", file)[0]
    header = json.loads(file[8:start])
    metadata, data = header.pop("__metadata__"), file[start:]
    return metadata, {
        key: (tensor["dtype"], tensor["shape"], data[slice(*tensor["data_offsets"])])
        for key, tensor in header.items()
    }


def altered(
    original: str,
    settings: dict[str, str] | None = None,
    arrays: dict[str, Array] | None = None,
    name: str = "strange.regard",
) -> str:
    """The file as someone might change it who knows the format."""
    metadata, tensors = parts_of(original)
    header: dict[str, Any] = {"__metadata__": metadata | (settings or {}) | {"checksum": "0" * 8}}
    data = b""
    for key, (kind, shape, values) in sorted(
        (tensors | (arrays or {})).items(), key=lambda item: -int(item[1][0][1:])
    ):
        place = [len(data), len(data := data + values)]
        header[key] = {"dtype": kind, "shape": shape, "data_offsets": place}
    return container(name, json.dumps(header, separators=(",", ":")), data)


def field(number: int, content: bytes) -> bytes:
    """Of a protocol buffer."""
    size, length = len(content), b""
    while size >= 0x80:
        size, length = size >> 7, length + bytes([size & 0x7F | 0x80])
    return bytes([number << 3 | 2]) + length + bytes([size]) + content


def with_tokens(kind: str, more: bytes) -> str:
    tokenizer = parts_of(f"{kind}.regard")[1]["tokenizer.source"][2] + more
    arrays = {"tokenizer.source": ("U8", [len(tokenizer)], tokenizer)}
    return "translate --model " + altered(f"{kind}.regard", arrays=arrays)


def with_pieces(texts: list[str], kind: int) -> str:
    pieces = (field(1, field(1, text.encode()) + bytes([3 << 3, kind])) for text in texts)
    return with_tokens("subwords", b"".join(pieces))


def with_rules(units: list[int]) -> str:
    table = struct.pack(f"<{len(units) + 1}I", 4 * len(units), *units) + b"a\0"
    return with_tokens("subwords", field(3, field(2, table)))


def with_setting(key: str, value: str) -> str:
    return "translate --model " + altered("words.regard", {key: value})


def with_shortlist(common: int, width: int) -> str:
    sources = parts_of("words.regard")[1]["encoder.embedding.weight"][1][0]
    arrays = {
        "shortlist.common": ("I32", [common], bytes(4 * common)),
        "shortlist.partners": ("I32", [sources, width], bytes(4 * sources * width)),
    }
    return "translate --model " + altered("words.regard", arrays=arrays)


def with_header(members: str) -> str:
    return "info --model " + container("strange.regard", OPENING + members)


def resuming(key: str, value: str) -> str:
    altered("words.regard.checkpoint", {key: value}, name="resumed.regard.checkpoint")
    return f"train --train pairs.tsv --model resumed.regard --resume {TINY}"


def tensors(count: int) -> str:
    empty = '{"dtype":"F32","shape":[0],"data_offsets":[0,0]}'
    return ",".join(f'"{number}":{empty}' for number in range(count))


def captions(name: str) -> str:
    return f"{TRAIN} {name} --image-features ."


def features(name: str) -> str:
    return f"{TRAIN} {put('captions.tsv', 'a.jpg' + chr(9) + 'a dog')} --image-features {name}"


def grid(shape: list[int]) -> str:
    size = 2 * shape[0] * shape[1]
    header = {"a.jpg": {"dtype": "F16", "shape": shape, "data_offsets": [0, size]}}
    return features(container("grid.safetensors", json.dumps(header), bytes(size)))


def evaluating(name: str, metric: str) -> str:
    return f"evaluate --input {name} --reference {name} --metrics {metric}"


def table(name: str, content: str) -> str:
    return f"{TRAIN} {put(name, content)}"


def config(content: str) -> str:
    return f"{TRAIN} pairs.tsv --config {put('settings.toml', content)}"


def alternatives() -> str:
    rows = put("many.tsv", "".join(f"a\tb {n}\n" for n in range(1001)))
    return f"evaluate --input {put('one.txt', 1001 * f'b{chr(10)}')} --reference {rows}"


def numbered_links(step: int) -> str:
    links = put("far.links", "".join(f"{1 + step * n} 1 1\n" for n in range(100_000)))
    return f"{TRAIN} pairs.tsv --guided-alignment {links}"


def many_languages() -> str:
    variants = "".join(f'<tuv lang="l{n}"><seg>a</seg></tuv>' for n in range(1001))
    return table("languages.tmx", f"<tmx><body><tu>{variants}</tu></body></tmx>")


def large_zipped_tmx() -> str:
    zipped = gzip.compress(b"<tmx>")
    return f"{TRAIN} {put('large.tmx.gz', zipped[:-4] + struct.pack('<I', 1025 * MIB))}"


def karpathy(name: str, sentences: int) -> str:
    image = {"filename": name, "sentences": sentences * [{"raw": "a"}]}
    return captions(put("karpathy.json", json.dumps({"images": [image]})))


LINE, SWELLS = "longer than 1 MiB", "200 times its size"
CONTROL, USER_DEFINED = 3, 4

TEXT = [
    Case("An endless line", LINE, lambda: f"{TRAIN} -", b"a"),
    Case("An endless line to score against", LINE, lambda: evaluating("/dev/zero", "bleu")),
    Case(
        "An endless line of a document",
        LINE,
        lambda: "translate --model words.regard --document",
        b"a",
    ),
    Case(
        "An endless line of a dictionary",
        LINE,
        lambda: "translate --model words.regard --dictionary /dev/zero",
    ),
    Case("A gzip bomb of pairs", SWELLS, lambda: TRAIN + " " + bomb("a.tsv.gz", b"", b"a\tb\n")),
    Case(
        "A gzip bomb of blank lines", SWELLS, lambda: evaluating(bomb("a.gz", b"", b"\n"), "bleu")
    ),
    Case("A gzip bomb of TMX", SWELLS, lambda: f"{TRAIN} {bomb('a.tmx.gz', b'<tmx>', b'<a>')}"),
    Case("A gzip bomb of JSON", SWELLS, lambda: captions(bomb("a.json.gz", b"[", b" "))),
    Case("A bzip2 bomb", SWELLS, lambda: f"{TRAIN} {bomb('a.bz2', b'', b' ', bz2.compress)}"),
    Case("An xz bomb", SWELLS, lambda: f"{TRAIN} {bomb('a.xz', b'', b' ', lzma.compress)}"),
    Case("A workbook", "256 MiB", lambda: TRAIN + " " + sparse("a.xlsx", "PK\3\4", 257 * MIB)),
    Case("A zip bomb", "200 times", lambda: workbook("<a/>" * 16 * MIB)),
    Case("A zip bomb that hides its size", "200 times", lambda: workbook("<a/>" * 16 * MIB, 9)),
    Case("A sheet's repeated cells", "200 times", lambda: repeating("a", 16_000, 1_000_000)),
    Case("A sheet's columns", "16384 columns", lambda: repeating("a", 4_000_000_000, 1)),
    Case("A sheet's rows", "1048576 rows", lambda: repeating("a", 2, 4_000_000_000)),
    Case("A sheet's row", LINE, lambda: repeating("a" * 1000, 2000, 1)),
    Case("An endless CSV cell", "none closes it", lambda: table("a.csv", 'a,"' + "b\n" * MIB)),
    Case("TSV columns", "16384 columns", lambda: table("a.tsv", "a\t" * 500_000)),
    Case("CSV columns", "16384 columns", lambda: table("a.csv", "a," * 500_000)),
    Case("JSON nesting", "16 deep", lambda: table("a.jsonl", '{"a":' * 100_000)),
    Case(
        "JSON keys",
        "1000 keys",
        lambda: table("a.jsonl", json.dumps(dict.fromkeys(range(50_000), ""))),
    ),
    Case(
        "A repeated JSON key",
        "1000 keys",
        lambda: table("a.jsonl", "{" + '"a":"",' * 100_000 + '"b":1}'),
    ),
    Case("A JSON key", "1000 bytes", lambda: table("a.jsonl", json.dumps({"a" * 1001: "b"}))),
    Case("A TMX file", "1024 MiB", lambda: f"{TRAIN} {sparse('a.tmx', '<tmx>', 1025 * MIB)}"),
    Case("A zipped TMX file", "1024 MiB", large_zipped_tmx),
    Case("Endless TMX", "128 MiB", lambda: f"{TRAIN} - --table-format tmx", b"<a>"),
    Case("TMX languages", "1000 languages", many_languages),
    Case("Deep XML", "XML is broken", lambda: table("a.tmx", "<tmx>" + "<a>" * 1_000_000)),
    Case("Sentences in a row with no links", "out of order", lambda: numbered_links(2000)),
    Case("Sentences in all with no links", "without gaps", lambda: numbered_links(1000)),
    Case("A word", "1000 bytes", lambda: table("a.tsv", "a\t" + "b" * 1001) + " --tokens word"),
    Case(
        "A SentencePiece model",
        "not a SentencePiece model",
        lambda: f"{TRAIN} pairs.tsv --source-tokenizer /dev/zero",
    ),
    Case("Symbols for TER", "10000", lambda: evaluating(put("a", "a " * 10_001), "ter")),
    Case("Symbols to edit", "10000", lambda: evaluating(put("a", "a" * 10_001), "edit-distance")),
    Case("Words for ROUGE-L", "10000", lambda: evaluating(put("a", "a " * 10_001), "rouge-l")),
    Case("Targets for one source", "1000 targets", alternatives),
]

PICTURES = [
    Case("Captions in JSON", "512 MiB", lambda: captions(sparse("a.json", "[", 513 * MIB))),
    Case("Their nesting", "16 deep", lambda: captions(put("a.json", "[" * MIB))),
    Case("One entry of them", "20000 parts", lambda: karpathy("a.jpg", 10_000)),
    Case("A picture's name in JSON", "4096 bytes", lambda: karpathy("a" * 4097, 1)),
    Case(
        "A picture's name in a table",
        "4096 bytes",
        lambda: captions(put("a.tsv", "a" * 4097 + ".jpg\ta dog")),
    ),
    Case("Places in a grid", "4096 positions", lambda: grid([4097, 1])),
    Case("Features at a place", "of 16384", lambda: grid([2, 16385])),
    Case(
        "Grids in one file",
        "200000 tensors",
        lambda: features(container("a.safetensors", "{" + tensors(200_002) + "}")),
    ),
    Case(
        "Their header",
        "impossible length",
        lambda: features(sparse("a.safetensors", struct.pack("<Q", 101 * MIB) + b"{", 102 * MIB)),
    ),
]

SETTINGS = [
    Case("A settings file", "over 1 MiB", lambda: config("# a\n" * MIB)),
    Case("Dots in it", "4096 dots", lambda: config("a." * 100_000 + "a = 1")),
    Case("Brackets in it", "nested", lambda: config("a = " + "[" * 100_000)),
    Case("A flag", "from 1 to 16", lambda: f"{TRAIN} pairs.tsv --layers 99999999999"),
    Case("A beam", "from 1 to 1000", lambda: "translate --model words.regard --beam-size 1001"),
    Case(
        "A network",
        "lower --hidden-size",
        lambda: "train --train pairs.tsv --model new.regard --hidden-size 16384 --layers 16",
    ),
]

MODELS = [
    Case(
        "A model's header",
        "impossible length",
        lambda: with_header(',"a":"' + "a" * 4 * MIB + '"}}'),
    ),
    Case("Its nesting", "wrongly nested", lambda: with_header('},"a":' + '{"a":' * 500_000)),
    Case("Its tensors", "too many tensors", lambda: with_header("}," + tensors(4097) + "}")),
    Case("Its parts", "too many parts", lambda: with_header('},"a":{"shape":[' + "1," * MIB)),
    Case(
        "A tensor beyond the file",
        "cut short",
        lambda: with_header(
            f'}},"a":{{"dtype":"U8","shape":[{2**50}],"data_offsets":[0,{2**50}]}}}}'
        ),
    ),
    Case(
        "Sizes with no weights",
        "does not hold",
        lambda: with_setting("network.hidden-size", "16384"),
    ),
    Case("A stored size", "from 1 to 16", lambda: with_setting("network.layers", "2000000000")),
    Case(
        "A stored beam", "strange.regard is not", lambda: with_setting("search.beam-size", "1001")
    ),
    Case("Common tokens in a shortlist", "4096 common", lambda: with_shortlist(4097, 1)),
    Case("Partners in a shortlist", "256 for each", lambda: with_shortlist(1, 257)),
    Case("A stored word", "tokeniser", lambda: with_tokens("words", b"a" * 1001 + b"\n")),
    Case("A stored piece", "tokeniser", lambda: with_pieces(["a" * 1001], USER_DEFINED)),
    Case(
        "Control pieces", "tokeniser", lambda: with_pieces([f"<{n}>" for n in range(1001)], CONTROL)
    ),
    Case(
        "Symbols that begin each other",
        "tokeniser",
        lambda: with_pieces(["z" * n for n in range(1, 66)], USER_DEFINED),
    ),
    Case("Rules that point outside", "tokeniser", lambda: with_rules([0x7FFFFE00] * 256)),
    Case(
        "Rules that never end", "tokeniser", lambda: with_rules([n << 10 | n for n in range(256)])
    ),
    Case("A checkpoint's step", "0 to 2000000000", lambda: resuming("run.step", "2147483647")),
    Case("A checkpoint's time", "--seconds", lambda: resuming("run.seconds", "-1e308")),
]

CASES = TEXT + PICTURES + SETTINGS + MODELS
