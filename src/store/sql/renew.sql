-- Leases the jobs in $1 to node $2 for $3 seconds more, or hands them over if $2 is null.
-- Gives those that are no longer the caller's. A locked row is being finished or deleted, so it is not waited for.
with held as (
    select * from json_to_recordset($1)
        as h(member uuid, interview uuid, n integer, attempt integer, queue_position integer)
), ours as (
    select h.* from held h
    cross join lateral (
        select from turns
        where interview = h.interview and n = h.n and attempt = h.attempt and node is not null
        for no key update skip locked
    ) locked
), renewed as (
    update turns t
    set node = $2, lease_until = now() + make_interval(secs => $3), queue_position = o.queue_position
    from ours o
    where t.interview = o.interview and t.n = o.n
)
select to_json(h) from held h
where (select attempt = h.attempt and state = 'pending' from turns where interview = h.interview and n = h.n) is not true
