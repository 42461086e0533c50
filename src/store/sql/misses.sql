-- The questions that three or more members tried: in the week from $1, or else for assignment $2.
-- The owner knows their own grades, and so is not one of the three. An assignment's tries stay out of the week's, or the
-- difference between the two could be one member's.
with chosen as materialized (
    select id, member, topic, unjudged from interviews
    where not deleted and not imported and not (exam and summary is null)
        and topic not in ('custom', 'resume') and member not in (select id from members where owner)
        and (assignment = $2 or $2 is null and assignment is null
            and utc_day(started_at) between $1::text::date - 28 and $1::text::date + 6)
), first_tries as (
    select distinct on (1, 2, 3, i.member) coalesce(t.topic, i.topic) as topic, t.question_id,
        case when t.question_id is null then t.question else '' end as question,
        t.skipped or t.rank > 'B' as is_missed
    from chosen i cross join lateral (select * from turns where interview = i.id offset 0) t
    where t.retake_of is null and t.follow_up_of is null
        -- Where answers go unjudged, the skips alone would make every question look missed.
        and (t.graded_by <> 'terms' or t.passed and i.unjudged = 0)
        and ($2 is not null or utc_week(t.closed_at) = $1::text::date)
    order by 1, 2, 3, i.member, t.closed_at
)
select to_json(result) from (
    select topic, question_id, question, count(*) as tried, count(*) filter (where is_missed) as missed
    from first_tries group by 1, 2, 3 having count(*) >= 3
) result
