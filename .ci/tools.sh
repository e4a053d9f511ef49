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

# from_conda PACKAGE [COMMAND...]: puts those commands of a conda-forge package on the PATH, or the one of its name.
# Its other commands stay off the PATH, because a package may bring its own Python.
from_conda() {
    local name=${1%%=*} command
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/blockgauge/$name
    [ -d "$prefix/bin" ] || micromamba create -q -y -p "$prefix" -c conda-forge "$1"
    shift
    mkdir -p "$prefix/commands"
    for command in "${@:-$name}"; do ln -sf "../bin/$command" "$prefix/commands/"; done
    PATH=$prefix/commands:$PATH
}

# Node.js, and the packages that check and test the viewer.
need_viewer_tools() {
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null || from_conda nodejs=22 node npm
    [ web/node_modules/.package-lock.json -nt web/package-lock.json ] || (cd web && npm ci --no-audit --no-fund)
}

# Names a debug build of the daemon in $BLOCKGAUGE, unless that is set.
need_daemon() {
    [ -z "${BLOCKGAUGE:-}" ] || return 0
    # With an example, cargo chooses the features that it does for the tests, so nothing is compiled twice.
    cargo build --locked --workspace --bin blockgauge --example replay
    export BLOCKGAUGE=$PWD/target/debug/blockgauge
}

# need_python [OLDEST]: Python 3.OLDEST or later, with venv. The pinned packages have no wheels for 3.15.
need_python() {
    python3 -c "import ensurepip, sys; sys.exit(not (3, ${1:-11}) <= sys.version_info < (3, 15))" 2>/dev/null ||
        from_conda python=3.12 python3
}
