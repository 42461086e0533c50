#!/usr/bin/env bash
# Times each request and command on three sizes of data, ten times apart. `scripts/bench large [--quick]` runs it.
# With `--group`, it takes a million answers by a thousand members.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=../scripts/lib/install.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../scripts/lib/install.sh"
# shellcheck source-path=SCRIPTDIR source=../scripts/lib/servers.sh
source "$root/scripts/lib/servers.sh"

viva=$1
sizes=(10000 100000 1000000)
[[ ${2:-} != --quick ]] || sizes=(2000)
[[ ${2:-} != --group ]] || sizes=(1000000) members=1000
need psql chromium
declare -A figures
rows=()

# record LABEL FIGURE adds a cell to the table.
record() {
    [[ -v figures[$1] ]] || rows+=("$1")
    figures[$1]+=" $2 |"
}

median_ms() { sort -g | awk '{ all[NR] = $1 } END { printf "%.1f ms", all[int((NR + 1) / 2)] * 1000 }'; }

# call METHOD PATH [CURL OPTION...] prints the seconds taken, and leaves the reply in $work/reply.
call() {
    curl --silent --show-error --fail --noproxy '*' --request "$1" --header "Authorization: Bearer $key" \
        --output "$work/reply" --write-out '%{time_total}\n' "${@:3}" "$url$2"
}

# repeat LABEL COMMAND... records the median of what COMMAND prints in five runs.
repeat() {
    for _ in 1 2 3 4 5; do "${@:2}"; done >"$work/times"
    record "$1" "$(median_ms <"$work/times")"
}

clock() {
    local TIMEFORMAT=%R
    { time "$@" >"$work/reply" 2>&3; } 3>&2 2>&1
}

peak_memory() { awk '/VmHWM/ { printf "%.0f MiB", $2 / 1024 }' "/proc/${servers[-1]}/status" 2>/dev/null || echo n/a; }

start_server() {
    local before=$EPOCHREALTIME
    start "$viva" serve
    record "$1" "$(awk "BEGIN { print $EPOCHREALTIME - $before }" | median_ms)"
}

new_interview() {
    call POST /v1/interviews --data '{"topic":"databases","questions":20}'
    interview=/v1/interviews/$(jq -r .id "$work/reply")
}

turn() {
    { call PUT "$interview/answers/$1" --data-binary "@$work/answer" && call GET "$interview/answers/$1?wait=25"; } |
        awk '{ sum += $1 } END { print sum }'
    [[ $(jq -r .state "$work/reply") == completed ]] || die "answer $1 was not graded"
}

new_then_delete() { new_interview >/dev/null && call DELETE "$interview"; }

measure() {
    local answers=$1 member interview n
    export VIVA_DATA_DIR=$work/data-$answers
    start_server "First start, with initdb"
    key=$("$viva" admin key)
    call POST /v1/admin/members --data '{"name":"Busy","tokens":100}' >/dev/null
    member=$(jq -r .id "$work/reply") key=$(jq -r .access_token "$work/reply")
    psql --quiet -h "$(readlink "$VIVA_DATA_DIR/postgres/socket")" -U viva postgres -v ON_ERROR_STOP=1 \
        -v member="$member" -v interviews=$((answers / 100)) -v others=$((answers * 19 / 100)) \
        -v members="${members:-$((answers * 19 / 100))}" \
        -v questions="$(sed -n 's/^id = "\(.*\)"/\1/p' "$root/questions/databases.en.toml" | paste -sd ,)" -f "$root/benches/large.sql"
    stop_servers
    start_server "Start"

    repeat "The page" call GET /
    repeat "Start an interview" new_interview
    for n in {1..20}; do turn "$n"; done >"$work/times"
    record "Answer 10,000 characters and get them matched against terms" "$(median_ms <"$work/times")"
    repeat "Read that interview of 20 answers" call GET "$interview"
    repeat "Its report" call GET "$interview/report"
    repeat "List interviews" call GET /v1/interviews
    repeat "Unfinished interviews" call GET '/v1/interviews?state=active&limit=3'
    repeat "Review list" call GET /v1/me/review
    repeat "Assignments and streak" call GET /v1/me/group
    repeat "Ledger" call GET /v1/me/ledger
    repeat "Progress" call GET /v1/me/progress
    repeat "Delete an interview" new_then_delete
    repeat "Read a PDF of $(($(wc -c <"$work/resume.pdf") / 1024)) KiB" call POST /v1/documents --data-binary "@$work/resume.pdf"
    record "Server's peak memory so far" "$(peak_memory)"
    repeat "Export all as JSON" call GET /v1/me/export
    repeat "Export all as Markdown" call GET '/v1/me/export?format=markdown'
    record "Server's peak memory with exports" "$(peak_memory)"
    key=$("$viva" admin key)
    record "The group, counting four weeks and three assignments" "$(call GET /v1/admin/group | median_ms)"
    repeat "The group" call GET /v1/admin/group
    repeat "The bill" call GET /v1/admin/bill
    repeat "viva admin members" clock "$viva" admin members
    repeat "viva admin grant" clock "$viva" admin grant Busy 1
    repeat "viva audit" clock "$viva" audit
    record "viva admin backup" "$(clock "$viva" admin backup "$work/backup" | median_ms)"
    stop_servers
    rm -rf "$VIVA_DATA_DIR"
    record "viva admin restore, with initdb" "$(clock "$viva" admin restore "$work/backup" | median_ms)"
    rm -rf "$VIVA_DATA_DIR"
}

# Real prose as the answer and the résumé, with a picture of noise to bring the PDF near its limit.
jq -Rs '{text: .[:10000]}' "$root/questions/databases.en.toml" >"$work/answer"
{
    printf '<meta charset=utf-8><canvas id=c width=1300 height=1280 style=width:100%%></canvas><pre>%s</pre>' "$(jq -r '.text | @html' "$work/answer")"
    echo '<script>const g = c.getContext("2d"), i = g.createImageData(c.width, c.height);
        i.data.forEach((_, k) => i.data[k] = k % 4 == 3 ? 255 : Math.random() * 256); g.putImageData(i, 0, 0)</script>'
} >"$work/resume.html"
flags=(--headless --disable-gpu --disable-background-networking --user-data-dir="$work/chromium")
((EUID)) || flags+=(--no-sandbox)
chromium "${flags[@]}" --print-to-pdf="$work/resume.pdf" "$work/resume.html" &>/dev/null

# No weights, whatever this machine has fetched: the local grader's time would hide the stores'.
export RUST_LOG=warn VIVA_MODELS=$work
for answers in "${sizes[@]}"; do
    say "Measuring with $answers stored answers"
    measure "$answers"
    heading+=" $answers |" rule+="---|"
done
printf '| Stored answers |%s\n|---|%s\n' "$heading" "$rule"
for row in "${rows[@]}"; do printf '| %s |%s\n' "$row" "${figures[$row]}"; done
