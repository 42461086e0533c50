-- Follows a `chosen` query of interviews, and gives each with its turns, newest first.
-- An exam's grades are left out until it has finished, unless `is_whole`.
select to_json(result) from (
    select position, id, topic, topic_name, title, kind, questions, level, language, resume, job_description,
        answer_seconds, exam, in_order, review, assignment, imported, current, held, summary, started_at,
        case when current is null then 'finished' else 'active' end as state,
        case when is_whole then script else '{}' end as script,
        case when is_hidden then 0 else score end as score,
        case when not is_hidden then (score - unjudged_score)::float / nullif(graded - unjudged, 0) end as average,
        case when is_hidden then to_json(array(select t from (
            select n, number, question, question_id, topic, answer, state, error, error_reason, skipped, follow_up_of,
                closed_at, writable and state is null and not skipped as writable
            from turns where interview = chosen.id order by n
        ) t)) else to_json(array(select t from (
            select n, number, question, question_id, topic, answer, state, error, error_reason, skipped, follow_up_of,
                closed_at, writable and state is null and not skipped as writable, retake_of,
                rank, graded_by, feedback, strengths, gaps, strong_answer, points, mistakes, doubts
            from turns where interview = chosen.id order by n
        ) t)) end as turns,
        array(select a from (
            select n, turn, state, text, reply, error, error_reason
            from asides where interview = chosen.id and asides.kind = 'remark' order by n
        ) a) as remarks,
        array(select a from (
            select n, turn, state, reply, error, error_reason
            from asides where interview = chosen.id and asides.kind = 'question' order by n
        ) a) as writings
    from chosen, lateral (select exam and summary is null as held) h, lateral (select held and not is_whole as is_hidden) v
    order by position desc
) result
