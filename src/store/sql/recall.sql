-- For each interview in $1 that is about to start, what it needs of its member's past.
select to_json(result) from (
    select coalesce((select seen from members where id = p.member), '{}') as seen,
        array(
            select title from interviews where p.title is not null and member = p.member and not deleted
                and starts_with(title, p.title)
        ) as titles,
        coalesce(earlier.questions[1:8], '{}') as recent_questions,
        coalesce(earlier.gaps[1:5], '{}') as weak_points
    from json_to_recordset($1) as p(index integer, member uuid, topic text, title text, is_briefed boolean)
    cross join lateral (
        select array_agg(left(t.question, 160)) as questions,
            array_agg(left(t.gaps[1], 160) order by t.rank desc)
                filter (where t.rank <> 'A' and t.graded_by <> 'terms' and t.gaps[1] is not null) as gaps
        from (
            -- Deleting an interview erases the briefings of as many after it.
            select id from (
                select id, position, topic, exam and summary is null as held from interviews
                where p.is_briefed and member = p.member and not deleted
                order by position desc limit 10
            ) latest
            where not held
            order by topic = p.topic desc, position desc limit 2
        ) i
        cross join lateral (select * from turns where interview = i.id and retake_of is null offset 0) t
    ) earlier
    -- Always true. The planner then expects one row, and looks each up by key even while the tables are tiny.
    where p.index between 0 and 2147483647
    order by p.index
) result
