"""What happens before the first job and after the last."""

import json
import os
import re
import shutil
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any

from knotbench.config import load_config
from knotbench.data import cdhit
from knotbench.errors import UserError, exit_on_user_error, located
from knotbench.installation import MIRROR_VARIABLE, put_own_programs_on_path, shipped_or_own
from knotbench.parts import Part
from knotbench.pipeline.plan import WHOLE_TRAINING_SET, Plan
from knotbench.tables.table import load_tables
from knotbench.training.origin import require_same, settings_in


def _finished_fold_problems(folder: Path) -> Iterator[str]:
    """A fold in the wrong place would be trained again, which can take days."""
    if not folder.is_dir():
        yield f"finished_folds: there is no folder {folder}"
    for path in sorted(folder.rglob("fold*.npz")):
        if not re.fullmatch(r"[^/]+/[^/]+/fold(0|[1-9]\d*)\.npz", path.relative_to(folder).as_posix()):
            yield f"finished_folds: {path} is not named like {folder}/SET/METHOD/fold0.npz"


def _check_finished_folds(plan: Plan) -> None:
    """Before the missing folds train. Reading each whole finds damage too; its RNAs are checked later."""
    for test, experiment in plan.experiment_of.items():
        for name in plan.methods_on(test):
            for fold, path in plan.finished_folds(test, name).items():
                if origin := Part.load(path).origin:
                    wanted = settings_in(json.loads(plan.job(experiment, name, fold)))
                    with located(path):
                        require_same(origin["recipe"], wanted)


def _problems(plan: Plan, with_conda: bool) -> Iterator[str]:
    config = plan.config
    methods = dict.fromkeys(name for experiment in plan.experiments for name in config.methods_of(experiment))
    needs_cdhit = any(config.datasets[name].deduplicate for name in plan.datasets) or any(
        plan.variant(name) != WHOLE_TRAINING_SET for name in methods
    )
    if needs_cdhit and not with_conda and not all(map(shutil.which, cdhit.PROGRAMS)):
        yield f"CD-HIT is not on PATH: {cdhit.HOW_TO_INSTALL}"
    for name in plan.datasets:
        yield from (f"datasets.{name}: there is no {p}" for p in plan.dataset_files(name) if not p.exists())
    if config.finished_folds:
        yield from _finished_fold_problems(shipped_or_own(config.finished_folds))
    for name in methods:
        environment = plan.method_environment(name) if with_conda else None
        if environment and not Path(environment).exists():
            yield f"methods.{name}.conda: there is no file {environment}"
        elif not environment and (missing := plan.method(name).missing()):
            yield f"methods.{name}: {missing}"


def prepare(user: Mapping[str, Any], with_conda: bool, check: bool) -> Plan:
    """Validate the config and, if `check`, that everything it needs is here. Any fault ends the run."""
    put_own_programs_on_path()
    with exit_on_user_error():
        plan = Plan(load_config(user))
        plan.table_files()
        configured = plan.config.mirror_folder()
        mirror = os.environ.setdefault(MIRROR_VARIABLE, str(configured or ""))  # --mirror comes first.
        problems = list(_problems(plan, with_conda)) if check else []
        if check and mirror and "mirror" in user and not Path(mirror).is_dir():
            problems.append(f"mirror: there is no folder {mirror}")
        if problems:
            raise UserError("\n  ".join(["cannot start:", *problems]))
        if check:
            _check_finished_folds(plan)
    return plan


def print_summary(plan: Plan, current: Container[str]) -> None:
    """`current` is the files that this run made or found up to date. Others may be from an old config."""
    if plan.tables in current:
        main_table = load_tables(Path(plan.tables))[0]
        print(f"\n{main_table.plain()}\n\nAll tables: {Path(plan.folder).absolute()}/tables")
        if plan.report in current:
            print(f"Report:     {Path(plan.report).absolute()}")
        print(flush=True)
