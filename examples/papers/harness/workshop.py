"""Makes models, dictionaries, translations and scores, and never the same thing twice.

Each file is named after a digest of its flags and of the contents of its inputs. So a second run
finds whatever the first one finished, and a run with other settings or data finds none of it.
"""

import asyncio
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import recipe
from .corpora import Corpus
from .files import fingerprint, read_lines, write_whole
from .program import Flags, Program, processor
from .results import LengthGroup, Score


@dataclass(frozen=True)
class Model:
    name: str
    file: Path
    weights: int
    pairs: int
    steps: int
    kept_step: int
    seconds: float  # of training and validation, over all the runs that it took
    machine: str  # where training began
    settings: dict[str, Any]


def read_score(result: dict[str, Any], signature: str) -> Score:
    interval, comparison = result["confidence"], result.get("comparison", {})
    return Score(
        bleu=result["score"],
        low=interval["low"],
        high=interval["high"],
        gain=comparison.get("difference"),
        p_value=comparison.get("p_value"),
        signature=signature,
    )


class Workshop:
    def __init__(
        self, program: Program, version: str, folder: Path, training: Flags, machine: Flags
    ) -> None:
        self._program = program
        self._version = version
        self._folder = folder
        self._training = training
        self._machine = machine
        self.steps = int(str(training["max-steps"]))

    async def train_all(self, networks: dict[str, Flags], corpus: Corpus) -> dict[str, Model]:
        """List the slowest networks last. They start first, so that the cores finish together."""
        started = {
            name: asyncio.create_task(self._train(name, networks[name], corpus))
            for name in reversed(networks)
        }
        await asyncio.gather(*started.values())
        return {name: started[name].result() for name in networks}

    async def dictionary(self, model: Model, corpus: Corpus) -> Path:
        flags: Flags = {"model": model.file, "input": corpus.train}
        announce = f"Deriving a dictionary from {model.name}"
        return await self._output("dictionary", ".tsv", "dictionary", flags, announce)

    async def translate(
        self, name: str, models: list[Model], corpus: Corpus, dictionary: Path | None = None
    ) -> Path:
        flags = recipe.SEARCH | {"input": self._pool("source", corpus.test_sources)}
        flags["model"] = [model.file for model in models]
        if dictionary:
            flags |= {"replace-unknown": True, "dictionary": dictionary}
        return await self._output(name, ".txt", "translate", flags, f"Translating with {name}")

    async def score(self, output: Path, baseline: Path | None, corpus: Corpus) -> Score:
        result = await self._evaluate(output, baseline, corpus, {})
        return read_score(result, result["signature"])

    async def score_by_length(
        self, output: Path, baseline: Path | None, corpus: Corpus, last_group_from: int
    ) -> list[LengthGroup]:
        # The source only decides the groups, so a shortened copy gathers the tail into one.
        sources = read_lines(self._pool("source", corpus.test_sources))
        shortened = [" ".join(line.split()[:last_group_from]) for line in sources]
        flags: Flags = {"by-length": True, "source": self._text("lengths", shortened)}
        result = await self._evaluate(output, baseline, corpus, flags)
        return [
            LengthGroup(
                min_words=group["min_words"],
                max_words=group["max_words"] if group["max_words"] < last_group_from else None,
                sentences=group["sentences"],
                score=read_score(group, result["signature"]),
            )
            for group in result["by_length"]
        ]

    async def _train(self, name: str, network: Flags, corpus: Corpus) -> Model:
        flags = self._training | network | self._machine | {"train": corpus.train}
        if corpus.valid:
            flags |= recipe.VALIDATION | {"valid": corpus.valid}
        folder = self._path(name, "", flags)
        file, log, machine = folder / "model.regard", folder / "log.jsonl", folder / "machine.txt"
        folder.mkdir(exist_ok=True)
        if not machine.exists():
            write_whole(machine, processor())

        # On a finished model this only checks that the settings and pairs are still the same,
        # which catches a preset that has changed within one version of the program.
        flags |= {"model": file, "log": log, "resume": True}
        verb = "Resuming" if file.exists() else "Training"
        await self._program.run("train", flags, f"{verb} {name}; progress is in {log}")

        info = json.loads(await self._program.run("info", {"model": file, "format": "json"}))
        last = json.loads(read_lines(log)[-1])
        return Model(
            name=name,
            file=file,
            weights=info["weights"],
            pairs=info["outcome"]["pairs"],
            steps=last["step"],
            kept_step=info["outcome"]["steps"],
            seconds=last["seconds"],
            machine=machine.read_text(encoding="utf-8"),
            settings=info["settings"],
        )

    async def _evaluate(
        self, output: Path, baseline: Path | None, corpus: Corpus, more: Flags
    ) -> dict[str, Any]:
        flags: Flags = recipe.SCORING | more | {"input": output, "format": "json"}
        flags["reference"] = self._pool("reference", corpus.test_references)
        if baseline:
            flags["baseline"] = baseline
        bleu: dict[str, Any] = json.loads(await self._program.run("evaluate", flags))[0]
        return bleu

    async def _output(
        self, name: str, suffix: str, command: str, flags: Flags, announce: str
    ) -> Path:
        flags = flags | self._machine
        path = self._path(name, suffix, flags)
        if not path.exists():
            write_whole(path, await self._program.run(command, flags, announce))
        return path

    def _pool(self, name: str, files: list[Path]) -> Path:
        return self._text(name, [line for file in files for line in read_lines(file)])

    def _text(self, name: str, lines: list[str]) -> Path:
        path = self._path(name, ".txt", lines)
        if not path.exists():
            write_whole(path, "".join(line + "\n" for line in lines))
        return path

    def _path(self, name: str, suffix: str, ingredients: object) -> Path:
        return self._folder / f"{name}-{fingerprint([self._version, ingredients])}{suffix}"
