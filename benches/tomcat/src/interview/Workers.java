package interview;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.TaskThreadFactory;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

/** The two ways to run at most {@code limit} calls to the model at once. The rest wait in order. */
final class Workers {
    private static final int KEPT_THREADS = 100;

    private Workers() {}

    /** Tomcat's pool, which adds a thread only when all are busy. The JDK's fixed pool would start all 10,000. */
    static Executor pooled(int limit) {
        var queue = new TaskQueue();
        var pool = new ThreadPoolExecutor(Math.min(limit, KEPT_THREADS), limit, 60, TimeUnit.SECONDS, queue,
            new TaskThreadFactory("llm-", true, Thread.NORM_PRIORITY));
        queue.setParent(pool);
        return pool;
    }

    /** Virtual threads are not pooled: each call has its own, and a semaphore keeps the limit. */
    static Executor virtual(int limit) {
        var permits = new Semaphore(limit, true);
        return task -> Thread.startVirtualThread(() -> {
            permits.acquireUninterruptibly();
            try {
                task.run();
            } finally {
                permits.release();
            }
        });
    }
}
