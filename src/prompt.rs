//! What a model is asked, whichever provider carries it.

/// Instructions go in `system`. Whatever a person wrote goes in `user`, as JSON, so it stays data.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub system: String,
    pub user: String,
    pub schema: &'static Schema,
}

/// How large `system` and `user` may be together.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// For the bill. It leaves room for any answer.
    pub chars: usize,
    /// For the model's window, if that is known.
    pub tokens: Option<usize>,
}

impl Budget {
    pub const USUAL_CHARS: usize = 32_000;
    /// The longest question and answer, and the instructions.
    pub const LEAST_CHARS: usize = 24_000;
}

/// The JSON schema of the reply. Every provider's strict mode takes closed objects whose properties are all required.
#[derive(Debug)]
pub struct Schema {
    pub name: &'static str,
    pub json: serde_json::Value,
    /// What a model that is not held to the schema may call each property, in lower case and without separators.
    pub synonyms: &'static [(&'static str, &'static [&'static str])],
}

impl Schema {
    pub fn object(name: &'static str, properties: serde_json::Value) -> Self {
        let required: Vec<_> = properties.as_object().into_iter().flat_map(|map| map.keys()).collect();
        let json = serde_json::json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        });
        Self { name, json, synonyms: &[] }
    }
}

/// A high estimate of the tokens in `text`, since each model has its own tokenizer:
/// three ASCII characters a token, and a token for each byte of anything else.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii.div_ceil(3) + (text.len() - ascii)
}
