# shellcheck shell=bash disable=SC2154 # large.sh sets $viva, $runs and $work.
# Timing requests and commands, into a table. A step that is timed prints its seconds, and leaves its output in $work/reply.

declare -A figures
rows=() notes=()

# record LABEL FIGURE adds a cell to a row.
record() {
    [[ -v figures[$1] ]] || rows+=("$1")
    figures[$1]+=" $2 |"
}

# repeat LABEL STEP... records the median of $runs runs. A step that prints several times counts as their sum.
repeat() {
    local run
    for ((run = 0; run < runs; run++)); do
        "${@:2}" >"$work/parts"
        awk '{ sum += $1 } END { print sum }' "$work/parts"
    done >"$work/times"
    record "$1" "$(sort -g "$work/times" | awk '{ all[NR] = $1 } END { printf "%.1f ms", all[int((NR + 1) / 2)] * 1000 }')"
}

once() { runs=1 repeat "$@"; }

# print_table HEADING... also empties it.
print_table() {
    local row
    printf '| %s ' "$@" && echo '|'
    printf '|---%.0s' "$@" && echo '|'
    for row in "${rows[@]}"; do printf '| %s |%s\n' "$row" "${figures[$row]}"; done
    printf '%s\n' '' "${notes[@]}"
    rows=() notes=() figures=()
}

# call METHOD PATH [CURL OPTION...]
call() {
    curl --silent --show-error --fail-with-body --noproxy '*' --request "$1" --header "Authorization: Bearer $key" \
        --output "$work/reply" --write-out '%{time_total}\n' "${@:3}" "$url$2" || die "$1 $2: $(head -c 500 "$work/reply")"
}

as_admin() { key=$admin_key "$@"; }

clock() {
    local TIMEFORMAT=%R
    { time "$@" >"$work/reply" 2>&3; } 3>&2 2>&1 || die "$* failed: $(tail -c 500 "$work/reply")"
}

field() { jq -r "$1" "$work/reply"; }

# expect FILTER keeps a quick failure from passing for a quick success.
expect() { [[ $(field "$1") == true ]] || die "expected $1, and got $(head -c 500 "$work/reply")"; }

# serve [FLAG...]
serve() {
    local before=$EPOCHREALTIME
    start "$viva" serve "$@"
    awk "BEGIN { print $EPOCHREALTIME - $before }"
    admin_key=$("$viva" admin key)
}

# new_member NAME makes the requests that follow theirs.
new_member() {
    as_admin call POST /v1/admin/members --data "{\"name\": \"$1\", \"tokens\": 1000}" >/dev/null
    # shellcheck disable=SC2034 # stored.sh reads it.
    member=$(field .id)
    key=$(field .access_token)
}

new_interview() {
    call POST /v1/interviews --data-binary "$1"
    interview=/v1/interviews/$(field .id)
}

# job PATH [CURL OPTION...] submits it in the latest interview, and waits for its result.
job() {
    call PUT "$interview/$1" "${@:2}"
    call GET "$interview/$1?wait=120"
    expect '.state == "completed"'
}
