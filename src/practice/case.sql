-- The case of the turn `t`, whose answer is `given.answer`.
(select c from (
    select t.member, t.interview, t.n, t.number, t.question, t.question_id, t.topic, given.answer,
        t.retake_of is not null as is_retake, i.exam and i.summary is null as is_held,
        (select s from (
            select i.topic, i.topic_name, i.kind, i.questions, i.level, i.language, i.resume, i.job_description, i.script,
                -- It is for writing a question, so the last turn has no use for it.
                coalesce((select notes from briefings where interview = i.id and (t.number < i.questions or t.writable)), '{}')
                    as briefing
        ) s) as setup,
        array(select o from (
            select n, question, question_id, topic,
                -- Counting characters is slow, and counting bytes is free.
                case when rank is null then null when octet_length(answer) <= 2000 then answer else left(answer, 2000) end
                    as answer,
                rank, retake_of is not null as is_retake, skipped,
                graded_by is not distinct from 'terms' and points::text <> '[]' as is_unjudged
            from turns where interview = t.interview and n <> t.n order by closed_at nulls first, n
        ) o) as others,
        array(select e from (
            select text as remark, reply from asides
            where interview = t.interview and kind = 'remark' and turn = t.n and state = 'completed' order by n
        ) e) as conversation
    from interviews i where i.id = t.interview
) c)
