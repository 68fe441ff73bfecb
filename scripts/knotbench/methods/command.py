"""Methods that are outside programs."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from knotbench.errors import UserError
from knotbench.files import sha256
from knotbench.formats import reader
from knotbench.formats.dotbracket import format_fasta, format_record
from knotbench.formats.tabular import read_records
from knotbench.installation import shipped_or_own
from knotbench.methods import program
from knotbench.methods.base import Context, Failure, Method, Prediction, Predictor, Query, Trainable
from knotbench.methods.program import Words
from knotbench.sparse import Sparse
from knotbench.strict import UserPath
from knotbench.structure import Rna, canonical_pairs, same_sequence, unknown_as_n
from knotbench.training.job import TRAINING, VALIDATION, Job

log = logging.getLogger(__name__)
INPUT, OUTPUT = Path("input.fasta"), Path("output")


def parse_output(text: str, form: str, default_id: str) -> dict[str, Rna]:
    """A program's first structure for each id. Programs often print a banner first, and add to the id."""
    lines = text.splitlines()
    if form == "dbn" and any(line.startswith(">") for line in lines):
        lines = list(dropwhile(lambda line: not line.startswith(">"), lines))
    found: dict[str, Rna] = {}
    for _, rna in reader.parse(lines, form, default_id, reader.STRUCTURES):
        found.setdefault(rna.id.split()[0], rna)
    return found


class Program(Method):
    """What the two kinds of command share."""

    command: Words
    format: Literal["dbn", "ct", "bpseq"] = "dbn"
    output: str | None = Field(None, pattern=r"^\w[\w.-]*$")
    timeout: PositiveFloat = 600
    per_call: PositiveInt = 1
    conda: UserPath | None = None
    environment: dict[str, str] = Field(default_factory=dict)
    install: str = "install it, or correct the command"

    def commands(self) -> list[list[str]]:
        return [self.command]

    def missing(self) -> str | None:
        absent = next((words[0] for words in self.commands() if not program.is_installed(words)), None)
        conda = ", or run with `--sdm conda`" if self.conda else ""
        return f"`{absent}` is not on PATH: {self.install}{conda}" if absent else None

    def conda_environment(self) -> Path | None:
        return self.conda

    def programs(self) -> dict[str, str]:
        paths = filter(None, (shutil.which(words[0]) for words in self.commands()))
        found = {path: f"sha256 {sha256(Path(path))}" for path in paths}
        if self.conda and (environment := shipped_or_own(self.conda)).is_file():
            found[f"{self.conda}, if run with --sdm conda"] = environment.read_text()
        return found

    def own_files(self) -> list[Path]:
        return [path for words in self.commands() for word in words if (path := program.file_named(word))]

    def records_per_call(self) -> int:
        return self.per_call

    def _call(self, asked: Sequence[Rna], model: Path | None) -> dict[str, Rna]:
        with tempfile.TemporaryDirectory(prefix="knotbench-") as name:
            folder = Path(name)
            (folder / INPUT).write_text(format_fasta(asked))
            output = Path(self.output or OUTPUT)
            places = {"input": INPUT, "output": output} | ({"model": model.absolute()} if model else {})
            seconds = self.timeout * len(asked)
            result = program.run(self.command, folder, places, self.environment, seconds, folder / INPUT)
            if self.output or any("{output}" in word for word in self.command):
                result = folder / output
            try:
                if not result.is_file():
                    raise UserError(f"it wrote no file {output}")
                found = parse_output(result.read_text(errors="replace"), self.format, asked[0].id)
                if not found:
                    raise UserError("it holds no structure")
            except UserError as error:
                raise UserError(f"unusable output: {error}{program.last_words(folder)}") from None
        # With one RNA in a call, whatever title the program gave it will do.
        return {asked[0].id: next(iter(found.values()))} if len(asked) == 1 else found

    def _predict(self, queries: Sequence[Query], model: Path | None) -> list[Prediction | Failure]:
        asked = [Rna(f"rna{k + 1}", unknown_as_n(query.sequence)) for k, query in enumerate(queries)]
        try:
            found = self._call(asked, model)
        except UserError as error:
            if len(queries) == 1:
                return [Failure(str(error))]
            log.debug("a call of %d RNAs failed, so each goes alone: %s", len(queries), error)
            return [result for query in queries for result in self._predict([query], model)]

        def result(rna: Rna) -> Prediction | Failure:
            if rna.id not in found:
                return Failure("missing from the program's output")
            if not same_sequence(found[rna.id].sequence, rna.sequence):
                lengths = f"{len(found[rna.id].sequence)} nt for {len(rna.sequence)}"
                return Failure(f"the program answered for another sequence ({lengths})")
            return Prediction(Sparse.certain(found[rna.id].pairs))

        return [result(rna) for rna in asked]

    def predictor(self, context: Context) -> Predictor:
        return lambda queries: self._predict(queries, context.model)


class Command(Program):
    kind: Literal["command"]


class TrainedCommand(Program, Trainable):
    """`train` reads {training} and {validation} and fills {model}, which `command` then reads."""

    kind: Literal["trained-command"]
    train_command: Words = Field(alias="train")
    train_timeout: PositiveFloat | None = None

    @model_validator(mode="after")
    def _uses_model(self) -> Self:
        if not all(any("{model}" in word for word in words) for words in self.commands()):
            raise ValueError("both `train` and `command` must name the folder {model}")
        return self

    def commands(self) -> list[list[str]]:
        return [self.train_command, self.command]

    def train(self, fold: Path, model: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="knotbench-") as name:
            folder, places = Path(name), {"model": model.absolute()}
            for place, file in (("training", TRAINING), ("validation", VALIDATION)):
                records = (
                    replace(rna, id=f"{place}{k + 1}", pairs=canonical_pairs(rna.sequence, rna.pairs))
                    for k, rna in enumerate(read_records(fold / file))
                )
                places[place] = folder / f"{place}.dbn"
                places[place].write_text("".join(map(format_record, records)))
            variables = self.environment | {"KNOTBENCH_SEED": str(Job.read(fold).seed)}
            printed = program.run(self.train_command, folder, places, variables, self.train_timeout)
            log.debug("%s", printed.read_text(errors="replace"))
