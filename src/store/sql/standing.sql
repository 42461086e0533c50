-- For each answer in $1, in order, the facts that decide whether it may be taken.
select to_json(result) from (
    select i.id is not null as interview_exists, i.current, t.state, coalesce(t.answer = a.text, false) as same_text,
        (select true from turns where member = a.member and state = 'pending') is not null as busy,
        m.tokens, m.owner,
        case when m.failures[5] > now() - interval '1 minute'
            then ceil(extract(epoch from m.failures[5] + interval '1 minute' - now()))::integer
        end as throttled_for
    from json_to_recordset($1) as a(index integer, member uuid, interview uuid, n integer, text text)
    left join members m on m.id = a.member
    left join interviews i on i.id = a.interview and i.member is not distinct from a.member and not i.deleted
    left join turns t on t.interview = i.id and t.n = a.n
    order by a.index
) result
