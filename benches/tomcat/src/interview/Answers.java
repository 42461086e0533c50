package interview;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** An answer in Postgres: one transaction before the 202, and one for the verdict with its charge. */
record Answers(Db db) {
    record Exchange(String question, String answer) {}

    /** A stored answer, which is the last of {@code history}. */
    record Job(Turn turn, boolean endsInterview, List<Exchange> history) {}

    private static final Map<String, Integer> POINTS = Map.of("A", 20, "B", 10, "C", 0, "D", -10, "F", -20);

    Job store(Turn turn, String text) throws SQLException {
        return db.transaction(session -> {
            var found = session.query("""
                select questions, tokens from interviews i join members m on m.id = i.member
                where i.id = ? and i.member = ?""", turn.interview(), turn.member());
            if (found.isEmpty()) throw Problem.notFound("interview");
            if ((int) found.getFirst().get("tokens") < 1) throw new Problem(402, "no_tokens", "no tokens are left");
            int stored = session.run("""
                update turns set answer = ?, state = 'pending'
                where interview = ? and n = ? and state is distinct from 'completed'""",
                text, turn.interview(), turn.n());
            if (stored == 0) throw new Problem(409, "conflict", "that question is not open");
            var history = session
                .query("select question, answer from turns where interview = ? order by n", turn.interview())
                .stream().map(row -> new Exchange((String) row.get("question"), (String) row.get("answer"))).toList();
            return new Job(turn, turn.n() == (int) found.getFirst().get("questions"), history);
        });
    }

    /** Gives the next question, or null after the last. */
    String complete(Job job, Model.Verdict verdict) throws SQLException {
        Turn turn = job.turn();
        boolean last = job.endsInterview();
        return db.transaction(session -> {
            int completed = session.run("""
                update turns set state = 'completed', rank = ?, feedback = ?
                where interview = ? and n = ? and state = 'pending'""",
                verdict.rank(), verdict.feedback(), turn.interview(), turn.n());
            if (completed == 0) throw new Problem(409, "conflict", "the answer is no longer pending");
            if (!last) {
                session.run("insert into turns (interview, n, question) values (?, ?, ?)",
                    turn.interview(), turn.n() + 1, verdict.nextQuestion());
            }
            session.run("update interviews set score = score + ?, state = ?, summary = ? where id = ?",
                POINTS.get(verdict.rank()), last ? "finished" : "active", last ? verdict.feedback() : null,
                turn.interview());
            session.run("update members set tokens = tokens - 1 where id = ?", turn.member());
            session.run("insert into ledger (member, delta, reason) values (?, -1, 'answer')", turn.member());
            return last ? null : verdict.nextQuestion();
        });
    }

    void fail(Turn turn) throws SQLException {
        db.transaction(session -> session.run(
            "update turns set state = 'failed' where interview = ? and n = ? and state = 'pending'",
            turn.interview(), turn.n()));
    }
}
