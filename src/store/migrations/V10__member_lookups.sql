-- The name without case or stray spaces, to find a member by. Null where only viva can work it out.
alter table members add column folded_name text;

update members set folded_name = coalesce(login, lower(name collate "C"))
where login is not null or name ~ '^[!-~]+( [!-~]+)*$';

create index members_by_name on members (folded_name);
create index ranked_members on members (id) where in_ranking;
