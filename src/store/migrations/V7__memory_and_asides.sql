-- A hash of each stock question that the member has been asked, latest first.
alter table members add column seen integer[] not null default '{}';

create function remember(seen integer[], mark integer) returns integer[] language sql immutable as $$
    select case when mark is null then seen else (mark || array_remove(seen, mark))[1:1000] end
$$;

alter table interviews
    add column title text,
    add column answer_seconds integer,
    add column exam boolean not null default false,
    add column in_order boolean not null default false,
    add column review boolean not null default false,
    -- Which questions to ask.
    add column script json not null default '{}';

-- What the model is told of the member's earlier interviews. In `interviews`, it would be written again with each grade.
create table briefings (
    interview uuid primary key,
    notes json not null
);

alter table turns
    -- Null if it is the interview's.
    add column topic text,
    -- Whether the model may write a question in this one's place.
    add column writable boolean not null default false,
    -- Whether its member chose to skip it. One that was open at an early end is only `skipped`.
    add column passed boolean not null default false,
    add column closed_at timestamptz;

-- The priced jobs that are not answers: a reply to a remark, and a question that the model writes.
create table asides (
    interview uuid not null,
    kind text not null,
    n integer not null,
    member uuid not null,
    turn integer not null,
    version bigint not null,
    state text not null check (state in ('pending', 'completed', 'failed')),
    text text,
    reply text,
    error text,
    error_reason text,
    primary key (interview, kind, n)
);
