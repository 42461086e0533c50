-- One statement, so one snapshot: it is safe beside running servers.
with fault as (
    select format('member %s has a balance of %s, but a ledger that sums to %s', m.id, m.tokens, coalesce(l.total, 0)) as text
    from members m
    left join (select member, sum(delta) as total from ledger group by member) l on l.member = m.id
    where m.tokens <> coalesce(l.total, 0) or m.tokens < 0
    union all
    select format('answer %s of interview %s %s', coalesce(t.n, l.n), coalesce(t.interview, l.interview), case
        when l.member is null then 'is completed but was not charged'
        when t.member is null then 'was charged but is not completed'
        when l.member <> t.member then 'was charged to another member'
        else format('was charged %s tokens', -l.delta)
    end)
    from (select member, interview, n from turns where state = 'completed') t
    full join (
        select member, interview, n, sum(delta) as delta from ledger where reason = 'answer' group by member, interview, n
    ) l on l.interview = t.interview and l.n = t.n
    where l.member is distinct from t.member or l.delta <> -1
    union all
    select format('answer %s of interview %s %s', t.n, t.interview, case
        when t.member <> i.member then 'is not by the interview''s member'
        when t.rank is null then 'is completed but has no grade'
        else 'has a grade but is not completed'
    end)
    from turns t join interviews i on i.id = t.interview
    where t.member <> i.member or (t.rank is not null) <> (t.state is not distinct from 'completed')
    union all
    select format('member %s lost %s tokens to a %s, not to an answer', member, -delta, reason)
    from ledger where reason <> 'answer' and delta < 0
)
select json_build_object(
    'members', (select count(*) from members),
    'charges', (select count(*) from ledger where reason = 'answer'),
    'pending', (select count(*) from turns where state = 'pending'),
    'fault_count', (select count(*) from fault),
    'faults', array(select text from fault limit 100)
)
