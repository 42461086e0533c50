-- For each key in $1, the statuses newer than `since`: of turn `n`, or of every turn if that is null.
select to_json(result) from (
    select k.index, t.n, t.version, case when t.question is not null then (
        select s from (
            select t.n, t.state, t.rank, t.feedback, t.strengths, t.gaps, t.strong_answer, t.error, t.next_n,
                t.queue_position, (select question from turns where interview = t.interview and n = t.next_n) as next_question
        ) s
    ) end as status
    from json_to_recordset($1) as k(index integer, member uuid, interview uuid, n integer, since bigint)
    cross join lateral (
        select * from turns
        where interview = k.interview and n between coalesce(k.n, 1) and coalesce(k.n, 2147483647)
        offset 0
    ) t
    where t.member = k.member and t.version > k.since
    order by t.version
) result
