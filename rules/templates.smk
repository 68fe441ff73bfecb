from knotbench.graftfold.paths import RELEASED_SOURCE, TEST_GRAFTS, TRAINING_GRAFTS

# Raise it when a change to the search changes the grafts.
GRAFTS_REVISION = 2


rule graft_training_set:
    """Each training RNA's templates: once with all the other RNAs, and once without its relatives."""
    input:
        records=plan.training,
        roles=plan.roles,
    output:
        near=f"{plan.work}/{TRAINING_GRAFTS}".replace("{view}", "near"),
        far=f"{plan.work}/{TRAINING_GRAFTS}".replace("{view}", "far"),
    log:
        f"{plan.logs}/graft_training_set/{{experiment}}/{{variant}}/{{shard}}.log",
    benchmark:
        f"{plan.folder}/benchmarks/graft_training_set/{{experiment}}/{{variant}}/{{shard}}.tsv"
    conda:
        own_environment
    resources:
        mem_mb=growing(2000),
        runtime=growing(30),
    params:
        revision=GRAFTS_REVISION,
    shell:
        "knotbench step graftfold.steps.graft_training_set --records {input.records:q} --roles {input.roles:q}"
        " --shard {wildcards.shard} --near {output.near:q} --far {output.far:q} --log {log:q}"


rule graft_test_set:
    """Templates come from the training set, and of the test set only the sequences are read."""
    input:
        records=lambda wildcards: plan.training.format(
            experiment=plan.experiment_of[wildcards.set], variant=wildcards.variant
        ),
        roles=lambda wildcards: plan.roles.format(experiment=plan.experiment_of[wildcards.set]),
        fasta=plan.test_fasta,
    output:
        f"{plan.work}/{TEST_GRAFTS}",
    log:
        f"{plan.logs}/graft_test_set/{{set}}/{{variant}}/{{shard}}.log",
    benchmark:
        f"{plan.folder}/benchmarks/graft_test_set/{{set}}/{{variant}}/{{shard}}.tsv"
    conda:
        own_environment
    resources:
        mem_mb=growing(2000),
        runtime=growing(30),
    params:
        revision=GRAFTS_REVISION,
    shell:
        "knotbench step graftfold.steps.graft_test_set --records {input.records:q} --roles {input.roles:q}"
        " --fasta {input.fasta:q} --shard {wildcards.shard} --output {output:q} --log {log:q}"


if "tr0" in plan.experiments:

    rule release:
        """The files of scripts/knotbench/graftfold/model."""
        input:
            plan.model.format(experiment="tr0", method="graftfold", fold=0),
        output:
            weights=f"{plan.folder}/release/weights.npz",
            source=f"{plan.folder}/release/{RELEASED_SOURCE}",
        log:
            f"{plan.logs}/release.log",
        localrule: True
        conda:
            own_environment
        params:
            source=lambda _: as_json(
                settings.sources.get(settings.datasets[plan.experiments["tr0"].train].source)
            ),
            folder=subpath(output.weights, parent=True),
        shell:
            "knotbench step graftfold.steps.release --model {input:q} --source {params.source:q}"
            " --output {params.folder:q} --log {log:q}"
