//! The body of a successful response: why the model stopped, its text, and what it used.

use serde_json::Value;

use super::{Protocol, json_object};
use crate::llm::{Cause, Failure, Reply, Usage};

pub fn reply(protocol: Protocol, body: &Value) -> Result<Reply, Failure> {
    let (message, stop, inputs, output): (_, _, &[&str], _) = match protocol {
        Protocol::OpenAi => {
            let choice = &body["choices"][0];
            (&choice["message"], &choice["finish_reason"], &["prompt_tokens"], "completion_tokens")
        }
        Protocol::Anthropic => {
            let inputs = &["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
            (body, &body["stop_reason"], inputs, "output_tokens")
        }
        Protocol::Bedrock => (&body["output"]["message"], &body["stopReason"], &["inputTokens"], "outputTokens"),
    };
    let refusal = message["refusal"].as_str().filter(|refusal| !refusal.is_empty());
    if let Some(mut failure) = stopped_early(if refusal.is_some() { "refusal" } else { stop.as_str().unwrap_or("") }) {
        failure.provider_message = refusal.or(body["stop_details"]["explanation"].as_str()).map(str::to_owned);
        return Err(failure);
    }

    let joined: String;
    let text = match &message["content"] {
        // Blocks of thought have no `text`.
        Value::Array(blocks) => {
            joined = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
            &joined
        }
        content => content.as_str().unwrap_or(""),
    };
    if text.trim().is_empty() {
        return Err(Failure::new(Cause::Unreadable, "the reply holds no answer from the model"));
    }
    let json = json_object(text).map_err(|why| Failure::new(Cause::Unreadable, format!("the model's text {why}")))?;
    let count = |name: &str| body["usage"][name].as_u64().unwrap_or(0);
    let input_tokens = inputs.iter().map(|name| count(name)).fold(0, u64::saturating_add);
    Ok(Reply { json, usage: Usage { input_tokens, output_tokens: count(output) } })
}

/// Vendors add reasons, so one that is not known here leaves the text to decide.
fn stopped_early(reason: &str) -> Option<Failure> {
    let (cause, what) = match reason {
        "length" | "max_tokens" => {
            (Cause::Truncated, "the output limit ran out: raise --llm-max-tokens, or the model's context window")
        }
        "model_context_window_exceeded" => (Cause::Truncated, "the context window ran out: set --llm-context"),
        "refusal" | "content_filter" | "content_filtered" | "guardrail_intervened" => {
            (Cause::Refused, "the model or a content filter declined")
        }
        "schema_enforcement_failed" | "malformed_model_output" | "malformed_tool_use" | "pause_turn" | "error" => {
            (Cause::Unreadable, "the provider says that the reply is not usable")
        }
        _ => return None,
    };
    Some(Failure::new(cause, format!("{what} (stop reason {reason})")))
}
