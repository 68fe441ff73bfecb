rule provenance:
    input:
        expand(plan.summary, dataset=plan.datasets),
    output:
        plan.provenance,
    log:
        f"{plan.logs}/provenance.log",
    localrule: True
    conda:
        own_environment
    params:
        config=lambda _: as_json(plan.recorded_config()),
    shell:
        "knotbench step pipeline.steps.provenance --config {params.config:q} --summaries {input:q}"
        " --output {output:q} --log {log:q}"


if plan.experiments:
    TARGETS.append(plan.report)

    rule report_page:
        input:
            provenance=rules.provenance.output,
            tables=plan.tables,
        output:
            page=report(plan.report, "captions/page.rst", "Report"),
            figures=report(
                directory(f"{plan.folder}/figures"),
                "captions/figure.rst",
                "Figures",
                patterns=["{name}.svg"],
            ),
        log:
            f"{plan.logs}/report.log",
        benchmark:
            f"{plan.folder}/benchmarks/report.tsv"
        localrule: True
        conda:
            own_environment
        params:
            revision=REVISIONS["report"],
        shell:
            "knotbench step report.steps.report --provenance {input.provenance:q} --folder {output.figures:q}"
            " --output {output.page:q} --log {log:q}"
