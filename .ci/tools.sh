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
    # Two steps may run at once, and apt does not wait for its own lock.
    as_root flock /run/blockgauge-apt.lock apt-get update -qq
    as_root flock /run/blockgauge-apt.lock env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# from_conda PACKAGE: puts a conda-forge package on the PATH.
from_conda() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/blockgauge/${1%%=*}
    [ -d "$prefix/bin" ] || micromamba create -q -y -p "$prefix" -c conda-forge "$1"
    PATH=$prefix/bin:$PATH
}

# Node.js, and the packages that check and test the viewer.
need_viewer_tools() {
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null || from_conda nodejs=22
    [ web/node_modules/.package-lock.json -nt web/package-lock.json ] || (cd web && npm ci --no-audit --no-fund)
}

# Names a debug build of the daemon in $BLOCKGAUGE, unless that is set.
need_daemon() {
    [ -z "${BLOCKGAUGE:-}" ] || return 0
    # With an example, cargo chooses the features that it does for the tests, so nothing is compiled twice.
    cargo build --locked --workspace --bin blockgauge --example replay
    export BLOCKGAUGE=$PWD/target/debug/blockgauge
}

need_python() {
    python3 -c 'import ensurepip, tomllib' 2>/dev/null || from_conda python=3.12
}
