use std::time::{Duration, Instant};

use http::HeaderMap;
use serde_json::json;
use viva::llm::wire::{Retry, Setback};
use viva::llm::{Cause, Failure};

use crate::support::*;

fn decode(status: u16, headers: &[(&'static str, &str)], body: &str) -> (Cause, Retry) {
    let headers: HeaderMap =
        headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
    let setback = local().call(&prompt()).decode(status, &headers, body.as_bytes()).unwrap_err();
    (setback.failure.cause, setback.retry)
}

#[test]
fn only_errors_that_can_pass_are_retried() {
    use Cause::*;
    use Retry::{Backoff, Never};
    for (status, body, expected) in [
        (500, "", (Unavailable, Backoff)),
        (502, "<html>Bad gateway</html>", (Unavailable, Backoff)),
        (529, r#"{"type":"error","error":{"type":"overloaded_error"}}"#, (Unavailable, Backoff)),
        (408, "", (Unavailable, Backoff)),
        (409, "", (Unavailable, Backoff)),
        (424, "", (Unavailable, Never)),
        (429, r#"{"error":{"code":"rate_limit_exceeded"}}"#, (RateLimited, Backoff)),
        (429, r#"{"error":{"type":"insufficient_quota"}}"#, (Quota, Never)),
        (429, r#"{"error":{"code":"project_spend_limit_exceeded"}}"#, (Quota, Never)),
        (429, r#"{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}"#, (Quota, Never)),
        (429, r#"{"message":"Too many tokens per day"}"#, (Quota, Never)),
        (429, r#"{"error":{"message":"Rate limit exceeded: free-models-per-day"}}"#, (Quota, Never)),
        (429, r#"{"error":{"message":"Limit on requests per day (RPD). Please try again in 9s."}}"#, (Quota, Never)),
        (403, r#"{"error":{"message":"Key limit exceeded (total limit)"}}"#, (Quota, Never)),
        (403, r#"{"error":{"message":"m requires moderation on X. Your input was flagged"}}"#, (Refused, Never)),
        (400, r#"{"error":{"code":"content_policy_violation","message":"on response_format"}}"#, (Refused, Never)),
        (400, r#"[{"error":{"details":[{"reason":"API_KEY_INVALID"}]}}]"#, (Unauthorized, Never)),
        (200, r#"data: {"type":"error","error":{"type":"overloaded_error"}}"#, (Unavailable, Backoff)),
        (402, "", (Quota, Never)),
        (401, "", (Unauthorized, Never)),
        (403, "", (Unauthorized, Never)),
        (400, r#"[{"error":{"code":400,"message":"no"}}]"#, (Rejected, Never)),
        (400, r#"{"error":{"code":"content_filter"}}"#, (Refused, Never)),
        (413, "", (Rejected, Never)),
        (422, r#"{"error":"no"}"#, (Rejected, Never)),
        (200, r#"{"error":{"code":"429"}}"#, (RateLimited, Backoff)),
        (200, r#"{"error":"Unexpected endpoint"}"#, (Unavailable, Never)),
        (200, r#"{"choices":[{"finish_reason":"error","error":{"code":502}}]}"#, (Unavailable, Backoff)),
    ] {
        assert_eq!(decode(status, &[], body), expected, "{status} {body}");
    }
}

#[test]
fn the_servers_advice_is_read_in_every_form() {
    let after = |millis| Retry::After(Duration::from_millis(millis));
    let date = ("date", "Fri, 02 Jan 2026 03:04:05 GMT");
    for (status, headers, expected) in [
        (429, &[("retry-after", "7")][..], after(7000)),
        (429, &[("retry-after", "1.5")], after(1500)),
        (429, &[("retry-after", "7"), ("retry-after-ms", "250")], after(250)),
        (503, &[("x-amz-retry-after", "500")], after(500)),
        (503, &[("retry-after", "Fri, 02 Jan 2026 03:04:35 GMT"), date], after(30_000)),
        (503, &[("retry-after", "Fri, 02 Jan 2026 03:04:00 GMT"), date], Retry::Backoff),
        (503, &[("retry-after", "-1")], Retry::Backoff),
        (503, &[("retry-after", "NaN")], Retry::Backoff),
        (402, &[("retry-after", "2")], after(2000)),
        (401, &[("retry-after", "2")], Retry::Never),
        (500, &[("x-should-retry", "false")], Retry::Never),
        (400, &[("x-should-retry", "true")], Retry::Backoff),
    ] {
        assert_eq!(decode(status, headers, "").1, expected, "{status} {headers:?}");
    }
}

#[test]
fn a_wait_in_the_body_is_read_unless_the_quota_is_a_days() {
    let gemini = |quota: &str, message: &str| {
        let details = json!([{"violations": [{"quotaId": quota}]}, {"retryDelay": "17s"}]);
        format!("{:#}", json!([{"error": {"code": 429, "message": message, "details": details}}]))
    };
    let minute = "GenerateRequestsPerMinutePerProjectPerModel-FreeTier";
    let says = |message: &str| json!({"error": {"message": message}}).to_string();
    for (body, millis) in [
        (gemini(minute, "You exceeded your current quota, please check your plan and billing details."), 17_000),
        (gemini(minute, "Please retry in 17.5s."), 17_500),
        (json!({"error": {"metadata": {"raw": gemini(minute, "")}}}).to_string(), 17_000),
        (says("Please try again in 1m2.5s. Visit the console"), 62_500),
        (says("Please try again in 250ms."), 250),
        (says("Please retry after 6 seconds."), 6000),
    ] {
        assert_eq!(
            decode(429, &[], &body),
            (Cause::RateLimited, Retry::After(Duration::from_millis(millis))),
            "{body}"
        );
    }
    assert_eq!(decode(429, &[], &says("Try again in a while")).1, Retry::Backoff);
    assert_eq!(decode(429, &[], &gemini(&minute.replace("Minute", "Day"), "")), (Cause::Quota, Retry::Never));
}

#[test]
fn an_error_with_a_known_remedy_names_it() {
    for (message, remedy) in [
        ("anthropic-workspace-id is required when authenticating with this key", "ANTHROPIC_WORKSPACE_ID"),
        ("On-demand throughput isn't supported. Retry with the ID of an inference profile.", "--llm-model"),
    ] {
        let failure = ask([reply(400, json!({"message": message}))]).0.unwrap_err();
        assert!(failure.detail.contains(remedy), "{failure}");
    }
}

#[test]
fn waits_grow_and_attempts_end() {
    let (wire, prompt) = (local(), prompt());
    let mut call = wire.call(&prompt);
    let setback = || Setback { failure: Failure::new(Cause::Unreachable, "closed"), retry: Retry::Reconnect };
    for range in [0..=0, 375..=500, 750..=1000] {
        assert!(range.contains(&call.wait_after(setback(), Duration::MAX).unwrap().as_millis()));
    }
    assert_eq!(call.wait_after(setback(), Duration::MAX).unwrap_err().to_string(), "closed (4 attempts)");
}

#[test]
fn retry_after_is_waited_out() {
    let start = Instant::now();
    let (outcome, seen) = ask([Step::Send(raw(429, "Retry-After: 1\r\n", "")), good()]);
    assert_eq!((outcome.unwrap().json, seen), (verdict(), 2));
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_wait_past_the_deadline_fails_now_with_the_real_cause() {
    for seconds in ["3600", "18000000000000000000"] {
        let (outcome, seen) = ask([Step::Send(raw(429, &format!("Retry-After: {seconds}\r\n"), "")), good()]);
        let failure = outcome.unwrap_err();
        assert_eq!((failure.cause, seen), (Cause::RateLimited, 1));
        assert!(failure.detail.contains("--llm-timeout"), "{failure}");
    }
}

#[test]
fn silence_ends_at_the_deadline() {
    let half_a_body = Step::Send("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{".into());
    for step in [Step::Hang, half_a_body] {
        let script = Script::new([step]);
        let failure = client("openai", &script.url, "--llm-timeout 300ms").ask(&prompt()).unwrap_err();
        assert_eq!(failure.cause, Cause::Timeout, "{failure}");
    }
}

#[test]
fn a_retry_reuses_the_connection() {
    let script = Script::new([reply(503, json!({})), good()]);
    client("openai", &script.url, "").ask(&prompt()).unwrap();
    assert_eq!(Vec::from_iter(script.seen().iter().map(|seen| seen.connection)), [0, 0]);
}

#[test]
fn a_closed_port_is_named_as_the_cause() {
    let url = format!("http://{}", viva::local::reserve_address().unwrap());
    let failure = client("openai", &url, "").ask(&prompt()).unwrap_err();
    assert_eq!(failure.cause, Cause::Unreachable);
    assert!(failure.detail.contains("refused") && failure.detail.ends_with("(3 attempts)"), "{failure}");
}
