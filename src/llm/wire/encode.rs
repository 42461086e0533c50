//! Request bodies. They hold only what every model takes: `temperature` and its kin are each a 400 somewhere.

use serde::Serialize;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::dialect::Dialect;
use super::{Protocol, Wire};
use crate::llm::reading::Doubt;
use crate::prompt::{Prompt, Schema, estimate_tokens};

/// A schema, serialised once.
pub struct SchemaText {
    pub schema: &'static Schema,
    /// Follows the system prompt, for servers that ignore the schema's field or hide it from the model.
    description: String,
    field: Box<RawValue>,
}

impl SchemaText {
    pub fn new(protocol: Protocol, schema: &'static Schema) -> Self {
        let Schema { name, json, .. } = schema;
        let field = match protocol {
            Protocol::OpenAi => {
                json!({"type": "json_schema", "json_schema": {"name": name, "strict": true, "schema": json}})
            }
            Protocol::Anthropic => json!({"format": {"type": "json_schema", "schema": json}}),
            Protocol::Bedrock => json!({"textFormat": {
                "type": "json_schema",
                "structure": {"jsonSchema": {"name": name, "schema": json.to_string()}},
            }}),
        };
        let description = format!("\n\nReply with one JSON object and nothing else. Its JSON schema is:\n{json}");
        Self { schema, description, field: to_raw_value(&field).expect("a JSON value serialises") }
    }
}

/// The body, and the output limit that it asks for. `doubt` is what was wrong with an earlier reply.
pub fn body(wire: &Wire, prompt: &Prompt, dialect: Dialect, doubt: Option<Doubt>) -> (Vec<u8>, usize) {
    let schema = wire.schema_text(prompt.schema);
    let reminder = doubt.map(|doubt| format!("\nAn earlier try failed: {doubt}.")).unwrap_or_default();
    let (gap, data) = if dialect.system_role { ("", "") } else { ("\n\nThe user message:\n", prompt.user.as_str()) };
    let lead = [prompt.system.as_str(), &schema.description, &reminder, gap, data].concat();
    let (system, user) = if dialect.system_role { (Some(&*lead), &*prompt.user) } else { (None, &*lead) };
    let input_tokens = || estimate_tokens(system.unwrap_or("")) + estimate_tokens(user);
    let max_tokens = wire.limits.output(input_tokens).min(dialect.most_output);
    let (model, field) = (wire.model.as_str(), dialect.native_schema.then_some(&*schema.field));
    let messages = [Message { role: "system", content: system.unwrap_or("") }, Message { role: "user", content: user }];
    // Some gateways stream unless they are told not to.
    let stream = dialect.streams;
    let body = match wire.protocol {
        Protocol::OpenAi => Body::OpenAi {
            model,
            messages: &messages[usize::from(system.is_none())..],
            max_tokens: (!dialect.newer_limit_name).then_some(max_tokens),
            max_completion_tokens: dialect.newer_limit_name.then_some(max_tokens),
            response_format: field,
            stream,
            stream_options: (stream && dialect.stream_options).then_some(StreamOptions { include_usage: true }),
        },
        Protocol::Anthropic => {
            Body::Anthropic { model, system, messages: &messages[1..], max_tokens, output_config: field, stream }
        }
        Protocol::Bedrock => Body::Bedrock {
            system: system.map(|text| [Text { text }]),
            messages: [Message { role: "user", content: [Text { text: user }] }],
            inference_config: Inference { max_tokens },
            output_config: field,
        },
    };
    // Room for the escapes too, so that the buffer seldom doubles.
    let length = system.map_or(0, str::len) + user.len() + schema.field.get().len();
    let mut bytes = Vec::with_capacity(length + length / 8 + 256);
    serde_json::to_writer(&mut bytes, &body).expect("strings and numbers serialise");
    (bytes, max_tokens)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Body<'a> {
    OpenAi {
        model: &'a str,
        messages: &'a [Message<&'a str>],
        #[serde(skip_serializing_if = "Option::is_none")]
        max_tokens: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max_completion_tokens: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        response_format: Option<&'a RawValue>,
        stream: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        stream_options: Option<StreamOptions>,
    },
    Anthropic {
        model: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        system: Option<&'a str>,
        messages: &'a [Message<&'a str>],
        max_tokens: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        output_config: Option<&'a RawValue>,
        stream: bool,
    },
    #[serde(rename_all = "camelCase")]
    Bedrock {
        #[serde(skip_serializing_if = "Option::is_none")]
        system: Option<[Text<'a>; 1]>,
        messages: [Message<[Text<'a>; 1]>; 1],
        inference_config: Inference,
        #[serde(skip_serializing_if = "Option::is_none")]
        output_config: Option<&'a RawValue>,
    },
}

#[derive(Serialize)]
struct Message<Content> {
    role: &'static str,
    content: Content,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
struct Text<'a> {
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Inference {
    max_tokens: usize,
}
