-- Ends each job in $1 that is still the caller's, with its effect and, if it is completed, its charge.
-- Gives the new version of each, or null for one whose rows another transaction has, which are not waited for.
with locked as materialized (
    select o.*, j.subject, j.n, j.shown,
        (select version + 1 from members where j.n is not null and id = o.member for no key update skip locked) as version
    from json_to_recordset($1::text::json)
        as o(index integer, member uuid, taken_at bigint, attempt integer, completed boolean, bytes bigint, {effect_fields})
    left join lateral (
        select subject, n, shown from jobs where member = o.member and (version, attempt) = (o.taken_at, o.attempt)
        for update skip locked
    ) j on true
    -- Always true. The planner then expects one row, and looks each up by key even while the tables are tiny.
    where o.index between 0 and 2147483647
), ended as (
    select * from locked where version is not null
), removed as (
    -- No join: `jobs` is often analysed while empty, and would then be read through for each batch.
    delete from jobs where member = any(array(select member from ended))
), paid as (
    update members m
    set version = e.version, tokens = m.tokens - e.completed::integer, stored = m.stored + e.bytes,
        failures = case when e.completed then m.failures else (now() || m.failures)[1:5] end,
        spoilt = case when e.shown and not e.completed then (now() || m.spoilt)[1:3] else m.spoilt end
        {member_effect}
    from ended e
    where m.id = e.member
), charged as (
    insert into ledger (member, delta, reason, interview, n)
    select member, -1, '{name}', subject, n from ended where completed
), {effect}
select to_json(result) from (
    select index, version from locked l
    where version is not null or (select (version, attempt) = (l.taken_at, l.attempt) from jobs where member = l.member)
) result
