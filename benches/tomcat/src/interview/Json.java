package interview;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

/** The one mapper, and the checks on a request's fields. */
final class Json {
    static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() {}

    static String text(JsonNode body, String field, int longest) {
        String text = body.path(field).textValue();
        if (text == null || text.isBlank() || text.codePointCount(0, text.length()) > longest) {
            throw Problem.invalid(field + " must be text of 1 to " + longest + " characters");
        }
        return text;
    }

    static int number(JsonNode body, String field, int least) {
        JsonNode number = body.path(field);
        if (!number.isInt() || number.intValue() < least) {
            throw Problem.invalid(field + " must be a whole number from " + least);
        }
        return number.intValue();
    }
}
