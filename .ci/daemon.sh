# Runs a daemon in a scratch folder for the length of a script. Sourced by the checks beside it.

scratch=$(mktemp -d)
daemon=
trap 'stop_daemon; rm -rf "$scratch"' EXIT

# wait_for COMMAND...
wait_for() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        if "$@"; then return 0; fi
        sleep 0.1
    done
    echo "waited in vain for: $*" >&2
    return 1
}

# start_daemon COMMAND...: sets $url and $udp_port.
start_daemon() {
    : >"$scratch/printed"
    (cd "$scratch" && exec "$@" --http 0 --udp 0 --state state.json >printed) &
    daemon=$!
    wait_for grep -q udp:// "$scratch/printed"
    url=$(grep -o 'http://[^ ]*' "$scratch/printed")
    udp_port=$(sed -n 's/.*udp:.*://p' "$scratch/printed")
}

stop_daemon() {
    [ -z "$daemon" ] || { kill "$daemon" && wait "$daemon"; }
    daemon=
}

send() {
    printf '%s' "$1" >"/dev/udp/127.0.0.1/$udp_port"
}

# serves PATH TEXT
serves() {
    [[ $(curl -fsS --noproxy '*' "$url$1") == *"$2"* ]]
}
