package interview;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The routes, as one servlet. */
@SuppressWarnings("serial") // Servlets are Serializable, but this one is never serialized.
final class Api extends HttpServlet {
    private static final int LONGEST_WAIT_SECONDS = 120;
    private static final Object TOPICS = Map.of("topics", List.of(Map.of("id", "databases", "name", "Databases")));

    private final byte[] adminKey;
    private final Members members;
    private final Logins logins;
    private final Interviews interviews;
    private final Grading grading;
    private final Statuses statuses;

    Api(String adminKey, Members members, Logins logins, Interviews interviews, Grading grading, Statuses statuses) {
        this.adminKey = adminKey.getBytes(UTF_8);
        this.members = members;
        this.logins = logins;
        this.interviews = interviews;
        this.grading = grading;
        this.statuses = statuses;
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        var reply = new Reply(response);
        try {
            route(request, reply);
        } catch (Problem problem) {
            reply.refuse(problem);
        } catch (JacksonException e) {
            reply.refuse(Problem.invalid(e.getOriginalMessage()));
        } catch (IOException | SQLException e) {
            log(request.getRequestURI(), e);
            reply.refuse(new Problem(500, "internal", e.toString()));
        }
    }

    private void route(HttpServletRequest request, Reply reply) throws IOException, SQLException {
        String method = request.getMethod(), path = request.getRequestURI();
        if (path.startsWith("/v1/interviews/")) {
            routeInterview(request, path.substring("/v1/interviews/".length()).split("/"), reply);
            return;
        }
        switch (method + " " + path) {
            case "GET /healthz", "GET /readyz" -> reply.value(200, Map.of("status", "ok"));
            case "GET /v1/topics" -> reply.value(200, TOPICS);
            case "GET /v1/me" -> reply.value(200, members.find(member(request)));
            case "GET /v1/me/ledger" -> reply.value(200, Map.of("entries", members.ledger(member(request))));
            case "POST /v1/admin/members" -> {
                if (!MessageDigest.isEqual(adminKey, token(request).getBytes(UTF_8))) throw Problem.unauthorized();
                JsonNode body = body(request);
                String id = members.enrol(Json.text(body, "name", 200), Json.number(body, "tokens", 0));
                reply.value(201, Map.of("id", id, "access_token", logins.open(id)));
            }
            case "POST /v1/interviews" -> {
                String member = member(request);
                JsonNode body = body(request);
                String topic = Json.text(body, "topic", 200);
                reply.value(201, interviews.start(member, topic, Json.number(body, "questions", 1)));
            }
            default -> throw Problem.notFound("route");
        }
    }

    /** The path is {@code ID} or {@code ID/answers/N}. */
    private void routeInterview(HttpServletRequest request, String[] path, Reply reply)
            throws IOException, SQLException {
        String member = member(request), method = request.getMethod();
        if (path.length == 1 && method.equals("GET")) {
            reply.value(200, interviews.find(member, path[0]));
            return;
        }
        if (path.length != 3 || !path[1].equals("answers")) throw Problem.notFound("route");
        var turn = new Turn(member, path[0], number("the question", path[2]));
        switch (method) {
            case "PUT" -> reply.json(202, grading.submit(turn, Json.text(body(request), "text", 10_000)));
            case "GET" -> poll(request, turn, reply);
            default -> throw Problem.notFound("route");
        }
    }

    /** A long poll is parked, so it holds no thread. */
    private void poll(HttpServletRequest request, Turn turn, Reply reply) throws IOException {
        String wait = request.getParameter("wait");
        int seconds = wait == null ? 0 : Math.min(number("wait", wait), LONGEST_WAIT_SECONDS);
        CompletableFuture<String> status = statuses.read(turn, seconds);
        if (status.isDone()) {
            reply.json(200, status.join());
            return;
        }
        AsyncContext parked = request.startAsync();
        parked.setTimeout(0);
        status.thenAccept(json -> reply.json(200, json)).whenComplete((_, _) -> parked.complete());
    }

    private String member(HttpServletRequest request) throws IOException {
        return logins.member(token(request));
    }

    private static String token(HttpServletRequest request) {
        String header = request.getHeader("Authorization");
        if (header == null || !header.startsWith("Bearer ")) throw Problem.unauthorized();
        return header.substring("Bearer ".length());
    }

    private static JsonNode body(HttpServletRequest request) throws IOException {
        return Json.MAPPER.readTree(request.getInputStream());
    }

    private static int number(String name, String digits) {
        try {
            return Integer.parseInt(digits);
        } catch (NumberFormatException _) {
            throw Problem.invalid(name + " must be a whole number");
        }
    }
}
