rule provenance:
    input:
        expand(plan.summary, dataset=plan.datasets),
    output:
        f"{plan.folder}/provenance.json",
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
