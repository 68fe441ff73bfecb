from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/templates.smk"
include: "rules/train.smk"
include: "rules/predict.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"


if settings.alignments:

    include: "rules/alignments.smk"


report: "rules/captions/workflow.rst"


rule all:
    default_target: True
    input:
        TARGETS,
    message:
        "The run is complete"


onstart:
    drop_default_rate_limit()


onsuccess:
    print_summary(plan, {str(path) for job in workflow.dag.jobs for path in job.output})
