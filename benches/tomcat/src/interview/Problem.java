package interview;

/** A refusal that the client is told of. It has no stack trace, which would make overload costly. */
final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;
    final String code;

    Problem(int status, String code, String detail) {
        super(detail, null, false, false);
        this.status = status;
        this.code = code;
    }

    static Problem invalid(String detail) {
        return new Problem(400, "invalid_request", detail);
    }

    static Problem unauthorized() {
        return new Problem(401, "unauthorized", "the key is missing or wrong");
    }

    static Problem notFound(String what) {
        return new Problem(404, "not_found", "no such " + what);
    }
}
