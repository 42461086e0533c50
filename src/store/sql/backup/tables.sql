-- The tables among the names in $1, with the columns that can be written. A partition's rows come through its parent.
select coalesce(json_agg(json_build_object('name', relname, 'columns', (
    select json_agg(attname order by attnum) from pg_attribute
    where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = ''
)) order by relname), '[]')
from pg_class c
where relname::text = any($1::text[]) and relkind in ('r', 'p') and not relispartition and pg_table_is_visible(c.oid)
