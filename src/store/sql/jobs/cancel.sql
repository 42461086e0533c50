-- Ends member $1's job for subject $2. One that has shown text is charged, or reading would be free.
with ended as (
    delete from jobs where member = $1 and subject = $2 returning kind, n, shown
), charged as (
    insert into ledger (member, delta, reason, interview, n) select $1, -1, kind, $2, n from ended where shown
), paid as (
    update members
    set tokens = tokens - shown::integer, failures = case when shown then failures else (now() || failures)[1:5] end
    from ended where id = $1
)
select json_build_array(kind, n) from ended where shown
