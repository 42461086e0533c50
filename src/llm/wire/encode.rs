//! Request bodies. They hold only what every model takes: `temperature` and its kin are each a 400 somewhere.

use serde::Serialize;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::{Protocol, Wire};
use crate::prompt::{Prompt, Schema, estimate_tokens};

/// The parts of a request on which servers differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    /// Whether the schema goes in the protocol's own field as well as in the prompt.
    pub native_schema: bool,
    /// OpenAI's `max_completion_tokens` in place of `max_tokens`.
    pub newer_limit_name: bool,
}

/// A schema, serialised once.
pub struct SchemaText {
    pub schema: &'static Schema,
    /// Follows the system prompt, for servers that ignore the schema's field or hide it from the model.
    description: String,
    field: Box<RawValue>,
}

impl SchemaText {
    pub fn new(protocol: Protocol, schema: &'static Schema) -> Self {
        let Schema { name, json } = schema;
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

pub fn body(wire: &Wire, prompt: &Prompt, dialect: Dialect) -> Vec<u8> {
    let schema = wire.schema_text(prompt.schema);
    let system = [prompt.system.as_str(), &schema.description].concat();
    let (model, system, user) = (wire.model.as_str(), system.as_str(), prompt.user.as_str());
    let max_tokens = wire.limits.output(|| estimate_tokens(system) + estimate_tokens(user));
    let field = dialect.native_schema.then_some(&*schema.field);
    let body = match wire.protocol {
        Protocol::OpenAi => Body::OpenAi {
            model,
            messages: [Message { role: "system", content: system }, Message { role: "user", content: user }],
            max_tokens: (!dialect.newer_limit_name).then_some(max_tokens),
            max_completion_tokens: dialect.newer_limit_name.then_some(max_tokens),
            response_format: field,
        },
        Protocol::Anthropic => Body::Anthropic {
            model,
            system,
            messages: [Message { role: "user", content: user }],
            max_tokens,
            output_config: field,
        },
        Protocol::Bedrock => Body::Bedrock {
            system: [Text { text: system }],
            messages: [Message { role: "user", content: [Text { text: user }] }],
            inference_config: Inference { max_tokens },
            output_config: field,
        },
    };
    // Room for the escapes too, so that the buffer seldom doubles: it is held for the whole wait.
    let length = system.len() + user.len() + schema.field.get().len();
    let mut bytes = Vec::with_capacity(length + length / 8 + 256);
    serde_json::to_writer(&mut bytes, &body).expect("strings and numbers serialise");
    bytes
}

#[derive(Serialize)]
#[serde(untagged)]
enum Body<'a> {
    OpenAi {
        model: &'a str,
        messages: [Message<&'a str>; 2],
        #[serde(skip_serializing_if = "Option::is_none")]
        max_tokens: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max_completion_tokens: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        response_format: Option<&'a RawValue>,
    },
    Anthropic {
        model: &'a str,
        system: &'a str,
        messages: [Message<&'a str>; 1],
        max_tokens: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        output_config: Option<&'a RawValue>,
    },
    #[serde(rename_all = "camelCase")]
    Bedrock {
        system: [Text<'a>; 1],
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
struct Text<'a> {
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Inference {
    max_tokens: usize,
}
