"""Files of captions, users' own features, hard attention, and scoring captions."""

import json
import random
from pathlib import Path

import numpy
import pytest
from pictures import write_safetensors
from program import info, lines, read_log, refusal, run, tensors, write

ANIMALS = ["dog", "cat", "bird", "fish"]
SMALL = {"hidden_size": 32, "embedding_size": 16, "attention_size": 16, "threads": 1}


def scenes(count, seed):
    """For each name: a grid of six animals, the place of the marked one, and the caption."""
    draw, made = random.Random(seed), {}
    for number in range(count):
        grid = numpy.random.default_rng(draw.getrandbits(32)).normal(0, 0.2, (6, 5))
        animals, place = draw.choices(range(4), k=6), draw.randrange(6)
        grid[range(6), animals] += 3
        grid[place, 4] += 3
        animal = animals[place]
        made[f"{seed}-{number}.jpg"] = (
            grid.astype("float32").reshape(2, 3, 5),
            place,
            f"{ANIMALS[animal]} here",
        )
    return made


TRAIN, NEW = scenes(200, 1), scenes(12, 2)
ROWS = [(name, caption) for name, (_, _, caption) in TRAIN.items()]


@pytest.fixture(autouse=True)
def features(in_empty_folder):
    Path("features").mkdir()
    for name, (grid, _, _) in (TRAIN | NEW).items():
        numpy.save(f"features/{name.removesuffix('.jpg')}.npy", grid)
    write("captions.tsv", ROWS)


def train(captions="captions.tsv", model="m.regard", **flags):
    flags = {"image_features": "features", "overwrite": "resume" not in flags} | SMALL | flags
    return run("train", train=captions, model=model, **flags)


def caption(*names, **flags):
    return run("caption", *names, model="m.regard", image_features="features", **flags).stdout


@pytest.mark.parametrize(("attention", "look"), [("soft", None), ("hard", "argmax")])
def test_attention_finds_the_animal(attention, look):
    flags = {"epochs": 100, "learning_rate": 0.01, "dropout": 0, "doubly_stochastic": 0}
    train(attention=attention, keep="last", reward_weight=look and 1, **flags)
    answers = lines(caption(*NEW, look=look, attention_weights=True))
    found = 0
    for line, (_, place, text) in zip(answers, NEW.values(), strict=True):
        answer = json.loads(line)
        (best,) = answer["hypotheses"]
        assert best["text"] == text
        looked_at = answer["source_tokens"][numpy.argmax(best["attention"][0])]
        found += looked_at == f"{place // 3},{place % 3}"
    # Chance would find two. A soft model may tell one animal by the others, and never look at it.
    assert found >= 6


def test_a_caption_at_its_length_limit_gets_a_warning():
    train(epochs=10, learning_rate=0.01)
    flags = {"model": "m.regard", "image_features": "features"}
    assert "12 of 12 captions reached" in run("caption", *NEW, max_output_length=1, **flags).stderr
    assert "limit" not in run("caption", *NEW, **flags).stderr


def test_hard_attention_resumes_exactly_and_samples_by_its_seed():
    flags = {"attention": "hard", "schedule": "constant", "hold_out": 0}
    train(model="whole.regard", max_steps=20, **flags)
    train(max_steps=7, **flags)
    train(max_steps=20, resume=True, **flags)
    assert tensors("m.regard.checkpoint") == tensors("whole.regard.checkpoint")

    def sampled(*names, seed):
        return lines(caption(*names, look="sample", seed=seed, format="jsonl"))

    assert sampled(*NEW, seed=1)[-1:] == sampled(list(NEW)[-1], seed=1)
    assert sampled(*NEW, seed=1) != sampled(*NEW, seed=2)


def test_the_penalty_is_logged_apart_and_fine_tuning_adds_words():
    train(max_steps=1, log="log", initialization="bahdanau")
    # Attention starts uniform, over L = 6 places for T = 3 tokens.
    assert read_log("log")[0]["attention_penalty"] == pytest.approx(0.33 * (6 - 3) ** 2 / 6)
    more = write("more.tsv", [(name, "a horse") for name in NEW])
    run(
        "train", train=more, image_features="features", fine_tune="m.regard", model="n", max_steps=1
    )
    assert info("n")["target_vocabulary"] == info()["target_vocabulary"] + 2


def coco(rows):
    return {
        "images": [{"id": 70 + i, "file_name": name} for i, (name, _) in enumerate(rows)],
        "annotations": [
            {"image_id": 70 + i, "caption": f"{text}.\n"} for i, (_, text) in enumerate(rows)
        ],
    }


def karpathy(**splits):
    return {
        "images": [
            {"filename": name, "split": split, "sentences": [{"raw": text, "tokens": []}]}
            for split, rows in splits.items()
            for name, text in rows
        ]
    }


def test_every_form_of_captions_and_features_gives_the_same_model():
    def trained(captions, **flags):
        train(captions, max_steps=3, hold_out=0, **flags)
        return tensors("m.regard")

    expected = trained("captions.tsv")
    held_out = [(name, text) for name, (_, _, text) in NEW.items()]
    flickr = [(f"{name}#0", f"{text.capitalize()} .") for name, text in ROWS + held_out]
    assert trained(write("flickr.txt", flickr), train_list=write("list", [*TRAIN, ""])) == expected
    assert (
        trained(write("a.csv", ["Caption;Image\r", *(f"{t};{n}\r" for n, t in ROWS)])) == expected
    )
    for header, form in {
        "image_name,comment_number,comment": "{0},0,{1}",
        "text,file_name": "{1},{0}",
        "": "{0},7,{1}",
    }.items():
        assert trained(write("b.csv", [header, *(form.format(*row) for row in ROWS)])) == expected
    overlapping = {"valid": "flickr.txt", "valid_list": write("list", NEW), "keep": "last"}
    assert trained("flickr.txt", **overlapping) == expected
    assert trained(write("coco.json", [json.dumps(coco(ROWS))])) == expected
    splits = karpathy(train=ROWS[:9], restval=ROWS[9:], val=held_out[:5], test=held_out[5:])
    assert trained(write("karpathy.json", [json.dumps(splits)])) == expected
    assert "valid-bleu" in info()["outcome"]
    grids = write_safetensors(
        "all.safetensors", {name: x[0].reshape(6, 5) for name, x in TRAIN.items()}
    )
    assert trained("captions.tsv", image_features=grids) == expected


def test_wrong_files_and_flags_are_explained():
    def message(captions="captions.tsv", **flags):
        return refusal("train", train=captions, model="m", **{"image_features": "features"} | flags)

    assert "--images" in message(image_features=None, preset="show-attend-tell")
    assert "reads text" in message(preset="luong")
    assert "concat score" in message(score="dot")
    assert "not COCO's or Karpathy's" in message(write("a.json", ['{"images": 3}']))
    assert "none of the pictures" in message(train_list=write("list", ["other.jpg"]))
    numpy.save("features/1-0.npy", numpy.zeros((512, 7, 7)))
    numpy.save("features/1-1.npy", numpy.full((6, 5), numpy.nan))
    Path("features/1-2.npy").write_bytes(Path("features/1-2.npy").read_bytes()[:-1])
    warnings = train(max_steps=1).stderr
    for cause in ["depth seems to come first", "not all finite", "cut short", "3 of 200 pictures"]:
        assert cause in warnings
    numpy.save("features/1-3.npy", numpy.zeros((6, 9)))
    assert (
        "one encoder for all"
        in run("train", train="captions.tsv", model="n", image_features="features", status=2).stderr
    )


REFERENCES = [
    ("a.jpg#0", "A brown dog runs on the grass ."),
    ("a.jpg#1", "The dog is running, on green grass"),
    ("b.jpg#0", "Two children play in the water ."),
    ("b.jpg#1", "Children play in a pool in the sun"),
    ("c.jpg#0", "A man rides a bike on the road ."),
]
OUTPUTS = {
    "c.jpg": "a man on a bike",
    "a.jpg": "a dog runs on the the grass",
    "b.jpg": "children play in the water",
}
# From pycocoevalcap 1.2, for the same words in lower case.
EXPECTED = {
    "BLEU-1": 74.384787,
    "BLEU-2": 64.801428,
    "BLEU-3": 53.233683,
    "BLEU-4": 45.983388,
    "ROUGE-L": 78.079001,
    "CIDEr-D": 391.68401,
}


def scores(output, reference, **flags):
    result = run(
        "evaluate", input=output, reference=reference, captions=True, format="json", **flags
    )
    return {metric["name"]: metric["score"] for metric in json.loads(result.stdout)}


def test_captions_are_matched_by_picture_and_scored_as_by_pycocoevalcap():
    reference = write("reference.txt", REFERENCES)
    output = write("output.txt", [(f"some/folder/{name}", text) for name, text in OUTPUTS.items()])
    assert scores(output, reference) == pytest.approx(EXPECTED, abs=1e-5)
    unpenalised = scores(output, reference, metrics="bleu-1", brevity_penalty=False)
    assert unpenalised == {"BLEU-1": pytest.approx(100 * 16 / 17)}
    wrong = {
        "input": write("wrong.txt", [("d.jpg", "x")]),
        "reference": reference,
        "captions": True,
    }
    assert '"d.jpg", which no reference' in refusal("evaluate", **wrong)


def test_coco_results_carry_the_ids_of_their_input():
    train(max_steps=1)
    annotations = write("coco.json", [json.dumps(coco(ROWS[:3]))])
    caption(input=annotations, format="coco", output="results.json")
    assert [x["image_id"] for x in json.loads(Path("results.json").read_text())] == [70, 71, 72]
    caption(input=annotations, output="results.txt")
    assert scores("results.json", annotations) == scores("results.txt", annotations)


def test_a_table_may_have_a_column_for_each_caption_and_pictures_must_be_told_apart():
    output = write("output.txt", [("x/a/1.jpg.npy", "a 3.5 t-34"), ("x/b/1.jpg", "two cats")])
    wide = ["image,caption_0,caption_1", "a/1.jpg,A dog,A 3.5 T-34!", "b/1.jpg,Two cats,"]
    assert scores(output, write("wide.csv", wide), metrics="bleu-2,accuracy") == pytest.approx(
        {"BLEU-2": 100, "accuracy": 100}
    )
    other = {"input": output, "reference": write("one.csv", wide[:2]), "captions": True}
    assert "x/b/1.jpg" in refusal("evaluate", **other)


def test_captions_keep_their_form_in_fine_tuning_and_thai_is_spelt_out():
    thai = write("thai.tsv", [(name, "สุนัขสีน้ำตาลกำลังวิ่งบนสนามหญ้า") for name in NEW])
    train(thai, max_steps=1, plain_captions=False)
    run(
        "train", train=thai, image_features="features", fine_tune="m.regard", model="n", max_steps=1
    )
    settings = info("n")["settings"]
    assert (settings["target-tokens"], settings["plain-captions"]) == ("char", False)
    assert len(caption("2-0.jpg", max_output_length=2).split("\t")[1].strip()) <= 2
    assert "choose another name" in refusal(
        "caption", "features", model="n", output="features/1-0.npy"
    )
