create table members (
    id uuid primary key,
    name text not null,
    tokens bigint not null check (tokens >= 0),
    -- Raised by every change to the member's interviews. It fences a submit and orders statuses.
    version bigint not null default 0,
    -- The times of the last five failed answers, newest first.
    failures timestamptz[] not null default '{}',
    created_at timestamptz not null default now()
) with (fillfactor = 70);

create table access_tokens (
    hash bytea primary key,
    member uuid not null references members
);

-- A deleted interview keeps its rows for the audit, with every text set to null.
create table interviews (
    id uuid primary key,
    member uuid not null references members,
    position bigint generated always as identity,
    deleted boolean not null default false,
    topic text,
    topic_name text,
    questions integer not null,
    level text,
    language text not null,
    resume text,
    job_description text,
    -- The turn to answer next; null once finished.
    current integer,
    score integer not null default 0,
    graded integer not null default 0,
    summary text,
    idempotency_key text,
    request_hash bytea,
    started_at timestamptz not null default now()
) with (fillfactor = 80);

create index interviews_by_member on interviews (member, position) where not deleted;
create unique index interviews_once on interviews (member, idempotency_key) where idempotency_key is not null;

-- A pending turn is also the job that grades it.
create table turns (
    interview uuid not null references interviews,
    member uuid not null,
    n integer not null,
    retake_of integer,
    skipped boolean not null default false,
    question text,
    hint text,
    answer text,
    state text check (state in ('pending', 'completed', 'failed')),
    rank text,
    feedback text,
    strengths text[],
    gaps text[],
    strong_answer text,
    error text,
    next_n integer,
    -- The member's version when the status last changed; 0 until it is answered.
    version bigint not null default 0,
    attempt integer not null default 0,
    -- Takeovers from a node that let the lease expire.
    crashes integer not null default 0,
    needs_model boolean not null default false,
    -- Null on a pending turn that was handed over.
    node uuid,
    lease_until timestamptz,
    queue_position integer,
    request bigint,
    primary key (interview, n)
);

create unique index one_pending_answer on turns (member) where state = 'pending';

create table ledger (
    member uuid not null references members,
    position bigint generated always as identity,
    delta bigint not null,
    reason text not null,
    reference text,
    interview uuid,
    n integer,
    at timestamptz not null default now(),
    primary key (member, position)
);

create unique index one_charge_an_answer on ledger (interview, n) where interview is not null;
create unique index one_grant_a_reference on ledger (member, reference) where reference is not null;
