package interview;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/** An answer's life: lock the member, store it, ask the model off the request's thread, save, and tell. */
final class Grading {
    private static final System.Logger LOG = System.getLogger(Grading.class.getName());
    private static final String LOCK_SECONDS = "30";

    private final Answers answers;
    private final Redis redis;
    private final Statuses statuses;
    private final Model model;
    private final Executor workers;
    /** Places for answers, running or queued. */
    private final Semaphore room;

    Grading(Settings settings, Answers answers, Redis redis, Statuses statuses, Model model) {
        this.answers = answers;
        this.redis = redis;
        this.statuses = statuses;
        this.model = model;
        workers = settings.virtual() ? Workers.virtual(settings.llmWorkers()) : Workers.pooled(settings.llmWorkers());
        room = new Semaphore(settings.llmWorkers() + settings.llmQueue());
    }

    /** Gives the pending status, once the answer is committed. */
    String submit(Turn turn, String text) throws IOException, SQLException {
        if (!room.tryAcquire()) throw new Problem(503, "overloaded", "the model's queue is full");
        boolean locked = false;
        try {
            locked = redis.call("SET", lock(turn), turn.interview(), "NX", "EX", LOCK_SECONDS) != null;
            if (!locked) throw new Problem(409, "answer_in_progress", "another answer is being graded");
            Answers.Job job = answers.store(turn, text);
            String pending = statuses.begin(turn);
            workers.execute(() -> run(job));
            return pending;
        } catch (IOException | SQLException | RuntimeException e) {
            room.release();
            if (locked) unlock(turn);
            throw e;
        }
    }

    private void run(Answers.Job job) {
        try {
            String status = grade(job);
            // In this order, since a client sends its next answer as soon as it has the result.
            unlock(job.turn());
            statuses.end(job.turn(), status);
        } catch (IOException e) {
            LOG.log(Level.WARNING, "a result is not in Redis: " + e);
        } finally {
            room.release();
        }
    }

    /** Gives the final status. */
    private String grade(Answers.Job job) throws IOException {
        var status = Json.MAPPER.createObjectNode().put("n", job.turn().n());
        try {
            Model.Verdict verdict = model.ask(job.history());
            String next = answers.complete(job, verdict);
            status.put("state", "completed").put("rank", verdict.rank()).put("feedback", verdict.feedback())
                .put("next_question", next);
        } catch (IOException | SQLException | RuntimeException e) {
            status.put("state", "failed").put("error", e.toString());
            fail(job.turn());
        }
        return Json.MAPPER.writeValueAsString(status);
    }

    private void fail(Turn turn) {
        try {
            answers.fail(turn);
        } catch (SQLException e) {
            LOG.log(Level.WARNING, "a failure is not in Postgres: " + e);
        }
    }

    private void unlock(Turn turn) {
        try {
            redis.call("DEL", lock(turn));
        } catch (IOException e) {
            LOG.log(Level.WARNING, "a lock is left to expire: " + e);
        }
    }

    private static String lock(Turn turn) {
        return "lock:" + turn.member();
    }
}
