rule pair_probabilities:
    input:
        plan.dataset_fasta,
    output:
        plan.probabilities,
    log:
        f"{plan.logs}/pair_probabilities/{{dataset}}/{{shard}}.log",
    benchmark:
        f"{plan.folder}/benchmarks/pair_probabilities/{{dataset}}/{{shard}}.tsv"
    conda:
        own_environment
    resources:
        mem_mb=growing(1500),
        runtime=growing(60),
    params:
        revision=REVISIONS["features"],
    shell:
        "knotbench step pipeline.steps.pair_probabilities --fasta {input:q} --shard {wildcards.shard}"
        " --output {output:q} --log {log:q}"


rule predict:
    """A method is given the test set's sequences, never its structures."""
    input:
        fasta=plan.test_fasta,
        model=model_of_part,
        probabilities=probabilities_for_method,
        extras=lambda wildcards: flattened(prediction_extras(wildcards)),
    output:
        plan.part,
    log:
        f"{plan.logs}/predict/{{set}}/{{method}}/{{part}}.log",
    benchmark:
        f"{plan.folder}/benchmarks/predict/{{set}}/{{method}}/{{part}}.tsv"
    conda:
        method_environment
    resources:
        mem_mb=growing(lambda wildcards: plan.method(wildcards.method).base_memory_mb),
        runtime=growing(60),
        gpu=gpus,
        gpu_jobs=gpu_jobs,
    params:
        method=lambda wildcards: plan.method_settings(wildcards.method),
        shard=lambda wildcards: "1-of-1" if model_of_part(wildcards) else wildcards.part,
        extras=lambda wildcards: as_json(prediction_extras(wildcards)),
        files=method_files,
        revision=method_revision,
    shell:
        "knotbench step pipeline.steps.predict --name {wildcards.method:q} --method {params.method:q}"
        " --fasta {input.fasta:q} --shard {params.shard} --model {input.model:q}"
        " --probabilities {input.probabilities:q} --extras {params.extras:q} --output {output:q} --log {log:q}"


rule combine:
    input:
        fasta=plan.test_fasta,
        parts=lambda wildcards: plan.parts(wildcards.set, wildcards.method),
        jobs=lambda wildcards: plan.jobs(plan.experiment_of[wildcards.set], wildcards.method),
    output:
        predictions=plan.predictions,
        costs=plan.costs,
    log:
        f"{plan.logs}/combine/{{set}}/{{method}}.log",
    localrule: True
    conda:
        own_environment
    params:
        method=lambda wildcards: plan.method_settings(wildcards.method),
        finished=lambda wildcards: as_json(plan.finished_folds(wildcards.set, wildcards.method)),
        files=lambda wildcards: fingerprint(plan.finished_folds(wildcards.set, wildcards.method).values()),
    shell:
        "knotbench step pipeline.steps.combine --method {params.method:q} --fasta {input.fasta:q}"
        " --parts {input.parts:q} --finished {params.finished:q} --jobs {input.jobs:q}"
        " --predictions {output.predictions:q} --costs {output.costs:q} --log {log:q}"
