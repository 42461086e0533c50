# shellcheck shell=bash disable=SC2154 # large.sh sets $root and $work.
# The inputs, as $work/small.KIND and $work/large.KIND.

# prose CHARACTERS prints one line of the bank's strong answers.
prose() {
    sed -n 's/^strong_answer = "\([^"\\]*\)"$/\1/p' "$root"/questions/{databases,cloud,java,python,spring,testing,web-apis}.en.toml |
        jq -Rrs --argjson length "$1" 'gsub("\n"; " ") * 2 | .[:$length]'
}

# as_json CHARACTERS FILTER
as_json() { prose "$1" | jq -Rc "$2"; }

write_texts() {
    as_json 250 '{text: .}' >"$work/small.answer"
    as_json 10000 '{text: .}' >"$work/large.answer"
}

write_files() {
    write_size small 10 0 20 50
    write_size large 2000 1300 2000 1030
    echo '{"custom_topic": "Kafka", "questions": 1}' >"$work/small.subject"
    as_json 30000 '{resume: ., questions: 1}' >"$work/large.subject"
}

# write_size SIZE ROWS PIXELS REMARK_CHARACTERS SPOKEN_CHARACTERS
write_size() {
    local file=$work/$1
    jq -c '{topic: "databases", question: "What does an index speed up, and what does it cost?", answer: .text}' "$file.answer" >"$file.jsonl"
    as_json 250 "[\"question\", \"answer\"], (range($2) as \$n | [\"What is part \\(\$n) for?\", .])" | jq -r @csv >"$file.csv"
    write_docx "$2" "$file.docx"
    write_pdf "$3" "$file"
    as_json "$4" '{turn: 1, text: .}' >"$file.remark"
    prose "$5" | espeak-ng -v en-us --stdin -w "$file.wav"
}

# write_docx PARAGRAPHS FILE. They are short, since a document may have only 30,000 characters.
write_docx() {
    mkdir -p "$work/docx/"{_rels,word}
    local formats=http://schemas.openxmlformats.org
    echo "<Relationships xmlns='$formats/package/2006/relationships'><Relationship Id='main' Target='word/document.xml'
        Type='$formats/officeDocument/2006/relationships/officeDocument'/></Relationships>" >"$work/docx/_rels/.rels"
    {
        echo "<document xmlns='$formats/wordprocessingml/2006/main'><body>"
        prose 13 | jq -Rr "@html \"<p><r><t>\\(.)</t></r></p>\" * $1"
        echo '</body></document>'
    } >"$work/docx/word/document.xml"
    (cd "$work/docx" && zip --quiet --recurse-paths "$2" .)
}

# write_pdf PIXELS STEM prints STEM.answer, under a square of noise that brings the file near its limit.
write_pdf() {
    local flags=(--headless --disable-gpu --disable-background-networking --user-data-dir="$work/chromium")
    ((EUID)) || flags+=(--no-sandbox)
    {
        jq -r '@html "<meta charset=utf-8><p>\(.text)</p>"' "$2.answer"
        (($1 == 0)) || echo "<canvas id=c width=$1 height=$(($1 - 20)) style=width:100%></canvas>
            <script>const g = c.getContext('2d'), i = g.createImageData(c.width, c.height);
            i.data.forEach((_, k) => i.data[k] = k % 4 == 3 ? 255 : Math.random() * 256); g.putImageData(i, 0, 0)</script>"
    } >"$2.html"
    chromium "${flags[@]}" --print-to-pdf="$2.pdf" "$2.html" &>/dev/null
}

# write_export COPIES FILE repeats the interview in $work/reply, under new ids.
write_export() {
    jq -c --argjson copies "$1" \
        '{interviews: [range($copies) as $n | .id = .id[:24] + ("\(1e12 + $n)" | .[1:])]}' "$work/reply" >"$2"
}
