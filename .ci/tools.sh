# Installs what a step needs. Sourced by .ci/run.

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need COMMAND[:PACKAGE]...: installs the Debian package of each command, or file, that is missing.
need() {
    local wanted missing=()
    for wanted in "$@"; do
        [[ $wanted == /* && -e ${wanted%%:*} ]] || PATH=$PATH:/usr/sbin command -v "${wanted%%:*}" >/dev/null ||
            missing+=("${wanted##*:}")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# from_conda PACKAGE: puts a conda-forge package on the PATH.
from_conda() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/blockgauge/${1%%=*}
    [ -d "$prefix/bin" ] || micromamba create -q -y -p "$prefix" -c conda-forge "$1"
    PATH=$prefix/bin:$PATH
}

need_node() {
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null || from_conda nodejs=22
}

need_python() {
    python3 -c 'import ensurepip, tomllib' 2>/dev/null || from_conda python=3.12
}
