package interview;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Members, their balances and their ledgers. */
record Members(Db db) {
    String enrol(String name, int tokens) throws SQLException {
        String id = UUID.randomUUID().toString();
        return db.transaction(session -> {
            session.run("insert into members (id, name, tokens) values (?, ?, ?)", id, name, tokens);
            session.run("insert into ledger (member, delta, reason) values (?, ?, 'grant')", id, tokens);
            return id;
        });
    }

    /** Like viva, it reads the balance from Postgres every time. */
    Map<String, Object> find(String id) throws SQLException {
        var found = db.query("select id, name, tokens from members where id = ?", id);
        if (found.isEmpty()) throw Problem.unauthorized();
        return found.getFirst();
    }

    List<Map<String, Object>> ledger(String id) throws SQLException {
        return db.query("select delta, reason, at::text from ledger where member = ? order by id desc", id);
    }
}
