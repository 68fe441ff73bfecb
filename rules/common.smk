import shutil
from pathlib import Path

from snakemake.pathvars import Pathvars
from snakemake.settings.types import DeploymentMethod

from knotbench.files import fingerprint
from knotbench.installation import WORKFLOW
from knotbench.pipeline.plan import REVISIONS, SOURCES, WHOLE_TRAINING_SET, as_json, one_of
from knotbench.pipeline.startup import prepare, print_summary

# Snakemake reads <word> in any path as a variable, with no escape. Users' names must stay text.
Pathvars.apply = lambda self, path: path

plan = prepare(
    config,
    with_conda=DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method,
    check=workflow.is_main_process,
)
settings = plan.config
TARGETS = [plan.provenance]
CDHIT = str(WORKFLOW / "envs/cd-hit.yaml")
SNAKEMAKE_RATE_LIMIT = (100, 1)  # jobs, seconds

# Networks take a GPU if they see one. On one machine, this keeps them from all taking it at once.
SHARES_GPU = workflow.local_exec and shutil.which("nvidia-smi") is not None
if SHARES_GPU and "gpu_jobs" not in workflow.global_resources:
    workflow.global_resources["gpu_jobs"] = settings.compute.jobs_per_gpu


wildcard_constraints:
    dataset=one_of(settings.datasets),
    experiment=one_of(plan.experiments),
    set=one_of(plan.experiment_of),
    method=one_of(settings.methods),
    fold=r"\d+",
    shard=r"\d+-of-\d+",
    part=r"fold\d+|\d+-of-\d+",
    variant=rf"{WHOLE_TRAINING_SET}|below-[\d.]+",


def drop_default_rate_limit():
    """Under a rate limit, each job that ends adds a timer that checks the inputs of all waiting jobs every second."""
    limit = workflow.scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == SNAKEMAKE_RATE_LIMIT:
        workflow.scheduler.job_rate_limiter = None


def own_environment(wildcards):
    """No conda environment: the step needs only what knotbench is installed with."""
    return None


def method_environment(wildcards):
    return plan.method_environment(wildcards.method)


def method_files(wildcards):
    """Users' files are tracked by content, as a parameter: as inputs, braces in their names would be wildcards."""
    return fingerprint(plan.method(wildcards.method).own_files())


def method_revision(wildcards):
    return plan.method(wildcards.method).revision


def growing(amount):
    """A resource that doubles on each retry. `amount` is a number, or a function of the wildcards."""
    return lambda wildcards, attempt: (amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1)


def gpus(wildcards):
    return int(settings.compute.gpu and plan.method(wildcards.method).uses_gpu)


def gpu_jobs(wildcards):
    return int(SHARES_GPU and plan.method(wildcards.method).uses_gpu)


def flattened(files_by_name):
    return [path for paths in files_by_name.values() for path in paths]


def source_at(wildcards):
    return next(source for source in settings.sources.values() if source.file == wildcards.file)


def training_extras(wildcards):
    return plan.method(wildcards.method).extra_inputs(plan, wildcards.method, wildcards.experiment, None)


def prediction_extras(wildcards):
    experiment = plan.experiment_of[wildcards.set]
    return plan.method(wildcards.method).extra_inputs(plan, wildcards.method, experiment, wildcards.set)


def model_of_part(wildcards):
    if not wildcards.part.startswith("fold"):
        return []
    fold = wildcards.part.removeprefix("fold")
    return plan.model.format(experiment=plan.experiment_of[wildcards.set], method=wildcards.method, fold=fold)


def probabilities_for_method(wildcards):
    needed = plan.method(wildcards.method).uses_pair_probabilities
    return plan.probability_shards(plan.dataset_of(wildcards.set)) if needed else []


def for_each_method(pattern):
    return lambda wildcards: [
        pattern.format(set=wildcards.set, method=name, variant=plan.variant(name))
        for name in plan.methods_on(wildcards.set)
    ]


def audits(wildcards):
    return for_each_method(plan.audit)(wildcards) if plan.experiment_with(wildcards.set).train else []
