//! The body of a successful response: what the model said, why it stopped, and what it used.
//!
//! It goes by the body's shape, since a gateway may answer in the protocol of the provider behind it.

use serde_json::Value;

use crate::llm::reading::Message;
use crate::llm::{Cause, Failure, Usage};

#[derive(Default)]
pub struct Completion {
    pub message: Message,
    pub usage: Usage,
    stop: String,
    refusal: String,
    explanation: Option<String>,
}

impl Completion {
    pub fn of(frames: &[Value]) -> Self {
        let mut completion = Self::default();
        frames.iter().for_each(|frame| completion.add(frame, frames.len() > 1));
        completion
    }

    pub fn add(&mut self, frame: &Value, is_stream: bool) {
        let frame = frame.get("data").filter(|data| data.is_object()).unwrap_or(frame);
        self.count(frame.get("usage").unwrap_or_else(|| &frame["message"]["usage"]));
        match frame["choices"].as_array() {
            Some(choices) => choices.iter().for_each(|choice| self.add_choice(choice, is_stream)),
            None => self.add_frame(frame),
        }
    }

    pub fn has_stopped(&self) -> bool {
        !self.stop.is_empty()
    }

    /// Vendors add reasons, so one that is not known here leaves the text to decide.
    pub fn stopped_early(&self) -> Option<Failure> {
        let reason = if self.refusal.is_empty() { self.stop.split(':').next()? } else { "refusal" };
        let reason = reason.to_ascii_lowercase();
        let (cause, what) = match reason.as_str() {
            "length" | "max_tokens" | "max_output_tokens" => {
                (Cause::Truncated, "the output limit ran out: raise --llm-max-tokens, or the model's context window")
            }
            "model_context_window_exceeded" | "model_length" => {
                (Cause::Truncated, "the context window ran out: set --llm-context")
            }
            "refusal"
            | "content_filter"
            | "content_filtered"
            | "guardrail_intervened"
            | "safety"
            | "prohibited_content"
            | "recitation" => (Cause::Refused, "the model or a content filter declined"),
            "schema_enforcement_failed" | "malformed_model_output" | "malformed_tool_use" | "pause_turn" | "error" => {
                (Cause::Unreadable, "the provider says that the reply is not usable")
            }
            _ => return None,
        };
        let said = Some(self.refusal.as_str()).filter(|refusal| !refusal.is_empty()).or(self.explanation.as_deref());
        let detail = format!("{what} (stop reason {reason})");
        Some(Failure { cause, detail, provider_message: said.map(str::to_owned) })
    }

    /// OpenAI's. Some servers send both a `delta` and the `message` so far.
    fn add_choice(&mut self, choice: &Value, is_stream: bool) {
        let places = if is_stream { ["delta", "message"] } else { ["message", "delta"] };
        match places.into_iter().find_map(|place| choice.get(place).filter(|message| message.is_object())) {
            Some(message) => self.add_message(message),
            None => self.add_part(choice),
        }
        self.note_stop(&choice["finish_reason"]);
    }

    /// Anthropic's message or one of its events, Bedrock's output, or Ollama's own reply.
    fn add_frame(&mut self, frame: &Value) {
        let delta = &frame["delta"];
        let message = [&frame["output"]["message"], &frame["message"]].into_iter().find(|message| message.is_object());
        self.add_message(message.unwrap_or(frame));
        self.add_part(&frame["content_block"]);
        self.add_part(delta);
        for stop in [&frame["stop_reason"], &frame["stopReason"], &frame["done_reason"], &delta["stop_reason"]] {
            self.note_stop(stop);
        }
        self.explanation = frame["stop_details"]["explanation"].as_str().map(Into::into);
    }

    fn add_message(&mut self, message: &Value) {
        match &message["content"] {
            Value::Array(parts) => parts.iter().for_each(|part| self.add_part(part)),
            object @ Value::Object(_) if object.get("text").is_none() => append(&mut self.message.text, object),
            part => self.add_part(part),
        }
        let calls = message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["function"]);
        for function in calls.chain(message.get("function_call")) {
            append(&mut self.message.arguments, &function["arguments"]);
        }
        // Kept only while it may be all that there is.
        if self.message.text.trim_start().is_empty() {
            let reasoning = ["reasoning_content", "reasoning"].map(|name| message[name].as_str().unwrap_or(""));
            self.message.reasoning += reasoning.into_iter().find(|text| !text.is_empty()).unwrap_or("");
        }
        self.refusal += message["refusal"].as_str().unwrap_or("");
    }

    fn add_part(&mut self, part: &Value) {
        let kind = part["type"].as_str().unwrap_or("");
        if part.is_string() {
            append(&mut self.message.text, part);
        } else if kind == "refusal" {
            append(&mut self.refusal, &part["refusal"]);
        } else if !kind.contains("think") && !kind.contains("reason") && part["thought"] != true {
            append(&mut self.message.text, part["text"].get("value").unwrap_or(&part["text"]));
            for arguments in [&part["input"], &part["toolUse"]["input"], &part["partial_json"], &part["json"]] {
                append(&mut self.message.arguments, arguments);
            }
        }
    }

    fn note_stop(&mut self, reason: &Value) {
        if let Some(reason) = reason.as_str().filter(|reason| !reason.is_empty()) {
            self.stop = reason.into();
        }
    }

    /// A stream's counts are running totals.
    fn count(&mut self, usage: &Value) {
        let sum = |names: &[&str]| names.iter().filter_map(|name| usage[name].as_u64()).reduce(u64::saturating_add);
        let input = sum(&["prompt_tokens"])
            .or_else(|| sum(&["inputTokens"]))
            .or_else(|| sum(&["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]));
        let output =
            ["completion_tokens", "outputTokens", "output_tokens"].iter().find_map(|name| usage[name].as_u64());
        self.usage.input_tokens = self.usage.input_tokens.max(input.unwrap_or(0));
        self.usage.output_tokens = self.usage.output_tokens.max(output.unwrap_or(0));
    }
}

/// JSON that the server has already parsed becomes text again, so that all of it is read one way.
fn append(text: &mut String, value: &Value) {
    match value {
        Value::String(more) => text.push_str(more),
        Value::Null => {}
        parsed => text.push_str(&parsed.to_string()),
    }
}
