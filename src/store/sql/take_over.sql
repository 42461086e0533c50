-- Leases up to $1 abandoned jobs to node $2 for $3 seconds. $4 says whether it has a model.
-- A job that was handed over is free at once; any other only if its lease ended before $5, which may be null.
-- $6 lists the interviews that the node holds.
with abandoned as (
    select interview, n from turns
    where state = 'pending'
      and (node is null or lease_until < $5)
      and ($4 or not needs_model)
      and interview <> all($6)
    order by lease_until
    limit $1
    for no key update skip locked
), job as (
    update turns t
    set attempt = t.attempt + 1, crashes = t.crashes + (t.node is not null)::integer,
        node = $2, lease_until = now() + make_interval(secs => $3), queue_position = null
    from abandoned a
    where t.interview = a.interview and t.n = a.n
    returning 0 as index, t.*
)
