package interview;

import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;

/** Starting and reading interviews. */
record Interviews(Db db) {
    private static final String FIRST_QUESTION = "What does an index cost?";

    Map<String, Object> start(String member, String topic, int questions) throws SQLException {
        String id = UUID.randomUUID().toString();
        return db.transaction(session -> {
            var interview = session.query(
                "insert into interviews (id, member, topic, questions) values (?, ?, ?, ?) returning *",
                id, member, topic, questions).getFirst();
            interview.put("turns", session.query(
                "insert into turns (interview, n, question) values (?, 1, ?) returning *", id, FIRST_QUESTION));
            return interview;
        });
    }

    Map<String, Object> find(String member, String id) throws SQLException {
        var found = db.query("select * from interviews where id = ? and member = ?", id, member);
        if (found.isEmpty()) throw Problem.notFound("interview");
        found.getFirst().put("turns", db.query("select * from turns where interview = ? order by n", id));
        return found.getFirst();
    }
}
