rule clusters:
    input:
        plan.records,
    output:
        plan.clusters,
    log:
        f"{plan.logs}/clusters/{{dataset}}.log",
    localrule: True
    conda:
        own_environment
    params:
        revision=REVISIONS["scores"],
    shell:
        "knotbench step tables.steps.clusters --records {input:q} --output {output:q} --log {log:q}"


rule audit:
    input:
        reference=plan.reference,
        training=lambda wildcards: plan.training.format(
            experiment=plan.experiment_of[wildcards.set], variant=wildcards.variant
        ),
    output:
        plan.audit,
    log:
        f"{plan.logs}/audit/{{set}}/{{variant}}.log",
    localrule: True
    conda:
        own_environment
    params:
        revision=REVISIONS["scores"],
    shell:
        "knotbench step tables.steps.audit --reference {input.reference:q} --training {input.training:q}"
        " --output {output:q} --log {log:q}"


rule score:
    input:
        reference=plan.reference,
        clusters=lambda wildcards: plan.clusters.format(dataset=plan.dataset_of(wildcards.set)),
        predictions=for_each_method(plan.predictions),
        costs=for_each_method(plan.costs),
        audits=audits,
    output:
        results=plan.results,
        per_rna=f"{plan.folder}/scores/{{set}}.tsv",
    log:
        f"{plan.logs}/score/{{set}}.log",
    localrule: True
    conda:
        own_environment
    params:
        methods=lambda wildcards: as_json(plan.methods_on(wildcards.set)),
        convention=lambda _: settings.scoring.model_dump_json(include={"reference", "slippage"}),
        revision=REVISIONS["scores"],
    shell:
        "knotbench step tables.steps.score --methods {params.methods:q} --convention {params.convention:q}"
        " --reference {input.reference:q} --clusters {input.clusters:q} --predictions {input.predictions:q}"
        " --costs {input.costs:q} --audits {input.audits:q}"
        " --results {output.results:q} --per_rna {output.per_rna:q} --log {log:q}"


if plan.experiments:
    TARGETS += [plan.tables, *plan.table_files()]

    rule tables:
        input:
            results=expand(plan.results, set=plan.experiment_of),
            summaries=expand(plan.summary, dataset=plan.datasets),
            splits=plan.split_files(),
            # Unread, but kept up to date with the tables. With ancient(), changed params would go unseen.
            provenance=plan.provenance,
        output:
            [
                report(path, "captions/table.rst", "Tables") if path.endswith(".tsv") else path
                for path in plan.table_files()
            ],
            bundle=plan.tables,
        log:
            f"{plan.logs}/tables.log",
        localrule: True
        conda:
            own_environment
        params:
            comparisons=lambda _: as_json(plan.comparisons),
            scoring=lambda _: as_json(settings.scoring),
            folder=lambda _: plan.folder,
            revision=REVISIONS["tables"],
        message:
            "Writing the tables"  # In place of a list of hundreds of files.
        shell:
            "knotbench step tables.steps.tables --comparisons {params.comparisons:q} --scoring {params.scoring:q}"
            " --results {input.results:q} --summaries {input.summaries:q} --splits {input.splits:q}"
            " --folder {params.folder:q} --bundle {output.bundle:q} --log {log:q}"
