alter table jobs
    -- Whether its member asked for its text as it is written.
    add column streams boolean not null default false,
    -- Whether any has been sent. From then on, deleting its subject no longer cancels the charge.
    add column shown boolean not null default false;

-- The times of the last three failed jobs that had shown text, newest first.
alter table members add column spoilt timestamptz[] not null default '{}';
