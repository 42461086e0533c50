-- Two scripts for the tables named in $1: one to run before they are loaded, and one after. Without foreign keys, the
-- tables load in any order. A trigger has had its effect already. An index is built faster than it is kept up.
with ours as (
    select oid, oid::regclass as name, relkind from pg_class
    where relname::text = any($1::text[]) and pg_table_is_visible(oid)
), steps (step, suspend, resume) as (
    select 1, format('alter table %s drop constraint %I', name, conname),
        format('alter table %s add constraint %I %s', name, conname, pg_get_constraintdef(c.oid))
    from ours join pg_constraint c on conrelid = ours.oid where conparentid = 0 and (contype = 'f' or not convalidated)
    union all
    select 2, format('alter table %s disable trigger %I', name, tgname), format('alter table %s enable trigger %I', name, tgname)
    from ours join pg_trigger on tgrelid = ours.oid where not tgisinternal and tgenabled = 'O'
    union all
    select 3, format('drop index %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    from ours join pg_index on indrelid = ours.oid
    where relkind = 'r' and not exists (select from pg_constraint where conindid = indexrelid and contype <> 'f')
)
select json_build_array(
    coalesce(string_agg(suspend, '; ' order by step), ''), coalesce(string_agg(resume, '; ' order by step desc), '')
) from steps
