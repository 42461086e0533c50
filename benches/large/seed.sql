-- Gives member :'member' :interviews finished interviews, and shares :others among :members more members. Each has 5 answers,
-- three of them to the bank's :'questions', over the last ten weeks. A member's first five are assignments.
create temporary table people as select n, gen_random_uuid() as member from generate_series(0, :members - 1) n;
create temporary table sets as select n, gen_random_uuid() as assignment from generate_series(0, 4) n;
create temporary table seeded as
select gen_random_uuid() as id, member, assignment, now() - random() * interval '70 days' as at
from generate_series(0, :others - 1) k join people p on p.n = k % :members left join sets s on s.n = k / :members
union all
select gen_random_uuid(), :'member', null, now() - k * interval '10 minutes' from generate_series(1, :interviews) k;

insert into members (id, name, folded_name, tokens, practised_at) select member, 'Seeded', 'seeded', 0, now() from people;
insert into assignments select assignment, 'databases', 'Databases', 5, now() + (n - 2.5) * interval '7 days' from sets;
insert into usage select current_date - ago, member, 5, 0, 5000, 1000 from people, generate_series(0, 30) ago where n < 1000;

insert into interviews (id, member, topic, topic_name, questions, language, score, graded, summary, assignment, started_at)
select id, member, 'databases', 'Databases', 5, 'en', 0, 5, repeat('A summary. ', 20), assignment, at from seeded order by at;

insert into turns (
    interview, member, n, number, question, question_id, answer, state, rank, feedback, strengths, gaps, strong_answer,
    version, graded_by, closed_at
)
select id, member, n, n, repeat('A question? ', 6) || id || n,
    case when n <= 3 then (string_to_array(:'questions', ','))[1 + floor(random() * 12)] end,
    repeat(md5(id::text || n) || ' ', 12), 'completed', substr('ABCDF', 1 + floor(random() * 5)::integer, 1),
    repeat('Some feedback. ', 15), '{What was right}', '{What was missing}', repeat('A strong answer. ', 20), n, 'model', at
from seeded, generate_series(1, 5) n;

insert into ledger (member, delta, reason) select member, 5, 'grant' from seeded;
insert into ledger (member, delta, reason, interview, n)
select member, -1, 'answer', id, n from seeded, generate_series(1, 5) n;

vacuum analyze;
checkpoint;
