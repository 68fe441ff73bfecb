#!/usr/bin/env bash
# Sourced by run.sh and test.sh. Makes .venv and CD-HIT ready, and does nothing when they are.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

say() { echo "knotbench: $*" >&2; }

new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null; }

find_python() {
    local python
    for python in "${PYTHON:-python3}" python3.15; do
        if new_enough "$python"; then
            echo "$python"
            return
        fi
    done
    say "Python 3.15 or newer is needed. Install it, or name it: PYTHON=/path/to/python $0"
    return 1
}

# The argument names an extra, or is empty.
install_package() {
    local extra=$1 wanted python
    local stamp=$venv/.installed${extra:+-$extra}
    wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
    [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return

    say "installing into $venv, which takes a few minutes the first time"
    if ! new_enough "$venv/bin/python" || ! "$venv/bin/pip" --version >/dev/null 2>&1; then
        python=$(find_python)
        "$python" -m venv --clear "$venv" || {
            say "cannot create a virtual environment. On Debian or Ubuntu: sudo apt-get install python3.15-venv"
            return 1
        }
    fi
    "$venv/bin/python" -m pip install --quiet --constraint "$root/constraints.txt" \
        --editable "$root${extra:+[$extra]}" >&2
    echo "$wanted" >"$stamp"
    echo "$wanted" >"$venv/.installed"
}

have_cdhit() { command -v cd-hit-est >/dev/null && command -v cd-hit-est-2d >/dev/null; }

link_cdhit() { ln -sf "$1/cd-hit-est" "$1/cd-hit-est-2d" "$venv/bin/"; }

cdhit_from_debian() {
    command -v apt-get >/dev/null || return
    if [[ $EUID == 0 ]]; then
        apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends cd-hit
        return
    fi
    # Without root: unpack a private copy, with its own package lists and the OpenMP library it needs.
    local folder=$venv/cd-hit package program
    local options=(-qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache")
    mkdir -p "$folder/lists/partial" "$folder/cache" &&
        (cd "$folder" && apt-get "${options[@]}" update && apt-get "${options[@]}" download cd-hit libgomp1) ||
        return
    for package in "$folder"/*.deb; do dpkg -x "$package" "$folder" || return; done
    rm -r "$folder/lists" "$folder/cache" "$folder"/*.deb
    for program in cd-hit-est cd-hit-est-2d; do
        printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
            "$(dirname "$folder"/usr/lib/*/libgomp.so.1)" "$folder/usr/bin/$program" >"$venv/bin/$program"
        chmod +x "$venv/bin/$program"
    done
}

cdhit_from_conda() {
    local conda
    conda=$(type -P mamba || type -P micromamba || type -P conda || echo "${CONDA_EXE:-}")
    [[ -n $conda ]] &&
        "$conda" create --yes --quiet --prefix "$venv/cd-hit-conda" -c conda-forge -c bioconda cd-hit=4.8.1 &&
        link_cdhit "$venv/cd-hit-conda/bin"
}

install_cdhit() {
    export PATH=$venv/bin:$PATH
    have_cdhit && return
    say "installing CD-HIT"
    { cdhit_from_debian >&2 && have_cdhit; } || { cdhit_from_conda >&2 && have_cdhit; } || {
        say "could not install CD-HIT. Install it with one of these, and run this again:
  sudo apt-get install cd-hit
  conda install -c conda-forge -c bioconda cd-hit
  git clone https://github.com/weizhongli/cdhit && make -C cdhit && export PATH=\$PWD/cdhit:\$PATH"
        return 1
    }
}
