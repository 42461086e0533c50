package interview;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Each answer's status, as JSON. Redis has them for every node. Like viva's src/jobs/leased.rs, a node answers from
 * memory for the answers that it holds, until they end.
 */
final class Statuses {
    private record Held(String pending, CompletableFuture<String> result) {}

    private static final String LIFETIME_SECONDS = "300";

    private final Map<Turn, Held> held = new ConcurrentHashMap<>();
    private final Redis redis;
    private final boolean cached;

    Statuses(Redis redis, boolean cached) {
        this.redis = redis;
        this.cached = cached;
    }

    /** Gives the pending status. {@link #end} must follow. */
    String begin(Turn turn) throws IOException {
        String pending = Json.MAPPER.writeValueAsString(Map.of("n", turn.n(), "state", "pending"));
        publish(turn, pending);
        held.putIfAbsent(turn, new Held(pending, new CompletableFuture<>()));
        return pending;
    }

    /** Redis is told before the long polls, so that a client's next read is no older. */
    void end(Turn turn, String status) throws IOException {
        try {
            publish(turn, status);
        } finally {
            Held ended = held.remove(turn);
            if (ended != null) ended.result().complete(status);
        }
    }

    /** Waits up to {@code seconds} for the result, if this node holds the answer. */
    CompletableFuture<String> read(Turn turn, int seconds) throws IOException {
        Held own = held.get(turn);
        String status = cached && own != null ? own.pending() : redis.call("GET", key(turn));
        if (status == null) throw Problem.notFound("answer");
        if (own == null || seconds <= 0) return CompletableFuture.completedFuture(status);
        return own.result().copy().completeOnTimeout(status, seconds, TimeUnit.SECONDS);
    }

    private void publish(Turn turn, String status) throws IOException {
        redis.call("SET", key(turn), status, "EX", LIFETIME_SECONDS);
    }

    private static String key(Turn turn) {
        return "status:" + turn.member() + ":" + turn.interview() + ":" + turn.n();
    }
}
