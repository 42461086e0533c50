-- Rows in the first schema: a member with one answer graded, and one handed over at shutdown.
insert into members (id, name, tokens, version) values ('00000000-0000-4000-8000-000000000001', 'Early', 4, 3);
insert into access_tokens select sha256('an-early-key'), id from members;
insert into interviews (id, member, topic, topic_name, questions, language, current, score, graded)
select '00000000-0000-4000-8000-000000000002', id, 'databases', 'Databases', 2, 'en', 2, 20, 1 from members;
insert into turns (interview, member, n, question, answer, state, rank, feedback, next_n, version, attempt)
select id, member, 1, 'First?', '첫 답변', 'completed', 'A', 'Good.', 2, 2, 1 from interviews;
insert into turns (interview, member, n, question, answer, state, version, attempt, needs_model, lease_until)
select id, member, 2, 'Second?', 'pending', 'pending', 3, 1, true, now() from interviews;
insert into ledger (member, delta, reason) select id, 5, 'grant' from members;
insert into ledger (member, delta, reason, interview, n) select member, -1, 'answer', id, 1 from interviews;
