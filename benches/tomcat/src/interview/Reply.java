package interview;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;

/** Writes a JSON reply with its length, so that it leaves in one piece. */
record Reply(HttpServletResponse response) {
    void value(int status, Object value) throws IOException {
        send(status, Json.MAPPER.writeValueAsBytes(value));
    }

    void json(int status, String json) {
        send(status, json.getBytes(UTF_8));
    }

    void refuse(Problem problem) throws IOException {
        if (problem.status == 503) response.setHeader("Retry-After", "1");
        value(problem.status, Map.of("code", problem.code, "detail", problem.getMessage()));
    }

    private void send(int status, byte[] body) {
        response.setStatus(status);
        response.setContentType(status < 400 ? "application/json" : "application/problem+json");
        response.setContentLength(body.length);
        try {
            response.getOutputStream().write(body);
        } catch (IOException _) {
            // The client has left, so there is nobody to tell.
        }
    }
}
