"""Names that the rules and `--help` need without waiting for the code behind them."""

SUMMARIES = {
    "covnet-thermo": "Covnet with ViennaRNA's pair probabilities",
    "covnet": "Covnet with no thermodynamics",
    "rnaalifold": "RNAalifold with no options",
    "rnaalifold-mea": "RNAalifold with RIBOSUM and MEA",
    "rnaalifold-mea-tuned": "RNAalifold with RIBOSUM and MEA, gamma tuned",
    "composite": "the column-pair paper's composite net",
    "mi": "plain mutual information",
}
OURS = ("covnet-thermo", "covnet")
BASELINES = ("rnaalifold-mea", "rnaalifold-mea-tuned")

TEST_SET = "rfam"
PAPER_TABLES = (
    "accuracy",
    "weights",
    "generalisation",
    "thresholds",
    "weight_shares",
    "composition",
    "16_counts",
    "widths",
)
TABLES = (
    *(TEST_SET + kind for kind in ("", "_gains", "_pseudoknots", "_by_type")),
    "ribosomal",
    *(f"column_pair_{name}" for name in PAPER_TABLES),
)
