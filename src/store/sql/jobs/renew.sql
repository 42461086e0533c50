-- Leases the jobs in $1 to node $2 for $3 seconds more, or hands them over if $2 is null.
-- Gives the places of those that are no longer the caller's. A locked row is being ended, so it is not waited for.
with held as (
    select * from json_to_recordset($1)
        as h(index integer, member uuid, version bigint, attempt integer, queue_position integer)
    where h.index between 0 and 2147483647
), ours as materialized (
    select * from held h
    where (select true from jobs where member = h.member and (version, attempt) = (h.version, h.attempt)
        and node is not null for no key update skip locked)
), renewed as (
    -- No join, as in commit.sql.
    update jobs
    set node = $2, leased_at = now(), lease_until = now() + make_interval(secs => $3),
        queue_position = ((select jsonb_object_agg(member, queue_position) from ours) ->> member::text)::integer
    where member = any(array(select member from ours))
)
select to_json(index) from held h
where (select (version, attempt) = (h.version, h.attempt) from jobs where member = h.member) is not true
