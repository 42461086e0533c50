-- Applies the step $3 to interview $2. The caller has locked the row of member $1.
with step as (
    select * from json_to_record($3)
        as s(skip integer[], passed boolean, strong_answer text, new_turn json, current integer, summary text)
), skipped as (
    update turns t set skipped = true, passed = s.passed, strong_answer = s.strong_answer, answer = null, closed_at = now()
    from step s
    where t.interview = $2 and t.n = any(s.skip)
), asked as (
    insert into turns (interview, member, n, number, question, question_id, topic, writable, retake_of, hint)
    select $2, $1, t.n, t.number, t.question->>'text', t.question->>'id', t.question->>'topic', t.writable, t.retake_of,
        (select hint from turns where interview = $2 and n = t.retake_of)
    from step s, json_to_record(s.new_turn) as t(n integer, number integer, question json, retake_of integer, writable boolean)
    where s.new_turn is not null
    returning hint
), added as (
    select 256 + octet_length($3::text) + coalesce((select octet_length(hint) from asked), 0) as bytes
), counted as (
    update members set stored = stored + bytes, seen = remember(seen, (new_turn->'question'->>'mark')::integer)
    from added, step where id = $1
)
update interviews i set current = s.current, summary = coalesce(s.summary, i.summary), bytes = i.bytes + added.bytes
from step s, added where i.id = $2
