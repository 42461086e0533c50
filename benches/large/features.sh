# shellcheck shell=bash disable=SC2154 # large.sh and timing.sh set these.
# What may slow down as its input grows, on an empty database. Each step takes the stem of its input's files.

measure_features() {
    start "$viva" mock-llm
    serve --llm openai --llm-url "$url" --llm-model mock >/dev/null
    new_member Busy
    each_size <<END
answer|An answer to the mock model: 250 and 10,000 characters
remark|A remark: 20 and 2,000 characters
question|A written question: on a topic, and on a résumé of 30,000 characters
practice|viva practice: 1 short answer, and 20 of 10,000 characters
import_export|Import an export: 1 interview, and 5 MiB of them
read_pdf|Read a PDF: 1 page, and $(($(wc -c <"$work/large.pdf") / 1024)) KiB
read_docx|Read a DOCX: 10 and 2,000 paragraphs
post_sheet|Import a sheet: 10 and 2,000 rows
import_sheet|viva admin questions import, of the same
END
    without_input "viva check, without weights" clock "$viva" check --listen 127.0.0.1:0
    stop_servers

    if [[ -n $weights ]]; then export VIVA_MODELS=$weights; else unset VIVA_MODELS; fi
    serve >/dev/null
    # A debug build takes minutes over the large ones.
    # shellcheck disable=SC2034 # repeat reads it.
    if $quick; then only_small=true; else runs=3; fi
    measure_grader
    measure_speech
    stop_servers
}

measure_grader() {
    call GET /v1/topics >/dev/null
    if [[ $(field .grader) != local ]]; then
        notes+=("The local grader is left out: \`viva models fetch grader\` gets its weights.")
        return
    fi
    runs=1 without_input "The first local grade, which loads the weights" answer "$work/small"
    each_size <<END
answer|A local grade: 250 and 10,000 characters
evaluate|viva eval of the same, with loading
END
    $quick || without_input "viva check, with weights" clock "$viva" check --listen 127.0.0.1:0
}

measure_speech() {
    call POST /v1/transcriptions --data-binary "@$work/small.wav" --no-fail-with-body >"$work/first"
    if [[ $(field .reason) == no_speech_model ]]; then
        notes+=("Transcription is left out: \`viva models fetch speech\` gets its weights.")
        return
    fi
    expect '.text | length > 0'
    runs=1 without_input "The first transcription, which loads the weights" cat "$work/first"
    $quick || each_size <<<"transcribe|A transcription: $(seconds_of small) and $(seconds_of large) s"
}

# Takes a line of STEP|LABEL for each row.
each_size() {
    local step label
    while IFS='|' read -r step label; do
        repeat "$label" "$step" "$work/small"
        if ${only_small:-false}; then record "$label" ''; else repeat "$label" "$step" "$work/large"; fi
    done
}

without_input() {
    repeat "$@"
    record "$1" ''
}

answer() {
    new_interview '{"topic": "databases", "in_order": true}' >/dev/null
    job answers/1 --data-binary "@$1.answer"
}

remark() {
    new_interview '{"topic": "databases", "questions": 1}' >/dev/null
    job remarks/1 --data-binary "@$1.remark"
}

question() {
    new_interview "@$1.subject" >/dev/null
    job questions/1
}

# It also leaves the interview as an export, for the next row.
practice() {
    local length=1 copies=1
    [[ $1 == */small ]] || length=20
    jq -r "range($length) as \$_ | .text, \"\"" "$1.answer" >"$work/typed"
    VIVA_ACCESS_TOKEN=$key clock "$viva" practice databases --length $length --url "$url" <"$work/typed"
    call GET '/v1/interviews?limit=1' >/dev/null
    call GET "/v1/interviews/$(field '.interviews[0].id')/export" >/dev/null
    expect "[.turns[].rank | values] | length == $length"
    ((length == 1)) || copies=$((5 * 1024 * 1024 / $(wc -c <"$work/reply")))
    write_export $copies "$1.export"
}

# A member who has the interviews already would store nothing.
import_export() {
    new_member Newcomer
    call POST /v1/me/import --data-binary "@$1.export"
    expect '.imported > 0 and .present == 0'
}

text_of() {
    call POST "$1" --data-binary "@$2"
    expect '.text | length > 0'
}

read_pdf() { text_of /v1/documents "$1.pdf"; }
read_docx() { text_of /v1/documents "$1.docx"; }
transcribe() { text_of /v1/transcriptions "$1.wav"; }
post_sheet() { as_admin call POST '/v1/admin/topics?name=sheet.csv' --data-binary "@$1.csv"; }
import_sheet() { clock "$viva" admin questions import "$1.csv"; }
evaluate() { clock "$viva" eval "$1.jsonl"; }

# espeak-ng writes 22,050 samples of two bytes a second.
seconds_of() { echo $(($(wc -c <"$work/$1.wav") / 44100)); }
