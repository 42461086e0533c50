package interview;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Access tokens. Redis holds them, and this node remembers for a moment those that it has checked. */
final class Logins {
    /** As in viva's src/accounts/recent.rs. */
    private static final int LIFETIME_SECONDS = 5;

    private final Cache<String, String> recent =
        Caffeine.newBuilder().expireAfterWrite(LIFETIME_SECONDS, TimeUnit.SECONDS).executor(Runnable::run).build();
    private final Redis redis;
    private final boolean cached;

    Logins(Redis redis, boolean cached) {
        this.redis = redis;
        this.cached = cached;
    }

    String open(String member) throws IOException {
        String token = UUID.randomUUID().toString();
        redis.call("SET", key(token), member);
        return token;
    }

    String member(String token) throws IOException {
        String member = cached ? recent.getIfPresent(token) : null;
        if (member != null) return member;
        member = redis.call("GET", key(token));
        if (member == null) throw Problem.unauthorized();
        if (cached) recent.put(token, member);
        return member;
    }

    private static String key(String token) {
        return "login:" + token;
    }
}
