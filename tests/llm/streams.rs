//! Replies that are read as they arrive.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use http::HeaderMap;
use serde_json::{Value, json};
use viva::llm::mock::{Behaviour, Latency, Mock};
use viva::llm::wire::{AMAZON_EVENTS, LiveReply, Retry, Setback};
use viva::llm::{Audience, Cause, Client, Failure};

use crate::support::*;

#[derive(Default)]
struct Reader(RefCell<Vec<String>>);

impl Audience for Reader {
    fn show(&self, text: &str) {
        self.0.borrow_mut().push(text.into());
    }

    fn departure(&self) -> Arc<AtomicBool> {
        Arc::default()
    }
}

/// The outcome, each text that was shown, and the output tokens.
pub fn stream(client: &Client) -> (Result<Value, Failure>, Vec<String>, u64) {
    let (reader, prompt) = (Reader::default(), prompt());
    let mut call = client.wire().call(&prompt);
    (client.stream(&mut call, "feedback", &reader), reader.0.take(), call.usage().output_tokens)
}

pub fn event(text: &str, stop: Option<&str>) -> String {
    format!("data: {}\r\n\r\n", json!({"choices": [{"delta": {"content": text}, "finish_reason": stop}]}))
}

fn amazon(kind: &'static str, name: (&'static str, &'static str), payload: Value) -> Vec<u8> {
    let headers =
        [(":message-type", kind), name].map(|(name, value)| Header::new(name, HeaderValue::String(value.into())));
    let mut bytes = Vec::new();
    write_message_to(&Message::new_from_parts(headers.into(), payload.to_string()), &mut bytes).unwrap();
    bytes
}

/// A media type, the events with `VERDICT`, those that end it, and an error.
type Sample = (&'static str, Vec<u8>, Vec<u8>, Vec<u8>);

fn streams() -> [Sample; 3] {
    let parts = || VERDICT.chars().map(String::from);
    let named = |data: Value| format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap());
    let block = |delta| named(json!({"type": "content_block_delta", "delta": delta}));
    let bedrock = |name, payload| amazon("event", (":event-type", name), payload);
    [
        (
            "text/event-stream",
            [": wait\n\ndata: {\"choices\":[]}\n\n".into()]
                .into_iter()
                .chain(parts().map(|text| event(&text, None)))
                .collect::<String>()
                .into(),
            (event("", Some("stop")) + "data: [DONE]").into(),
            b"data: {\"error\":{\"message\":\"overloaded\"}}\n\n".into(),
        ),
        (
            "text/event-stream",
            (block(json!({"type": "thinking_delta", "thinking": "{"}))
                + &String::from_iter(parts().map(|text| block(json!({"type": "text_delta", "text": text})))))
                .into(),
            named(json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}})).into(),
            named(json!({"type": "error", "error": {"type": "overloaded_error"}})).into(),
        ),
        (
            AMAZON_EVENTS,
            parts()
                .flat_map(|text| bedrock("contentBlockDelta", json!({"delta": {"text": text}, "p": "abc"})))
                .collect(),
            bedrock("messageStop", json!({"stopReason": "end_turn"})),
            amazon("exception", (":exception-type", "internalServerException"), json!({"message": "no"})),
        ),
    ]
}

fn read<'a>(media_type: &str, pieces: impl Iterator<Item = &'a [u8]>) -> Result<Value, Setback> {
    let headers = HeaderMap::from_iter([(http::header::CONTENT_TYPE, media_type.parse().unwrap())]);
    let mut reply = LiveReply::new(&headers);
    for piece in pieces {
        reply.push(piece);
        assert!(verdict()["feedback"].as_str().unwrap().starts_with(&*reply.so_far("feedback").unwrap_or_default()));
    }
    local().call(&prompt()).conclude(&headers, reply, None)
}

#[test]
fn any_split_of_the_same_bytes_gives_the_same_text() {
    let mut random = fastrand::Rng::with_seed(1);
    for (media_type, text, ending, _) in streams() {
        let bytes = [text, ending].concat();
        for longest in [1, 2, 7, 50, 400, 100_000].repeat(5) {
            let mut rest = &bytes[..];
            let pieces = std::iter::from_fn(|| rest.split_off(..random.usize(1..=longest).min(rest.len().max(1))));
            assert_eq!(read(media_type, pieces).unwrap(), verdict());
        }
    }
}

#[test]
fn a_stream_without_a_stop_reason_or_with_an_error_or_damage_has_failed_though_its_text_is_whole() {
    for (media_type, text, ending, error) in streams() {
        let cases: [(&[&[u8]], _); 4] = [
            (&[&text], Cause::Truncated),
            (&[&text, &ending[..ending.len() / 2]], Cause::Truncated),
            (&[&text, &error, &ending], Cause::Unavailable),
            (&[&text, b"data: {garbled\n\n", &ending], Cause::Truncated),
        ];
        for (pieces, cause) in cases {
            let Setback { failure, retry } = read(media_type, pieces.iter().copied()).unwrap_err();
            assert_eq!((failure.cause, retry), (cause, Retry::Never), "{media_type}");
        }
    }
}

#[test]
fn the_mock_streams_in_each_protocol() {
    let listener = viva::http::listen(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let behaviour =
        Behaviour { latency: Latency::fixed(Duration::ZERO), token_rate: Some(100), failure_rate: 0.0, seed: 0 };
    let mock = Mock::start(listener, behaviour).unwrap();
    for provider in ["openai", "anthropic", "bedrock"] {
        let (reply, shown, output_tokens) = stream(&client(provider, &url, ""));
        assert_eq!(shown.last().unwrap(), &reply.unwrap()["feedback"]);
        assert!(output_tokens > 20, "{provider}");
    }
    mock.stop();
}

#[test]
fn a_server_that_refuses_to_stream_or_replies_whole_is_understood() {
    let refusal = |message| reply(400, json!({"error": {"message": message}}));
    let steps =
        [refusal("Unknown field stream_options"), refusal("You must be verified to stream this model"), good(), good()];
    let script = Script::new(steps);
    let client = client("openai", &script.url, "");
    (0..2).for_each(|_| assert_eq!(stream(&client).0.unwrap(), verdict()));
    let asked =
        script.seen().into_iter().map(|seen| (seen.body["stream"] == true, seen.body["stream_options"].is_object()));
    assert_eq!(Vec::from_iter(asked), [(true, true), (true, false), (false, false), (false, false)]);
}

#[test]
fn the_deadline_covers_a_stream_that_stalls_and_a_finished_one_is_not_waited_out() {
    let open = |body: String| Step::Send(format!("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n{body}"));
    let script = Script::new([open(event(r#"{"feedback":"So far"#, None))]);
    let (outcome, shown, _) = stream(&client("openai", &script.url, "--llm-timeout 2s"));
    assert_eq!((outcome.unwrap_err().cause, shown), (Cause::Timeout, vec!["So far".into()]));

    let script = Script::new([open(event(VERDICT, Some("stop")) + "data: [DONE]\n\n")]);
    assert_eq!(stream(&client("openai", &script.url, "--llm-timeout 1h")).0.unwrap(), verdict());
}
