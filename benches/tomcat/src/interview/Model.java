package interview;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * An OpenAI-compatible model, called on the caller's thread with no hand-over to another. The JDK keeps the
 * connections, and repeats a request once on a new one if the server has closed the old.
 */
final class Model {
    record Verdict(String rank, String feedback, String nextQuestion) {}

    record Message(String role, String content) {}

    private static final int TIMEOUT_MILLIS = 120_000;
    private static final Message SYSTEM =
        new Message("system", "Grade the last answer and ask one follow-up question.");
    private static final String FORMAT = """
        {"type": "json_schema", "json_schema": {"name": "verdict", "strict": true, "schema": {
          "type": "object",
          "properties": {
            "rank": {"type": "string", "enum": ["A", "B", "C", "D", "F"]},
            "feedback": {"type": "string"},
            "next_question": {"type": "string"}},
          "required": ["rank", "feedback", "next_question"],
          "additionalProperties": false}}}""";

    private final JsonNode format = Json.MAPPER.readTree(FORMAT);
    private final URL url;

    Model(Settings settings) throws IOException, GeneralSecurityException {
        url = URI.create(settings.model() + "/chat/completions").toURL();
        // The defaults keep 5 connections for 5 s, so nearly every call would pay for a handshake.
        System.setProperty("http.maxConnections", String.valueOf(settings.llmWorkers()));
        System.setProperty("http.keepAlive.time.server", "60");
        if (!settings.trustedFile().isEmpty()) trustOnly(Path.of(settings.trustedFile()));
    }

    Verdict ask(List<Answers.Exchange> history) throws IOException {
        var messages = new ArrayList<>(List.of(SYSTEM));
        for (var exchange : history) {
            messages.add(new Message("assistant", exchange.question()));
            messages.add(new Message("user", exchange.answer()));
        }
        JsonNode reply = post(Map.of("model", "mock", "messages", messages, "response_format", format));
        JsonNode verdict = Json.MAPPER.readTree(reply.requiredAt("/choices/0/message/content").asText());
        return new Verdict(verdict.required("rank").asText(), verdict.required("feedback").asText(),
            verdict.required("next_question").asText());
    }

    private JsonNode post(Object body) throws IOException {
        var call = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        call.setReadTimeout(TIMEOUT_MILLIS);
        call.setDoOutput(true);
        call.setRequestProperty("Content-Type", "application/json");
        Json.MAPPER.writeValue(call.getOutputStream(), body);
        int status = call.getResponseCode();
        // A connection is kept only if its reply was read to the end.
        try (InputStream reply = status < 400 ? call.getInputStream() : call.getErrorStream()) {
            byte[] bytes = reply == null ? new byte[0] : reply.readAllBytes();
            if (status != 200) throw new IOException("the model answered " + status);
            return Json.MAPPER.readTree(bytes);
        }
    }

    private static void trustOnly(Path pemFile) throws IOException, GeneralSecurityException {
        var authorities = KeyStore.getInstance(KeyStore.getDefaultType());
        authorities.load(null, null);
        try (InputStream pem = Files.newInputStream(pemFile)) {
            for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                authorities.setCertificateEntry("authority-" + authorities.size(), certificate);
            }
        }
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities);
        var tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        HttpsURLConnection.setDefaultSSLSocketFactory(tls.getSocketFactory());
    }
}
