#!/usr/bin/env bash
# Set up if needed, then lint, check types and test. Arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_package dev
install_cdhit
cd "$root"

ruff check .
ruff format --check .
mypy
snakefmt --check Snakefile rules
for preset in presets/*.yaml; do
    snakemake --lint --config "preset=$(basename "$preset" .yaml)"
done
# A third worker uses the core that a test leaves idle while it waits for SLURM.
pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder "$@"
