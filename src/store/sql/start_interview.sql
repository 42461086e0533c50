-- Stores each plan in $1 whose member has room within the quota $2, unless its idempotency key is taken.
-- An interview counts 1 KiB beside its text. Of several for one member, only one is tried.
with plan as materialized (
    select distinct on (member) *, (
        select stored + bytes <= $2 from (select stored from members where id = p.member and not removed for no key update {locked}) m
    ) as has_room
    from json_to_recordset($1) as p(
        index integer, member uuid, key text, request_hash bytea, bytes bigint, id uuid, topic text, topic_name text,
        title text, kind text, questions integer, level text, language text, resume text, job_description text,
        answer_seconds integer, exam boolean, in_order boolean, review boolean, assignment uuid, script json, briefing json,
        question text, question_id text, question_topic text, mark integer, writable boolean
    )
    -- Always true. The planner then expects one row, and looks each up by key even while the tables are tiny.
    where index between 0 and 2147483647
), started as (
    insert into interviews (
        id, member, topic, topic_name, title, kind, questions, level, language, resume, job_description,
        answer_seconds, exam, in_order, review, assignment, script, current, idempotency_key, request_hash, bytes
    )
    select id, member, topic, topic_name, title, kind, questions, level, language, resume, job_description,
        answer_seconds, exam, in_order, review, assignment, script, 1, key, request_hash, bytes
    from plan where has_room
    on conflict (member, idempotency_key) where idempotency_key is not null do nothing
    returning id, started_at
), counted as (
    update members m set stored = stored + bytes, seen = remember(seen, mark)
    from started join plan p using (id) where m.id = p.member
), briefed as (
    insert into briefings select id, briefing from started join plan using (id) where briefing is not null
), asked as (
    insert into turns (interview, member, n, number, question, question_id, topic, writable)
    select id, member, 1, 1, question, question_id, question_topic, writable from started join plan p using (id)
)
select to_json(result) from (select index, started_at, has_room from plan left join started using (id)) result
