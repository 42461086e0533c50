alter table members
    -- The name without case or stray spaces. Set once the member has a password.
    add column login text unique,
    add column password_hash text,
    add column owner boolean not null default false,
    -- The last UTC day on which the daily allowance was given.
    add column allowance_day date;

create unique index one_owner on members (owner) where owner;
create index members_by_age on members (created_at, id);

-- Null for a key that lasts until the password is reset.
alter table access_tokens add column expires_at timestamptz;

create index access_tokens_by_member on access_tokens (member);

-- A link with a member signs that member in. One without is an invitation.
create table links (
    hash bytea primary key,
    member uuid references members,
    uses_left integer not null check (uses_left >= 0),
    tokens bigint not null default 0,
    expires_at timestamptz not null
);

create table sign_in_tries (
    login text primary key,
    tries integer not null,
    until timestamptz not null
);
