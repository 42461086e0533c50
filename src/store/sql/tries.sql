-- Member $1's first try at each question of their latest 200 technical interviews, oldest first.
select to_json(result) from (
    select coalesce(t.topic, i.topic) as topic, i.topic_name, i.language, t.question_id, t.rank,
        case when t.question_id is null then t.question else '' end as question,
        coalesce(t.closed_at, i.started_at) as at
    from (
        select * from interviews where member = $1 and not deleted and kind = 'technical' and not (exam and summary is null)
        order by position desc limit 200
    ) i
    cross join lateral (select * from turns where interview = i.id offset 0) t
    where t.retake_of is null and t.follow_up_of is null
        and (t.graded_by <> 'terms' or t.passed)
        -- A model's question about documents means nothing without them.
        and (t.question_id is not null or i.resume is null and i.job_description is null)
    order by at
) result
