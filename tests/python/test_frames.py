from pathlib import Path

import pandas
import pytest
from program import TINY
from tasks import inflections

import regard

FRAME = pandas.DataFrame(inflections(40, seed=1), columns=["lemma", "form", "tags"])


def bytes_from(pairs, **settings):
    regard.train(pairs, model="m.regard", overwrite=True, max_steps=2, **TINY | settings)
    return Path("m.regard").read_bytes()


def test_a_frame_or_its_columns_train_as_their_rows_do():
    tagged = bytes_from(inflections(40, seed=1))
    assert bytes_from(FRAME) == tagged
    shuffled = FRAME[["tags", "form", "lemma"]].assign(note=1)
    named = {"source_column": "lemma", "target_column": 2, "features_column": "tags"}
    assert bytes_from(shuffled, **named) == tagged
    plain = bytes_from([pair[:2] for pair in inflections(40, seed=1)])
    assert bytes_from((FRAME["lemma"], FRAME["form"])) == plain != tagged
    assert bytes_from(FRAME, source_column="lemma", target_column="form") == plain


def test_a_frame_that_is_unclear_is_refused():
    with pytest.raises(regard.InputError, match="choose with source_column"):
        regard.train(FRAME.assign(note="x"))
    with pytest.raises(regard.InputError, match="no column 'word'"):
        regard.train(FRAME, source_column="word")
    with pytest.raises(regard.InputError, match=r"row 1 .* keep_default_na=False"):
        regard.train(pandas.DataFrame({"word": ["a", None], "phones": ["A", "N AH L"]}))


def test_results_make_a_frame(tagged_file):
    model = regard.load(tagged_file, threads=1)
    results = model.translate(FRAME["lemma"][:3], features=FRAME["tags"][:3], n_best=2)
    assert list(pandas.DataFrame(results)["text"]) == list(FRAME["form"][:3])
    frame = regard.to_frame(results)
    assert list(frame.index) == [0, 0, 1, 1, 2, 2] and list(frame["rank"]) == [1, 2] * 3
    best = frame[frame["rank"] == 1]
    assert best[["source", "text", "features"]].to_numpy().tolist() == FRAME[:3].to_numpy().tolist()
    assert list(best["confidence"]) == [result.confidence for result in results]
    assert model.score(FRAME[:3]) == pytest.approx(list(best["log_probability"]), abs=0.05)
