//! A reply as each protocol streams it.

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use serde_json::{Value, json};

use super::replies::{Said, TOKEN_CHARS};
use crate::http::Response;
use crate::llm::wire::{AMAZON_EVENTS, Protocol};

/// The head, and a piece for each token. The first and the last have the events around the text too.
pub fn of(protocol: Protocol, said: &Said) -> (Response, Vec<Vec<u8>>) {
    let text: Vec<char> = said.text().chars().collect();
    of_tokens(protocol, said, text.chunks(TOKEN_CHARS).map(String::from_iter))
}

/// The same, with these tokens as the text. There must be at least one.
pub fn of_tokens(protocol: Protocol, said: &Said, tokens: impl Iterator<Item = String>) -> (Response, Vec<Vec<u8>>) {
    let (input, output) = (said.input_tokens, said.output_tokens());
    let (opening, mut pieces, closing): (Vec<_>, Vec<_>, Vec<_>) = match protocol {
        Protocol::OpenAi => {
            let delta = |delta, reason: Option<&str>| {
                chunk(json!([{"index": 0, "delta": delta, "finish_reason": reason}]), None)
            };
            let usage = json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output});
            let usage = if said.wants_usage { chunk(json!([]), Some(usage)) } else { Vec::new() };
            (
                vec![delta(json!({"role": "assistant", "content": ""}), None)],
                tokens.map(|token| delta(json!({"content": token}), None)).collect(),
                vec![delta(json!({}), Some("stop")), usage, b"data: [DONE]\n\n".into()],
            )
        }
        Protocol::Anthropic => {
            let message = json!({"id": "msg_mock", "type": "message", "role": "assistant", "model": "mock", "content": [],
                "usage": {"input_tokens": input, "output_tokens": 1}});
            let delta =
                |text| named("content_block_delta", json!({"index": 0, "delta": {"type": "text_delta", "text": text}}));
            (
                vec![
                    named("message_start", json!({"message": message})),
                    named("content_block_start", json!({"index": 0, "content_block": {"type": "text", "text": ""}})),
                ],
                tokens.map(delta).collect(),
                vec![
                    named("content_block_stop", json!({"index": 0})),
                    named(
                        "message_delta",
                        json!({"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": output}}),
                    ),
                    named("message_stop", json!({})),
                ],
            )
        }
        Protocol::Bedrock => {
            let usage = json!({"inputTokens": input, "outputTokens": output, "totalTokens": input + output});
            (
                vec![framed("messageStart", json!({"role": "assistant"}))],
                tokens
                    .map(|text| framed("contentBlockDelta", json!({"contentBlockIndex": 0, "delta": {"text": text}})))
                    .collect(),
                vec![
                    framed("contentBlockStop", json!({"contentBlockIndex": 0})),
                    framed("messageStop", json!({"stopReason": "end_turn"})),
                    framed("metadata", json!({"usage": usage, "metrics": {"latencyMs": 0}})),
                ],
            )
        }
    };
    pieces[0].splice(..0, opening.concat());
    pieces.last_mut().expect("a reply has text").extend(closing.concat());
    let media_type = if protocol == Protocol::Bedrock { AMAZON_EVENTS } else { "text/event-stream" };
    (Response::new(200, media_type, Vec::new()), pieces)
}

fn chunk(choices: Value, usage: Option<Value>) -> Vec<u8> {
    let chunk = json!({"id": "chatcmpl-mock", "object": "chat.completion.chunk", "created": 0, "model": "mock",
        "choices": choices, "usage": usage});
    format!("data: {chunk}\n\n").into()
}

fn named(name: &str, mut data: Value) -> Vec<u8> {
    data["type"] = name.into();
    format!("event: {name}\ndata: {data}\n\n").into()
}

fn framed(event: &'static str, payload: Value) -> Vec<u8> {
    let headers = [(":event-type", event), (":content-type", "application/json"), (":message-type", "event")];
    let headers = headers.map(|(name, value)| Header::new(name, HeaderValue::String(value.into())));
    let mut bytes = Vec::new();
    write_message_to(&Message::new_from_parts(headers.into(), payload.to_string()), &mut bytes).expect("it is small");
    bytes
}
