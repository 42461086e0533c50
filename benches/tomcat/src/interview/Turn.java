package interview;

/** Question {@code n} of a member's interview. */
record Turn(String member, String interview, int n) {}
