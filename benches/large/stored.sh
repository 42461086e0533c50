# shellcheck shell=bash disable=SC2154 # large.sh and timing.sh set these.
# What may slow down as the database grows. One member has 5% of the answers, and makes the requests.

# measure_stored ANSWERS MEMBERS adds a column.
measure_stored() {
    once "First start, with initdb" serve
    new_member Busy
    psql --quiet -h "$(readlink "$VIVA_DATA_DIR/postgres/socket")" -U viva postgres -v ON_ERROR_STOP=1 \
        -v member="$member" -v interviews=$(($1 / 100)) -v others=$(($1 * 19 / 100)) -v members="$2" \
        -v questions="$(sed -n 's/^id = "\(.*\)"/\1/p' "$root/questions/databases.en.toml" | paste -sd ,)" \
        -f "$root/benches/large/seed.sql"
    stop_servers
    record "Other members" "$2"
    once "Start" serve
    practise
    lead
    once "viva audit" clock "$viva" audit
    once "viva admin backup" clock "$viva" admin backup "$work/backup"
    once "Remove that member" as_admin call DELETE "/v1/admin/members/$member"
    stop_servers
    rm -rf "$VIVA_DATA_DIR"
    once "viva admin restore, with initdb" clock "$viva" admin restore "$work/backup"
    rm -rf "$VIVA_DATA_DIR"
}

practise() {
    local n=0 subject='{"topic": "databases", "questions": 20}'
    repeat "Start a review" new_interview '{"review": true}'
    repeat "Start an interview" new_interview "$subject"
    runs=20 repeat "Answer 10,000 characters, matched against terms" next_answer
    repeat "Tick its points" call PUT "$interview/turns/1/points" --data '{"made": [1]}'
    read_each <<END
Read that interview of 20 answers|$interview
Its report|$interview/report
A hint|$interview/turns/1/hint
The page|/
List interviews|/v1/interviews
Unfinished interviews|/v1/interviews?state=active&limit=3
Review list|/v1/me/review
Assignments and streak|/v1/me/group
Ledger|/v1/me/ledger
Progress|/v1/me/progress
END
    repeat "Skip a question" in_new_interview POST /turns/1/skip
    repeat "Delete an interview" in_new_interview DELETE ''
    record "Server's peak memory so far" "$(peak_memory)"
    read_each <<END
Export all as JSON|/v1/me/export
Export all as Markdown|/v1/me/export?format=markdown
END
    record "Server's peak memory with exports" "$(peak_memory)"
}

lead() {
    local command
    as_admin once "The group, the first time" call GET /v1/admin/group
    as_admin read_each <<END
The group|/v1/admin/group
Its members as CSV|/v1/admin/group/export?table=members
Its misses as CSV|/v1/admin/group/export?table=misses
The bill|/v1/admin/bill
END
    for command in "admin group --csv" "admin budget" "admin members" "admin grant Busy 1"; do
        # shellcheck disable=SC2086 # It is several arguments.
        repeat "viva $command" clock "$viva" $command
    done
}

# Takes a line of LABEL|PATH for each row.
read_each() {
    local label path
    while IFS='|' read -r label path; do repeat "$label" call GET "$path"; done
}

next_answer() { job "answers/$((++n))" --data-binary "@$work/large.answer"; }

in_new_interview() {
    new_interview "$subject" >/dev/null
    call "$1" "$interview$2"
}

peak_memory() { awk '/VmHWM/ { printf "%.0f MiB", $2 / 1024 }' "/proc/${servers[-1]}/status" 2>/dev/null || echo n/a; }
