//! A reply that is read as it arrives: server-sent events, or Bedrock's event stream.

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use aws_smithy_types::event_stream::Message;
use http::HeaderMap;
use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};

use super::decode::Completion;
use super::errors::error_in;
use crate::llm::reading;

pub const AMAZON_EVENTS: &str = "application/vnd.amazon.eventstream";

pub struct LiveReply {
    framing: Framing,
    pub(super) completion: Completion,
    /// The body, until an event shows that it is a stream. A server may reply whole, whatever it was asked.
    pub(super) whole: Option<Vec<u8>>,
    /// The frame that ended the stream with an error.
    pub(super) error: Option<Value>,
    pub(super) is_broken: bool,
    has_ended: bool,
}

enum Framing {
    Events(SseDecoder),
    /// With the bytes of a frame that is not complete yet.
    Amazon(MessageFrameDecoder, Vec<u8>),
}

impl LiveReply {
    pub fn new(headers: &HeaderMap) -> Self {
        let is_amazons =
            headers.get("content-type").is_some_and(|kind| kind.as_bytes().starts_with(AMAZON_EVENTS.as_bytes()));
        let (framing, whole) = match is_amazons {
            true => (Framing::Amazon(MessageFrameDecoder::new_with_size_limits(), Vec::new()), None),
            false => (Framing::Events(SseDecoder::new()), Some(Vec::new())),
        };
        Self { framing, completion: Completion::default(), whole, error: None, is_broken: false, has_ended: false }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.whole.iter_mut().for_each(|body| body.extend(bytes));
        for frame in self.framing.frames(bytes) {
            self.whole = None;
            match frame {
                _ if self.has_failed() => {}
                None => self.is_broken = true,
                Some(frame) if error_in(&frame).is_some() => self.error = Some(frame),
                Some(frame) => {
                    self.has_ended |= frame.is_null() || frame["type"] == "message_stop";
                    self.completion.add(&frame, true);
                }
            }
        }
    }

    /// Takes a last event that lacks its empty line.
    pub(super) fn end(&mut self) {
        if matches!(self.framing, Framing::Events(_)) && self.whole.is_none() {
            self.push(b"\n\n");
        }
    }

    /// The start of the reply's `field`, if the model has got that far.
    pub fn so_far(&self, field: &str) -> Option<String> {
        reading::so_far(&self.completion.message.text, field)
    }

    pub fn has_failed(&self) -> bool {
        self.is_broken || self.error.is_some()
    }

    /// Whether the protocol's last event has come.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl Framing {
    /// `None` stands for one that cannot be read, and null for OpenAI's closing mark.
    fn frames(&mut self, mut bytes: &[u8]) -> Vec<Option<Value>> {
        match self {
            Self::Events(decoder) => std::iter::from_fn(|| decoder.next(&mut bytes))
                .filter_map(|event| match event {
                    Ok(SseEvent::Message(event)) if event.data.trim() == "[DONE]" => Some(Some(Value::Null)),
                    Ok(SseEvent::Message(event)) if event.event == "error" => Some(Some(as_error(&event.data))),
                    Ok(SseEvent::Message(event)) if event.event != "ping" && !event.data.trim().is_empty() => {
                        Some(serde_json::from_str(&event.data).ok())
                    }
                    Ok(_) => None,
                    Err(_) => Some(None),
                })
                .collect(),
            Self::Amazon(decoder, unread) => {
                unread.extend(bytes);
                let (mut rest, mut frames) = (&unread[..], Vec::new());
                while frames.last() != Some(&None) {
                    match decoder.decode_frame(&mut rest) {
                        Ok(DecodedFrame::Complete(message)) => frames.push(amazon_frame(&message)),
                        Ok(DecodedFrame::Incomplete) => break,
                        Err(_) => frames.push(None),
                    }
                }
                unread.drain(..unread.len() - rest.len());
                frames
            }
        }
    }
}

fn as_error(data: &str) -> Value {
    let frame = serde_json::from_str(data).ok().filter(|frame| error_in(frame).is_some());
    frame.unwrap_or_else(|| json!({"error": {"message": data}}))
}

fn amazon_frame(message: &Message) -> Option<Value> {
    let header = |name| {
        let header = message.headers().iter().find(|header| header.name().as_str() == name)?;
        Some(header.value().as_string().ok()?.as_str())
    };
    if header(":message-type")? == "event" {
        return serde_json::from_slice(message.payload()).ok();
    }
    let kind = header(":exception-type").or(header(":error-code")).unwrap_or_default().to_lowercase();
    let code = match () {
        () if kind.starts_with("throttling") => 429,
        () if kind.starts_with("validation") => 400,
        () => 500,
    };
    let said = header(":error-message").map_or_else(|| String::from_utf8_lossy(message.payload()), Into::into);
    Some(json!({"error": {"code": code, "message": said}}))
}
