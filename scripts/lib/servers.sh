# shellcheck shell=bash
# For scripts that run servers of their own. Source it after install.sh.
#
#   start COMMAND...     runs a server on a free port, and leaves its address in $url
#   stop_servers         ends them all, as leaving the script does
#
# It also sets $work, a directory that is removed at the end.

work=$(mktemp -d)
servers=()
trap 'stop_servers; rm -rf "$work"' EXIT

start() {
    : >"$work/banner"
    "$@" --listen 127.0.0.1:0 >>"$work/banner" &
    servers+=($!)
    # shellcheck disable=SC2034 # The caller reads it.
    until url=$(grep -om 1 'http://127[0-9.:]*' "$work/banner"); do
        kill -0 $! || die "$1 did not start"
        sleep 0.01
    done
}

stop_servers() {
    ((${#servers[@]} == 0)) || kill "${servers[@]}" || true
    wait
    servers=()
}
