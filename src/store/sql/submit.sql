-- Stores each acceptable answer as a job leased to node $2 for $3 seconds. $4 says whether it needs a model.
-- `claimed` locks the member's row only if its version is the one that `eligible` saw,
-- so every check made on the snapshot still holds under the lock.
with eligible as (
    select distinct on (a.member) a.*, m.version
    from json_to_recordset($1) as a(index integer, member uuid, interview uuid, n integer, text text, request bigint)
    cross join lateral (select * from members where id = a.member offset 0) m
    where m.tokens > 0
      and coalesce(m.failures[5] <= now() - interval '1 minute', true)
      and a.n = (select current from interviews where id = a.interview and member = a.member)
      and (select true from turns where member = a.member and state = 'pending') is null
    order by a.member, a.index
), claimed as (
    update members m set version = m.version + 1
    from eligible e
    where m.id = e.member and m.version = e.version
    returning e.index, e.interview, e.n, e.text, e.request, m.version
), job as (
    update turns t
    set answer = c.text, state = 'pending', error = null, version = c.version, attempt = t.attempt + 1, crashes = 0,
        needs_model = $4, node = $2, lease_until = now() + make_interval(secs => $3), request = c.request
    from claimed c
    where t.interview = c.interview and t.n = c.n
    returning c.index, t.*
)
