package interview;

import com.zaxxer.hikari.HikariDataSource;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Postgres through HikariCP. The driver prepares a statement on the server once a connection has run it 5 times. */
final class Db {
    interface Work<T> {
        T run(Session session) throws SQLException;
    }

    private static final String SCHEMA = """
        -- Nodes that start together take turns.
        select pg_advisory_xact_lock(1);
        create table if not exists members (id text primary key, name text, tokens int check (tokens >= 0));
        create table if not exists interviews (id text primary key, member text references members,
            topic text, questions int, score int default 0, state text default 'active', summary text);
        create table if not exists turns (interview text references interviews, n int, question text,
            answer text, state text, rank text, feedback text, primary key (interview, n));
        create table if not exists ledger (id bigserial primary key, member text references members,
            delta int, reason text, at timestamptz default now());
        create index if not exists ledger_member on ledger (member, id)""";

    private final HikariDataSource pool = new HikariDataSource();

    Db(URI url, int size) throws SQLException {
        String[] login = url.getUserInfo().split(":", 2);
        String options = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
        pool.setJdbcUrl("jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + url.getRawPath() + options);
        pool.setUsername(login[0]);
        if (login.length > 1) pool.setPassword(login[1]);
        pool.setMaximumPoolSize(size);
        // A node that is paused in a transaction must not hold its locks for ever.
        pool.setConnectionInitSql("set idle_in_transaction_session_timeout = '10s'");
        transaction(session -> session.run(SCHEMA));
    }

    List<Map<String, Object>> query(String sql, Object... values) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return new Session(connection).query(sql, values);
        }
    }

    /** If the work throws, HikariCP rolls back as it takes the connection back. */
    <T> T transaction(Work<T> work) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            T result = work.run(new Session(connection));
            connection.commit();
            return result;
        }
    }

    record Session(Connection connection) {
        /** Gives the number of rows changed. */
        int run(String sql, Object... values) throws SQLException {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                execute(statement, values);
                return statement.getUpdateCount();
            }
        }

        List<Map<String, Object>> query(String sql, Object... values) throws SQLException {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                execute(statement, values);
                ResultSet result = statement.getResultSet();
                ResultSetMetaData columns = result.getMetaData();
                var rows = new ArrayList<Map<String, Object>>();
                while (result.next()) {
                    var row = new LinkedHashMap<String, Object>();
                    for (int i = 1; i <= columns.getColumnCount(); i++) {
                        row.put(columns.getColumnLabel(i), result.getObject(i));
                    }
                    rows.add(row);
                }
                return rows;
            }
        }

        private static void execute(PreparedStatement statement, Object[] values) throws SQLException {
            for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
            statement.execute();
        }
    }
}
