from knotbench.alignments.catalogue import SUMMARIES, TABLES, TEST_SET
from knotbench.alignments.settings import RIBOSOMAL, ROLES, TEST, TRAINING, VALIDATION
from knotbench.tables.table import SUFFIXES

section = settings.alignments
WORK = f"{plan.work}/alignments"
ALIGNMENTS = {role: f"{WORK}/{role}.npz" for role in ROLES}
REFERENCES = {role: f"{plan.folder}/sets/{TEST_SET}/{role}.tsv" for role in ROLES}
FOLDED = expand(f"{WORK}/folded/{{shard}}.npz", shard=plan.shards)
MEMBER = f"{plan.folder}/models/covnet/member{{member}}"
SYNTHETIC = {name: f"{WORK}/synthetic/{name}" for name in ("rfam", "crw", "greengenes")}
ORIGIN = SYNTHETIC | {name: plan.source_file(name) for name in section.sources()}
TARGETS += [plan.report]


rule synthetic_alignments:
    output:
        **SYNTHETIC,
    log:
        f"{plan.logs}/synthetic_alignments.log",
    localrule: True
    conda:
        own_environment
    params:
        seed=section.seed,
        revision=REVISIONS["alignments"],
    shell:
        "knotbench step alignments.synthetic.write_sources --seed {params.seed} --rfam {output.rfam:q}"
        " --crw {output.crw:q} --greengenes {output.greengenes:q} --log {log:q}"


rule split_alignments:
    input:
        **ORIGIN,
    output:
        alignments=list(ALIGNMENTS.values()),
        references=list(REFERENCES.values()),
        split=f"{plan.folder}/sets/{TEST_SET}/split.tsv",
        renumbering=f"{plan.folder}/sets/greengenes/ecoli_pairs.tsv",
    log:
        f"{plan.logs}/split_alignments.log",
    localrule: True
    conda:
        own_environment
    params:
        revision=REVISIONS["alignments"],
    shell:
        "knotbench step alignments.steps.prepare --seeds {input.rfam:q} --crw {input.crw:q}"
        " --greengenes {input.greengenes:q} --alignments {output.alignments:q} --references {output.references:q}"
        " --split {output.split:q} --renumbering {output.renumbering:q} --log {log:q}"


rule column_pair_nets:
    input:
        alignments=ALIGNMENTS[RIBOSOMAL],
        references=REFERENCES[RIBOSOMAL],
        crw=ORIGIN["crw"],
        renumbering=rules.split_alignments.output.renumbering,
    output:
        tables=f"{WORK}/paper_tables.json",
        composite=f"{WORK}/composite.json",
        captions=f"{WORK}/paper_figures.json",
        figures=directory(f"{plan.folder}/figures/column_pair_nets"),
    log:
        f"{plan.logs}/column_pair_nets.log",
    benchmark:
        f"{plan.folder}/benchmarks/column_pair_nets.tsv"
    conda:
        own_environment
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        settings=lambda _: section.model_dump_json(exclude={"covnet"}),
        revision=REVISIONS["alignments"],
    shell:
        "knotbench step alignments.paper.steps.experiments --settings {params.settings:q}"
        " --alignments {input.alignments:q} --references {input.references:q} --crw {input.crw:q}"
        " --renumbering {input.renumbering:q} --tables {output.tables:q} --composite {output.composite:q}"
        " --folder {output.figures:q} --captions {output.captions:q} --log {log:q}"


rule fold_alignments:
    input:
        [ALIGNMENTS[role] for role in (TRAINING, VALIDATION, TEST)],
    output:
        f"{WORK}/folded/{{shard}}.npz",
    log:
        f"{plan.logs}/fold_alignments/{{shard}}.log",
    benchmark:
        f"{plan.folder}/benchmarks/fold_alignments/{{shard}}.tsv"
    priority: 1
    conda:
        own_environment
    resources:
        mem_mb=growing(1500),
        runtime=growing(30),
    shell:
        "knotbench step alignments.steps.fold --alignments {input:q} --shard {wildcards.shard}"
        " --output {output:q} --log {log:q}"


rule train_covnet:
    input:
        alignments=[ALIGNMENTS[TRAINING], ALIGNMENTS[VALIDATION]],
        references=[REFERENCES[TRAINING], REFERENCES[VALIDATION]],
        folded=FOLDED,
    output:
        weights=f"{MEMBER}/weights.npz",
        curve=f"{MEMBER}/curve.tsv",
    log:
        f"{plan.logs}/train_covnet/{{member}}.log",
    benchmark:
        f"{plan.folder}/benchmarks/train_covnet/{{member}}.tsv"
    wildcard_constraints:
        member=r"\d+",
    conda:
        own_environment
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        settings=lambda _: as_json(section.covnet),
        seed=lambda wildcards: section.seed * 1_000 + int(wildcards.member),
    shell:
        "knotbench step alignments.steps.train --settings {params.settings:q} --seed {params.seed}"
        " --alignments {input.alignments:q} --references {input.references:q} --folded {input.folded:q}"
        " --weights {output.weights:q} --curve {output.curve:q} --log {log:q}"


rule consensus_model:
    input:
        members=expand(rules.train_covnet.output.weights, member=range(section.covnet.members)),
        composite=rules.column_pair_nets.output.composite,
        alignments=ALIGNMENTS[VALIDATION],
        references=REFERENCES[VALIDATION],
        folded=FOLDED,
    output:
        model=f"{plan.folder}/models/consensus.npz",
        choices=f"{plan.folder}/models/decoding.tsv",
    log:
        f"{plan.logs}/consensus_model.log",
    benchmark:
        f"{plan.folder}/benchmarks/consensus_model.tsv"
    conda:
        own_environment
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        synthetic=as_json(section.synthetic),
    shell:
        "knotbench step alignments.steps.assemble --synthetic {params.synthetic} --members {input.members:q}"
        " --composite {input.composite:q} --alignments {input.alignments:q} --references {input.references:q}"
        " --folded {input.folded:q} --model {output.model:q} --choices {output.choices:q} --log {log:q}"


rule predict_consensus:
    """The methods are given the test alignments, never their structures."""
    input:
        model=rules.consensus_model.output.model,
        alignments=ALIGNMENTS[TEST],
        folded=FOLDED,
    output:
        predictions=expand(plan.predictions, set=TEST_SET, method=SUMMARIES),
        costs=expand(plan.costs, set=TEST_SET, method=SUMMARIES),
    log:
        f"{plan.logs}/predict_consensus.log",
    benchmark:
        f"{plan.folder}/benchmarks/predict_consensus.tsv"
    conda:
        own_environment
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        methods=lambda _: as_json(list(SUMMARIES)),
    shell:
        "knotbench step alignments.steps.predict_all --methods {params.methods:q} --model {input.model:q}"
        " --alignments {input.alignments:q} --folded {input.folded:q} --predictions {output.predictions:q}"
        " --costs {output.costs:q} --log {log:q}"


use rule score as score_consensus with:
    input:
        reference=REFERENCES[TEST],
        clusters=rules.split_alignments.output.split,
        predictions=rules.predict_consensus.output.predictions,
        costs=rules.predict_consensus.output.costs,
        audits=[],
    output:
        results=plan.results.format(set=TEST_SET),
        per_rna=f"{plan.folder}/scores/{TEST_SET}.tsv",
    log:
        f"{plan.logs}/score_consensus.log",
    params:
        methods=lambda _: as_json(list(SUMMARIES)),


rule ribosomal_recovery:
    input:
        model=rules.consensus_model.output.model,
        alignments=ALIGNMENTS[RIBOSOMAL],
        references=REFERENCES[RIBOSOMAL],
    output:
        f"{WORK}/ribosomal_table.json",
    log:
        f"{plan.logs}/ribosomal_recovery.log",
    benchmark:
        f"{plan.folder}/benchmarks/ribosomal_recovery.tsv"
    conda:
        own_environment
    resources:
        mem_mb=growing(2500),
        runtime=growing(20),
    shell:
        "knotbench step alignments.ribosomal.recovery --model {input.model:q}"
        " --alignments {input.alignments:q} --references {input.references:q} --table {output:q} --log {log:q}"


rule alignments_report:
    input:
        results=rules.score_consensus.output.results,
        reference=REFERENCES[TEST],
        predictions=rules.predict_consensus.output.predictions,
        others=[*rules.ribosomal_recovery.output, rules.column_pair_nets.output.tables],
        captions=rules.column_pair_nets.output.captions,
        drawn=rules.column_pair_nets.output.figures,
        provenance=rules.provenance.output,
    output:
        expand(f"{plan.folder}/tables/{{name}}.{{suffix}}", name=TABLES, suffix=SUFFIXES),
        bundle=plan.tables,
        figures=directory(f"{plan.folder}/figures/consensus"),
        page=report(plan.report, "captions/page.rst", "Report"),
    log:
        f"{plan.logs}/report.log",
    localrule: True
    conda:
        own_environment
    params:
        synthetic=as_json(section.synthetic),
        scoring=lambda _: as_json(settings.scoring),
        folder=lambda _: f"{plan.folder}/tables",
        revision=[REVISIONS["tables"], REVISIONS["report"]],
    shell:
        "knotbench step alignments.report.report --synthetic {params.synthetic} --scoring {params.scoring:q}"
        " --results {input.results:q} --reference {input.reference:q} --predictions {input.predictions:q}"
        " --others {input.others:q} --captions {input.captions:q} --provenance {input.provenance:q}"
        " --folder {params.folder:q} --figures {output.figures:q} --bundle {output.bundle:q}"
        " --page {output.page:q} --log {log:q}"
