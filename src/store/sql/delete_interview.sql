-- Erases interview $2 of member $1, whose row the caller has locked, and gives the member its room back.
-- The row stays, without its texts, only if the audit needs it for a charge.
with found as (
    select id, position, bytes, (select true from ledger where interview = $2 limit 1) is not null as was_charged
    from interviews where id = $2
), erased as (
    update interviews
    set deleted = true, current = null, topic = null, topic_name = null, resume = null, job_description = null,
        title = null, script = default, summary = null, idempotency_key = null, request_hash = null, bytes = 0
    where id = $2 and (select was_charged from found)
), forgotten as (
    -- The next ten may quote it.
    delete from briefings where interview in (
        select id from interviews where member = $1 and not deleted and position >= (select position from found)
        order by position limit 11
    )
), removed as (
    delete from interviews where id = $2 and not (select was_charged from found)
)
update members set stored = stored - (select bytes from found) where id = $1
