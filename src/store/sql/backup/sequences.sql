-- The sequences that are named in $1, or belong to a table that is. They know no snapshot, so each is at or past every
-- value in the rows.
select coalesce(json_object_agg(s.relname, last_value), '{}')
from pg_class s
join pg_namespace n on n.oid = s.relnamespace
join pg_sequences on schemaname = nspname and sequencename = s.relname
where last_value is not null and pg_table_is_visible(s.oid) and (s.relname::text = any($1::text[]) or exists (
    select from pg_depend d join pg_class t on t.oid = d.refobjid
    where d.classid = 'pg_class'::regclass and d.objid = s.oid
        and d.refclassid = 'pg_class'::regclass and t.relname::text = any($1::text[])
))
