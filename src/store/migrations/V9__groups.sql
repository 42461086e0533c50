-- Each is the text of one or two question files. A new version makes every node read them again.
create table topics (
    id text primary key,
    files json not null,
    version uuid not null default gen_random_uuid()
);

create table assignments (
    id uuid primary key,
    topic text not null,
    name text not null,
    questions integer not null,
    due_at timestamptz not null,
    -- Set once, after it has closed. Figures that went on changing would give single members away.
    misses json
);

-- Likewise for each finished week, from a Monday in UTC.
create table weeks (
    start date primary key,
    misses json not null
);

alter table interviews
    add column assignment uuid,
    add column imported boolean not null default false;

create index interviews_by_assignment on interviews (assignment, member) where assignment is not null;

alter table members
    add column removed boolean not null default false,
    add column in_ranking boolean not null default false,
    -- The time of the last graded answer. The rest count up to that day, and within its week.
    add column practised_at timestamptz,
    add column streak integer not null default 0,
    add column week_answers integer not null default 0,
    add column week_good integer not null default 0;

create index removed_members on members (id) where removed;

create function utc_day(at timestamptz) returns date language sql immutable as $$
    select (at at time zone 'UTC')::date
$$;

create function utc_week(at timestamptz) returns date language sql immutable as $$
    select date_trunc('week', at at time zone 'UTC')::date
$$;

with days as (
    select member, utc_day(at) as day, max(at) as latest, count(*) as answers from ledger where reason = 'answer' group by 1, 2
), aged as (
    select *, max(latest) over (partition by member) as last, row_number() over (partition by member order by day desc) as age
    from days
)
update members m set practised_at = last, streak = a.streak, week_answers = a.answers
from (
    select member, last, count(*) filter (where utc_day(last) - day = age - 1) as streak,
        sum(answers) filter (where day >= utc_week(last)) as answers
    from aged group by 1, 2
) a
where a.member = m.id;

-- What the model's provider was asked for, by UTC day.
create table usage (
    day date not null,
    member uuid not null,
    calls bigint not null,
    failed bigint not null,
    input_tokens bigint not null,
    output_tokens bigint not null,
    primary key (day, member)
);

-- One row at most.
create table prices (
    one boolean primary key default true check (one),
    terms json not null
);
