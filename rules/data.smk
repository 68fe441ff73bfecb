rule fetch:
    output:
        f"{SOURCES}/{{file}}",
    log:
        f"{SOURCES}/logs/{{file}}.log",
    wildcard_constraints:
        file=one_of(source.file for source in settings.sources.values()),
    localrule: True
    conda:
        own_environment
    params:
        source=lambda wildcards: as_json(source_at(wildcards)),
    shell:
        "knotbench step data.steps.fetch --source {params.source:q} --output {output:q} --log {log:q}"


rule dataset:
    input:
        source=lambda wildcards: plan.source_file(settings.datasets[wildcards.dataset].source),
        ids=lambda wildcards: plan.source_file(settings.datasets[wildcards.dataset].ids_from),
    output:
        records=plan.records,
        fasta=plan.dataset_fasta,
        summary=plan.summary,
    log:
        f"{plan.logs}/dataset/{{dataset}}.log",
    localrule: True
    conda:
        lambda wildcards: CDHIT if settings.datasets[wildcards.dataset].deduplicate else None
    params:
        settings=lambda wildcards: as_json(settings.datasets[wildcards.dataset]),
        files=lambda wildcards: fingerprint(plan.dataset_files(wildcards.dataset)),
        revision=REVISIONS["data"],
    shell:
        "knotbench step data.steps.dataset --name {wildcards.dataset:q} --settings {params.settings:q}"
        " --source {input.source:q} --ids {input.ids:q}"
        " --records {output.records:q} --fasta {output.fasta:q} --summary {output.summary:q} --log {log:q}"


rule test_set:
    input:
        lambda wildcards: plan.records.format(dataset=plan.dataset_of(wildcards.set)),
    output:
        reference=plan.reference,
        fasta=plan.test_fasta,
    log:
        f"{plan.logs}/test_set/{{set}}.log",
    localrule: True
    conda:
        own_environment
    params:
        settings=lambda wildcards: plan.test(wildcards.set).model_dump_json(
            include={"dataset", "draw", "type"}
        ),
        seed=lambda wildcards: (
            plan.experiment_with(wildcards.set).seed if plan.test(wildcards.set).draw else 0
        ),
        revision=REVISIONS["data"],
    shell:
        "knotbench step data.steps.test_set --name {wildcards.set:q} --settings {params.settings:q}"
        " --seed {params.seed} --records {input:q}"
        " --reference {output.reference:q} --fasta {output.fasta:q} --log {log:q}"


rule training_set:
    input:
        records=lambda wildcards: expand(plan.records, dataset=plan.training_datasets(wildcards.experiment)),
        tests=lambda wildcards: plan.removed_from_training(wildcards.experiment),
    output:
        training=plan.training.replace("{variant}", WHOLE_TRAINING_SET),
        roles=plan.roles,
    log:
        f"{plan.logs}/training_set/{{experiment}}.log",
    localrule: True
    conda:
        own_environment
    params:
        settings=lambda wildcards: plan.experiments[wildcards.experiment].model_dump_json(
            exclude={"tests", "skip_methods"}
        ),
        revision=REVISIONS["data"],
    shell:
        "knotbench step data.steps.training_set --name {wildcards.experiment:q} --settings {params.settings:q}"
        " --records {input.records:q} --tests {input.tests:q}"
        " --output {output.training:q} --roles {output.roles:q} --log {log:q}"


rule dissimilar_set:
    """The paper's "<80%" set: training RNAs unlike every RNA of the experiment's first test set."""
    input:
        training=rules.training_set.output.training,
        test=lambda wildcards: plan.reference.format(
            set=next(iter(plan.experiments[wildcards.experiment].tests))
        ),
    output:
        plan.training.replace("{variant}", "below-{identity}"),
    log:
        f"{plan.logs}/dissimilar_set/{{experiment}}-{{identity}}.log",
    wildcard_constraints:
        identity=r"[\d.]+",
    conda:
        CDHIT
    resources:
        mem_mb=growing(1000),
        runtime=growing(30),
    params:
        revision=REVISIONS["data"],
    shell:
        "knotbench step data.steps.dissimilar_set --identity {wildcards.identity}"
        " --training {input.training:q} --test {input.test:q} --output {output:q} --log {log:q}"
