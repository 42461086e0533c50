-- Stores those of the interviews $2 that member $1 does not have, and gives the bytes of each. The caller has locked the
-- member. Their turns have version 0, as they never were jobs here.
with given as materialized (
    select g.*, e.value as whole, e.place
    from json_array_elements($2) with ordinality e(value, place), json_to_record(e.value) as g(origin uuid)
    where (select true from interviews where id = g.origin and member = $1 and not deleted) is null
), stored as (
    insert into interviews (
        id, member, imported, topic, topic_name, title, kind, questions, level, language, resume, job_description,
        answer_seconds, exam, in_order, review, score, graded, unjudged, unjudged_score, summary, started_at, bytes
    )
    select id, $1, true, topic, topic_name, title, kind, questions, level, language, resume, job_description,
        answer_seconds, exam, in_order, review, score, graded, unjudged, unjudged_score, summary, started_at, bytes
    from given, json_populate_record(null::interviews, whole) order by place
    on conflict (id) do nothing
    returning id, bytes
), new as (
    select distinct on (id) id, whole from stored join given on id = (whole->>'id')::uuid order by id, place
), turns as (
    insert into turns (
        interview, member, n, number, question, question_id, topic, answer, state, rank, graded_by, feedback, strengths,
        gaps, strong_answer, points, mistakes, doubts, skipped, passed, retake_of, follow_up_of, closed_at
    )
    select id, $1, n, number, question, question_id, topic, answer, state, rank, graded_by, feedback, strengths,
        gaps, strong_answer, points, mistakes, doubts, skipped, skipped and strong_answer is not null, retake_of,
        follow_up_of, closed_at
    from new, json_populate_recordset(null::turns, whole->'turns')
), remarks as (
    insert into asides (interview, kind, n, member, turn, version, state, text, reply)
    select id, 'remark', n, $1, turn, 0, 'completed', text, reply
    from new, json_populate_recordset(null::asides, whole->'remarks')
), counted as (
    update members set stored = stored + (select coalesce(sum(bytes), 0) from stored) where id = $1
)
select to_json(bytes) from stored
