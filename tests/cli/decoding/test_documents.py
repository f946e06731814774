"""Running text, and sequences far longer than a sentence."""

import json
import random
import resource

from program import decoding, info, refusal, run, running, search, train, translate, write
from tasks import THOROUGH, TRAIN


def as_sentence(words):
    return words.capitalize() + "."


def test_a_document_keeps_its_shape():
    train(write("t.tsv", [tuple(map(as_sentence, pair)) for pair in TRAIN]), **THOROUGH)
    document = ["One two. Three four", "five. Two.", "", "", "  - Four one.", "Five."]
    assert translate("m.regard", document, document=True) == [
        "Eins zwei. Drei vier fünf. Zwei.",
        "",
        "",
        "  - Vier eins.",
        "Fünf.",
    ]
    with running("translate", **decoding("m.regard", document=True)) as process:
        process.stdin.write(b"Two. One.\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"Zwei. Eins.\n"
    windows = run("translate", stdin="Two.\r\n\r\nOne.\r\n", **decoding("m.regard", document=True))
    assert windows.stdout == "Zwei.\r\n\r\nEins.\r\n"
    assert "running text" in refusal("translate", model="m.regard", document=True, n_best=2)
    each = map(json.loads, translate("m.regard", ["Two. One."], document=True, format="jsonl"))
    assert [(one["source"], one["hypotheses"][0]["text"]) for one in each] == [
        ("Two.", "Zwei."),
        ("One.", "Eins."),
    ]


def in_context(count, shortest, longest, seed):
    """A letter becomes a capital after a vowel, and a dash before itself."""
    draw = random.Random(seed)

    def pair():
        text = "".join(draw.choices("aeiklmst", k=draw.randint(shortest, longest)))
        triples = zip("." + text, text, text[1:] + ".", strict=False)
        return text, "".join(
            "-" if b == c else b.upper() if a in "aei" else b for a, b, c in triples
        )

    return [pair() for _ in range(count)]


def test_local_attention_carries_a_short_lesson_to_a_thousand_characters():
    flags = {"tokens": "char", "attention": "local-m", "score": "location", "window": 2}
    train(write("t.tsv", in_context(3000, 5, 50, 1)), **THOROUGH | flags)
    assert info()["settings"]["max-input-length"] == 10_000
    pairs = in_context(5, 1000, 1000, 2)
    outputs = translate("m.regard", [source for source, _ in pairs])
    right = sum(
        a == b
        for output, (_, target) in zip(outputs, pairs, strict=True)
        for a, b in zip(output, target, strict=False)
    )
    assert right >= 0.99 * sum(max(len(output), 1000) for output in outputs)


def test_no_command_builds_a_source_by_target_matrix_for_local_attention():
    # As floats, that of 20,000 tokens would take 1.6 GB.
    def small_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (700 << 20, 700 << 20))

    pairs = write("long.tsv", in_context(1, 20_000, 20_000, 1))
    common = {"model": "m.regard", "threads": 1, "before": small_memory}
    network = {"tokens": "char", "attention": "local-p", "window": 3, "hidden_size": 16}
    run("train", train=pairs, max_length=20_000, max_steps=1, **network, **common)
    assert len(run("align", input=pairs, target_units="char", **common).stdout.split()) == 20_000
    length = {"min_length_ratio": 1, "max_length_ratio": 1, "beam_size": 2}
    shown = {"alignments": True, "attention_weights": True, "attention_svg": "long.svg"}
    answer = run("translate", input=pairs, source_column=1, **length, **shown, **common).stdout
    (best,) = json.loads(answer)["hypotheses"]
    assert len(best["attention"]) >= 20_000 and max(map(len, best["attention"])) == 7
    run("report", input=pairs, output="long.html", **length, **common)


def test_a_predicted_window_tells_its_position(trained):
    model = trained(attention="local-p", window=1)
    ((best,),) = search(model, ["one two three four five"], attention_weights=True)
    rows = zip(best["attention_start"], best["attention_position"], strict=True)
    assert [start for start, _ in rows] == [max(0, int(p) - 1) for p in best["attention_position"]]
