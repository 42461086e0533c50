package interview;

import java.net.URI;
import java.util.List;

/** The mode, and viva's variables with viva's defaults. */
record Settings(
    boolean virtual, boolean cached, URI listen, String adminKey, URI database, URI redis, URI model,
    String trustedFile, int httpWorkers, int maxConnections, int dbPool, int llmWorkers, int llmQueue) {

    static Settings read(String[] args) {
        if (args.length != 1 || !List.of("threads", "virtual", "uncached").contains(args[0])) {
            throw new IllegalArgumentException("give one mode: threads, virtual or uncached");
        }
        return new Settings(
            args[0].equals("virtual"),
            !args[0].equals("uncached"),
            URI.create("//" + matching("VIVA_LISTEN", "127.0.0.1:8080", ".+:\\d{1,5}", "HOST:PORT")),
            matching("VIVA_ADMIN_KEY", "", ".+", "set"),
            url("DATABASE_URL", "postgres(ql)?://.+@.+:\\d+/.+", "postgres://USER[:PASSWORD]@HOST:PORT/NAME"),
            url("REDIS_URL", "redis://[^@/]+:\\d+/?", "redis://HOST:PORT"),
            url("VIVA_LLM_URL", "https?://.*[^/]", "like https://HOST/v1"),
            variable("SSL_CERT_FILE", ""),
            count("VIVA_HTTP_WORKERS", 30, 1),
            count("VIVA_MAX_CONNECTIONS", 16_000, 1),
            count("VIVA_DB_POOL", 10, 1),
            count("VIVA_LLM_WORKERS", 100, 1),
            count("VIVA_LLM_QUEUE", 1000, 0));
    }

    private static URI url(String name, String pattern, String form) {
        return URI.create(matching(name, "", pattern, form));
    }

    private static int count(String name, int fallback, int least) {
        int count = Integer.parseInt(matching(name, String.valueOf(fallback), "\\d{1,9}", "a whole number"));
        if (count < least) throw new IllegalArgumentException(name + " must be at least " + least);
        return count;
    }

    private static String matching(String name, String fallback, String pattern, String form) {
        String value = variable(name, fallback);
        if (!value.matches(pattern)) throw new IllegalArgumentException(name + " must be " + form);
        return value;
    }

    private static String variable(String name, String fallback) {
        return System.getenv().getOrDefault(name, fallback);
    }
}
