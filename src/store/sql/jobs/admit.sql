-- Rules on each request in $1, and stores those that may run as jobs leased to node $2 for $3 seconds, which need $4.
-- $5 is a member's quota. A request with neither an objection nor a job met another change to its member.
with request as materialized (
    select r.*, m.version, ceil(extract(epoch from m.failures[5] + interval '1 minute' - now()))::integer as seconds,
        coalesce(({objection}), case
            when (select true from jobs where member = r.member) then 'busy'
            when m.tokens < 1 then case when m.owner then 'owner_has_no_tokens' else 'no_tokens' end
            -- A failure in the future is from before the clock was put back.
            when m.failures[5] between now() - interval '1 minute' and clock_timestamp() then 'throttled'
            when m.stored >= $5 then 'over_quota'
            when not r.has_place then 'no_place'
        end) as objection
    from json_to_recordset($1)
        as r(index integer, member uuid, subject uuid, n integer, input text, streams boolean, request bigint, has_place boolean)
    left join lateral (select * from members where id = r.member offset 0) m on true
    -- Always true. The planner then expects one row, and looks each up by key even while the tables are tiny.
    where r.index between 0 and 2147483647
), locked as materialized (
    -- With the version unchanged, all that was checked on the snapshot still holds under the lock.
    -- The row is not waited for: a backend that has stopped may hold it, and the others in the batch would wait too.
    select * from (select distinct on (member) * from request where objection is null order by member, index) r
    where version = (select version from members where id = r.member for no key update skip locked)
), job as (
    update members m set version = m.version + 1 from locked r where m.id = r.member
    returning r.index, r.member, r.subject, r.n, r.input, r.streams, r.request, m.version, 1 as attempt, 0 as crashes
), leased as (
    insert into jobs (member, kind, subject, n, version, needs, node, leased_at, lease_until, streams, request)
    select member, '{name}', subject, n, version, $4, $2, now(), now() + make_interval(secs => $3), streams, request
    from job
), {accept}
select to_json(ruling) from (select index, objection, seconds from request where objection is not null) ruling
union all
select to_json(ruling) from (
    select j.index,
        (select s from (select j.member, j.subject, j.n, j.version, j.attempt, j.crashes, j.streams, j.request, t.*) s) as job
    from job j cross join lateral ({task}) t
) ruling
