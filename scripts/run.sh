#!/usr/bin/env bash
# Set up if needed, then run the pipeline. Arguments go to `knotbench run`.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_package ""
# With `--sdm conda`, Snakemake supplies CD-HIT.
[[ " $* " =~ \ --(sdm|software-deployment-method)[\ =]conda|\ --use-conda ]] || install_cdhit
exec "$venv/bin/knotbench" run "$@"
