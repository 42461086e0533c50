//! A reply that is read as it arrives: server-sent events, or Bedrock's event stream.

use std::borrow::Cow;

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use aws_smithy_types::event_stream::Message;
use http::HeaderMap;
use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};

use super::decode::Completion;
use super::errors::error_in;
use super::plain_chunk;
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

enum Frame {
    Text(String),
    Json(Value),
    /// OpenAI's closing mark.
    End,
    Broken,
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
                Frame::Broken => self.is_broken = true,
                Frame::Text(text) => self.completion.message.text += &text,
                Frame::End => self.has_ended = true,
                Frame::Json(frame) if error_in(&frame).is_some() => self.error = Some(frame),
                Frame::Json(frame) => {
                    self.has_ended |= frame["type"] == "message_stop";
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
    pub fn so_far(&self, field: &str) -> Option<Cow<'_, str>> {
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
    fn frames(&mut self, mut bytes: &[u8]) -> Vec<Frame> {
        match self {
            Self::Events(decoder) => std::iter::from_fn(|| decoder.next(&mut bytes))
                .filter_map(|event| match event {
                    Ok(SseEvent::Message(event)) if event.data.trim() == "[DONE]" => Some(Frame::End),
                    Ok(SseEvent::Message(event)) if event.event == "error" => Some(Frame::Json(as_error(&event.data))),
                    Ok(SseEvent::Message(event)) if event.event != "ping" && !event.data.trim().is_empty() => {
                        Some(match plain_chunk::text_of(&event.data) {
                            Some(text) => Frame::Text(text.into()),
                            None => serde_json::from_str(&event.data).map_or(Frame::Broken, Frame::Json),
                        })
                    }
                    Ok(_) => None,
                    Err(_) => Some(Frame::Broken),
                })
                .collect(),
            Self::Amazon(decoder, unread) => {
                unread.extend(bytes);
                let (mut rest, mut frames) = (&unread[..], Vec::new());
                while !matches!(frames.last(), Some(Frame::Broken)) {
                    match decoder.decode_frame(&mut rest) {
                        Ok(DecodedFrame::Complete(message)) => {
                            frames.push(amazon_frame(&message).map_or(Frame::Broken, Frame::Json))
                        }
                        Ok(DecodedFrame::Incomplete) => break,
                        Err(_) => frames.push(Frame::Broken),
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
