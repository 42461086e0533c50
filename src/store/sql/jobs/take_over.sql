-- Leases up to $1 abandoned jobs to node $2 for $3 seconds, of those that need one of $4. $6 lists the members whose
-- jobs it holds. A job that was handed over is free at once; any other only if $5 is given, and its lease has ended.
with abandoned as (
    select member from jobs
    -- A lease from the future was given before the clock was put back. A live node would have renewed it since.
    where case when node is null or lease_until < $5 or ($5 is not null and leased_at > clock_timestamp())
        -- Only then, since $6 can be as long as the table.
        then kind = '{name}' and needs = any($4) and member <> all($6)
    end
    order by lease_until
    limit $1
    for no key update skip locked
), job as (
    update jobs j
    set attempt = j.attempt + 1, crashes = j.crashes + (j.node is not null)::integer,
        node = $2, leased_at = now(), lease_until = now() + make_interval(secs => $3), queue_position = null
    where j.member = any(array(select member from abandoned))
    returning j.*, null::text as input
)
select to_json(taken) from (
    select j.member, j.subject, j.n, j.version, j.attempt, j.crashes, j.streams, j.request, t.*
    from job j cross join lateral ({task}) t
) taken
