//! What the mock says: the request's schema filled in, in the envelope of the request's protocol.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::http::Response;
use crate::llm::wire::Protocol;

pub const TOKEN_CHARS: usize = 4;
const KEPT_SCHEMAS: usize = 64;
const CALL_NUMBER: &str = "{call}";

#[derive(Default)]
pub struct Replies {
    /// The model's text as a JSON string, by the raw text of the field that carried the schema.
    texts: Mutex<HashMap<Box<str>, Arc<str>>>,
    calls: AtomicU64,
}

/// The prompt is skipped over, not copied.
#[derive(Deserialize)]
struct Asked<'a> {
    #[serde(borrow, alias = "output_config", alias = "outputConfig")]
    response_format: Option<&'a RawValue>,
    stream: Option<bool>,
    stream_options: Option<Value>,
}

pub struct Said {
    /// As a JSON string.
    pub quoted: String,
    pub input_tokens: usize,
    pub wants_stream: bool,
    pub wants_usage: bool,
}

impl Said {
    pub fn text(&self) -> String {
        serde_json::from_str(&self.quoted).expect("it is a JSON string")
    }

    pub fn output_tokens(&self) -> usize {
        self.quoted.len().div_ceil(TOKEN_CHARS)
    }

    pub fn whole(&self, protocol: Protocol) -> Response {
        let (text, input, output) = (&self.quoted, self.input_tokens, self.output_tokens());
        let total = input + output;
        let body = match protocol {
            Protocol::OpenAi => format!(
                r#"{{"id":"chatcmpl-mock","object":"chat.completion","created":0,"model":"mock",
"choices":[{{"index":0,"finish_reason":"stop","message":{{"role":"assistant","content":{text}}}}}],
"usage":{{"prompt_tokens":{input},"completion_tokens":{output},"total_tokens":{total}}}}}"#
            ),
            Protocol::Anthropic => format!(
                r#"{{"id":"msg_mock","type":"message","role":"assistant","model":"mock",
"content":[{{"type":"text","text":{text}}}],"stop_reason":"end_turn",
"usage":{{"input_tokens":{input},"output_tokens":{output}}}}}"#
            ),
            Protocol::Bedrock => format!(
                r#"{{"output":{{"message":{{"role":"assistant","content":[{{"text":{text}}}]}}}},
"stopReason":"end_turn","metrics":{{"latencyMs":0}},
"usage":{{"inputTokens":{input},"outputTokens":{output},"totalTokens":{total}}}}}"#
            ),
        };
        Response::new(200, "application/json", body.into_bytes())
    }
}

impl Replies {
    pub fn answer(&self, body: &[u8]) -> serde_json::Result<Said> {
        let asked: Asked = serde_json::from_slice(body)?;
        let text = self.text(asked.response_format.map_or("null", RawValue::get))?;
        // viva asks no question twice.
        let text = text.replace(CALL_NUMBER, &(self.calls.fetch_add(1, Relaxed) + 1).to_string());
        Ok(Said {
            quoted: text,
            input_tokens: body.len().div_ceil(TOKEN_CHARS),
            wants_stream: asked.stream == Some(true),
            wants_usage: asked.stream_options.is_some_and(|options| options["include_usage"] == true),
        })
    }

    fn text(&self, field: &str) -> serde_json::Result<Arc<str>> {
        let mut kept = self.texts.lock();
        if let Some(text) = kept.get(field) {
            return Ok(text.clone());
        }
        let object = match schema_in(&serde_json::from_str(field)?)? {
            Some(schema) => fill("reply", &schema),
            None => json!({"rank": "A", "feedback": sentence("feedback"), "next_question": sentence("next_question")}),
        };
        let text = Arc::<str>::from(Value::from(object.to_string()).to_string());
        if kept.len() == KEPT_SCHEMAS {
            kept.clear();
        }
        kept.insert(field.into(), text.clone());
        Ok(text)
    }
}

pub fn error(protocol: Protocol, status: u16, message: &str) -> Response {
    let (kind, exception) = match status {
        500 => ("api_error", "InternalServerException"),
        404 => ("not_found_error", "ResourceNotFoundException"),
        _ => ("invalid_request_error", "ValidationException"),
    };
    match protocol {
        Protocol::Bedrock => {
            Response::json(status, &json!({"message": message})).with_header("x-amzn-ErrorType", exception)
        }
        _ => Response::json(status, &json!({"type": "error", "error": {"type": kind, "message": message}})),
    }
}

fn schema_in(field: &Value) -> serde_json::Result<Option<Value>> {
    let places = ["/json_schema/schema", "/format/schema", "/textFormat/structure/jsonSchema/schema"];
    match places.into_iter().find_map(|place| field.pointer(place)) {
        Some(Value::String(text)) => serde_json::from_str(text),
        schema => Ok(schema.cloned()),
    }
}

/// A value for the property `name`. An array gets one item, so the value grows no faster than its schema.
fn fill(name: &str, schema: &Value) -> Value {
    let first = |list: &str, is_null: fn(&Value) -> bool| schema[list].as_array()?.iter().find(|item| !is_null(item));
    if let Some(value) = schema.get("const").or_else(|| first("enum", Value::is_null)) {
        return value.clone();
    }
    if let Some(choice) = ["anyOf", "oneOf"].into_iter().find_map(|list| first(list, |item| item["type"] == "null")) {
        return fill(name, choice);
    }
    match first("type", |kind| kind == "null").unwrap_or(&schema["type"]).as_str() {
        Some("object") => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            Value::Object(properties.map(|(name, schema)| (name.clone(), fill(name, schema))).collect())
        }
        Some("array") => json!([fill(name, &schema["items"])]),
        Some("integer" | "number") => {
            let low_maximum = schema.get("maximum").filter(|maximum| maximum.as_f64() < Some(1.0));
            schema.get("minimum").or(low_maximum).cloned().unwrap_or(json!(1))
        }
        Some("boolean") => json!(true),
        Some("null") => Value::Null,
        _ => sentence(name).into(),
    }
}

/// What the mock writes in the text property `name`.
pub fn sentence(name: &str) -> String {
    match name {
        "next_question" | "question" => {
            format!("The mock provider asks, in call {CALL_NUMBER}: what trade-off would you weigh next, and why?")
        }
        _ => format!("Sample {} from the mock provider, not from a model.", name.replace('_', " ")),
    }
}
