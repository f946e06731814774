"""Loaded models."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias, overload

from . import _native
from ._arguments import File, Pair, Setting, cells_of, flags_of, is_file, listed, path_of, utf8
from ._chunks import in_chunks
from ._errors import InputError, warn, warn_about
from ._files import write_whole
from ._frames import pairs_in
from ._results import Alignment, Hypothesis, Result, Weights

Picture: TypeAlias = File | bytes


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """What a model is.

    Attributes:
        source_language, target_language: Empty if they were not given in training.
        settings: By flag name, as `regard info` lists them.
        directions: Of a model of several languages, each (source, target) that it knows. A call
            then chooses with `target_language` and, if that leaves several, `source_language`.
    """

    source_language: str
    target_language: str
    reads_tags: bool
    reads_pictures: bool
    has_attention: bool
    settings: Mapping[str, str] = field(repr=False)
    directions: tuple[tuple[str, str], ...] = ()


class Model:
    """A trained model or an ensemble, from `load`, `train` or `ensemble`.

    Any number of threads may use one at once, and it can be pickled. Its methods release the GIL,
    and answer as the commands of the same names do. Many items in one call go faster.
    """

    __module__ = "regard"

    def __init__(
        self, native: _native.Model, file: bytes | None, remake: Callable[[], Model]
    ) -> None:
        self._native = native
        self._file = file  # an ensemble has none
        self._remake = remake
        self._info = ModelInfo(*native.info())

    @property
    def info(self) -> ModelInfo:
        """Its languages and settings, and what it reads."""
        return self._info

    @overload
    def translate(  # type: ignore[overload-overlap]  # a str is an iterable of str
        self, sources: str, *, features: str | None = None, **settings: Setting
    ) -> Result: ...
    @overload
    def translate(
        self, sources: Iterable[str], *, features: Iterable[str] | None = None, **settings: Setting
    ) -> list[Result]: ...
    def translate(
        self, sources: Iterable[str], *, features: Iterable[str] | None = None, **settings: Setting
    ) -> Result | list[Result]:
        """Gives a result for each source, in order, or for a lone str one result.

        Args:
            features: Feature tags such as "V;PST": a str for each source, or one for them all.
            **settings: Such as `beam_size`, `n_best`, `attention_weights` and `alignments`. With
                `document=True`, each source is running text of any number of lines, and with
                `document_format="html"` or the like it has markup. `glossary` and `memory` name
                files, `terms` is a list of (source, target), and `prefix` is what each output
                must start with.
        """
        texts = [sources] if isinstance(sources, str) else listed(sources, "sources")
        is_document = str(settings.get("document")).lower() == "true"
        is_document = is_document or settings.get("document_format") not in (None, "auto")
        lines = [utf8(text, "source", index, is_document) for index, text in enumerate(texts)]
        if features is not None:
            each = (
                [features] * len(lines)
                if isinstance(features, str)
                else listed(features, "features")
            )
            if len(each) != len(lines):
                raise InputError(
                    f"sources has length {len(lines)} and features {len(each)}; "
                    "give a str of tags for each source"
                )
            lines = [self._tagged(lines[i], utf8(one, "tags", i)) for i, one in enumerate(each)]
        native, flags = self._native, _flags_for_a_call(settings)

        is_drawable = self.info.has_attention and not is_document

        def draw(source: str) -> str:
            return native.draw(source.encode(), flags)

        def answer(chunk: list[bytes]) -> list[Result]:
            return [
                _result_of(line.decode(), found, draw if is_drawable else None)
                for line, found in zip(chunk, native.translate(chunk, flags), strict=True)
            ]

        results = in_chunks(answer, lines)
        warn_about("source", (result.warnings for result in results))
        return results[0] if isinstance(sources, str) else results

    def translate_file(self, source: File, output: File, **settings: Setting) -> None:
        """Translates a page, subtitles, a catalogue or another document into a file of its kind.

        The kind goes by the ending of `source`, or by `document_format`.
        """
        paths = path_of(source), path_of(output)
        for message in self._native.translate_file(*paths, _flags_for_a_call(settings)):
            warn(message)

    @overload
    def caption(  # type: ignore[overload-overlap]
        self, pictures: Picture, **settings: Setting
    ) -> Result: ...
    @overload
    def caption(self, pictures: Iterable[Picture], **settings: Setting) -> list[Result]: ...
    def caption(
        self, pictures: Picture | Iterable[Picture], **settings: Setting
    ) -> Result | list[Result]:
        """Gives a result for each picture, in order, or for a lone picture one result.

        A picture is a JPEG, PNG or WebP file: its path, or its bytes. They are read with the
        system's libvips. A model that was trained on features takes the paths of .npy files.
        """
        if isinstance(pictures, str | os.PathLike | bytes):
            return self.caption([pictures], **settings)[0]
        files = [_picture_of(picture, i) for i, picture in enumerate(listed(pictures, "pictures"))]
        flags = _flags_for_a_call(settings)
        answers = in_chunks(lambda chunk: self._native.caption(chunk, flags), files)
        results = [
            _result_of(os.fsdecode(name), found, None)
            for (name, _), found in zip(files, answers, strict=True)
        ]
        warn_about("picture", (result.warnings for result in results))
        return results

    def score(self, pairs: Iterable[Pair], **settings: Setting) -> list[float]:
        """Gives the natural log-probability of each (source, target) or (source, target, tags).

        It is NaN if the source is blank or the target too long.
        """
        flags = _flags_for_a_call(settings)
        answers = in_chunks(lambda chunk: self._native.score(chunk, flags), self._read(pairs))
        warn_about("pair", (warnings for _, warnings in answers))
        return [math.nan if value is None else value for value, _ in answers]

    def align(
        self, pairs: Iterable[Pair], *, reverse_model: Model | None = None, **settings: Setting
    ) -> list[Alignment]:
        """Links the words of each (source, target) or (source, target, tags).

        Args:
            reverse_model: A model from the target to the source, to combine with this one.
            **settings: Such as `posterior`, `combine` and `threshold`.
        """
        reverse = None if reverse_model is None else _native_of(reverse_model, "reverse_model")
        read, flags = self._read(pairs), _flags_for_a_call(settings)
        answers = in_chunks(lambda chunk: self._native.align(chunk, flags, reverse), read)
        alignments = []
        for (source, target), (links, warnings, there, back) in zip(read, answers, strict=True):
            text = source.partition(b"\t")[0] if self.info.reads_tags else source
            weights = Weights(there, len(text.split()))
            reverse_weights = None if back is None else Weights(back, len(target.split()))
            alignments.append(Alignment(links, warnings, weights, reverse_weights))
        warn_about("pair", (alignment.warnings for alignment in alignments))
        return alignments

    def save(self, path: File, *, overwrite: bool = False) -> None:
        """Writes the model's file, which appears only once it is whole."""
        if self._file is None:
            raise InputError("an ensemble has no file; save each of its members")
        if not overwrite and Path(path).exists():
            raise InputError(f"{path} exists already; add overwrite=True to replace it")
        write_whole(Path(path), self._file)

    def __reduce__(self) -> tuple[Callable[[], Model], tuple[()]]:
        return self._remake, ()

    def __repr__(self) -> str:
        return f"<regard.Model {self.info}>"

    def _tagged(self, source: bytes, tags: bytes) -> bytes:
        if not self.info.reads_tags:
            raise InputError("this model was trained without feature tags; leave them out")
        return source.replace(b"\t", b" ") + b"\t" + tags  # a tab would begin the tags

    def _read(self, pairs: Iterable[Pair]) -> list[tuple[bytes, bytes]]:
        rows = (
            cells_of(pair, index)
            for index, pair in enumerate(listed(pairs_in(pairs, "pairs"), "pairs"))
        )
        return [
            (self._tagged(source, *tags) if tags else source, target)
            for source, target, *tags in rows
        ]


def load(
    file: File | bytes,
    *,
    threads: int | None = None,
    precision: str | None = None,
    device: str | None = None,
) -> Model:
    """Loads a model from its path, or from its file's bytes. The file is not needed afterwards.

    Args:
        threads: By default, the cores that this process may use. One call at a time gets them, and
            calls that overlap it each work on their caller's thread.
        precision: "auto", "fp32" or "bf16".
        device: "cpu" or "cuda".
    """
    if isinstance(file, bytes):
        content, name = file, b"the model"
    elif is_file(file):
        content, name = Path(file).read_bytes(), path_of(file)
    else:
        raise TypeError(
            f"file must be a path or bytes, not {type(file).__name__}; "
            "for several models, see regard.ensemble"
        )
    flags = flags_of({"threads": threads, "precision": precision, "device": device})
    again = functools.partial(load, content, threads=threads, precision=precision, device=device)
    return Model(_native.load(content, name, flags), content, again)


def ensemble(models: Iterable[Model]) -> Model:
    """Makes models translate together. It shares their weights, and the first one's defaults."""
    members = listed(models, "models")
    native = _native.ensemble([_native_of(member, "each member") for member in members])
    return Model(native, None, functools.partial(ensemble, members))


def _flags_for_a_call(settings: Mapping[str, Setting]) -> _native.Flags:
    for name in ("threads", "precision", "device"):
        if name in settings:
            raise InputError(f"{name} is set once for a model; give it to regard.load")
    return flags_of(settings)


def _native_of(model: object, role: str) -> _native.Model:
    if not isinstance(model, Model):
        raise TypeError(f"{role} must be a Model, not {type(model).__name__}; see regard.load")
    return model._native


def _picture_of(picture: object, index: int) -> tuple[bytes, bytes | None]:
    if isinstance(picture, bytes):
        return f"the picture at index {index}".encode(), picture
    if is_file(picture):
        return path_of(picture), None
    raise TypeError(
        f"the picture at index {index} must be a path or bytes, not {type(picture).__name__}"
    )


def _result_of(source: str, found: _native.Result, draw: Callable[[str], str] | None) -> Result:
    outputs, warnings, positions, grid_columns, checks = found
    hypotheses = []
    for text, score, log_probability, tokens, links, rows, confidence, origin in outputs:
        # The last row is EOS's.
        weights = None if positions is None else Weights(rows[: len(tokens)], len(positions))
        hypotheses.append(
            Hypothesis(text, score, log_probability, tokens, links, weights, confidence, origin)
        )
    return Result(source, hypotheses, warnings, positions, grid_columns or None, draw, checks)
