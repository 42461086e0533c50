//! An object's fields under the schema's names, and the objects inside whatever wraps them.

use serde_json::{Map, Value};

use super::scan::Scan;
use super::{Doubt, latex};
use crate::prompt::Schema;

/// Where an object that stands for one value keeps it.
const VALUE_KEYS: [&str; 6] = ["value", "text", "content", "question", "letter", "items"];

/// A field may be given more than once, under different names. Those spelt like the schema's come first.
#[derive(Debug, Default, PartialEq)]
pub struct Fields {
    own: Vec<(&'static str, Value)>,
    synonyms: Vec<(&'static str, Value)>,
}

#[derive(Clone, Copy)]
pub(super) struct Name {
    pub field: &'static str,
    pub is_synonym: bool,
}

impl Fields {
    pub fn of(object: Map<String, Value>, schema: &'static Schema) -> Self {
        let mut fields = Self::default();
        fields.absorb(object, schema, &mut Vec::new());
        fields
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.own.iter().chain(&self.synonyms).filter(move |(field, _)| *field == name).map(|(_, value)| value)
    }

    pub(super) fn into_json(self) -> Value {
        self.own.into_iter().chain(self.synonyms).rev().collect()
    }

    pub(super) fn push(&mut self, name: Name, mut value: Value) {
        mend(&mut value);
        if name.is_synonym { &mut self.synonyms } else { &mut self.own }.push((name.field, value));
    }

    /// What is not a field goes to `others`.
    fn absorb(&mut self, object: Map<String, Value>, schema: &'static Schema, others: &mut Vec<Value>) {
        self.own.reserve(object.len());
        for (key, value) in object {
            let Some(name) = Name::of(&key, schema).filter(|name| !(name.is_synonym && is_wrapper(&value, schema)))
            else {
                others.push(value);
                continue;
            };
            let Value::Object(mut inner) = value else {
                self.push(name, value);
                continue;
            };
            let described = &schema.json["properties"][name.field];
            if described.as_object() == Some(&inner) {
                // The model repeats the schema.
                continue;
            }
            let held = VALUE_KEYS.iter().find_map(|key| inner.remove(*key));
            if described["type"] == "string" {
                held.into_iter().for_each(|value| self.push(name, value));
                self.absorb(inner, schema, others);
            } else {
                self.push(name, held.unwrap_or(inner.into()));
            }
        }
    }
}

/// Adds each object in `value` that has any of the schema's fields. Separate objects are never merged.
pub(super) fn collect(value: Value, schema: &'static Schema, found: &mut Vec<Fields>) -> Result<(), Doubt> {
    let mut waiting = vec![value];
    while let Some(value) = waiting.pop() {
        match value {
            Value::Array(items) => waiting.extend(items),
            Value::String(text) => waiting.extend(Scan::of(&text, schema)?.objects),
            Value::Object(object) => {
                let (mut fields, mut others) = (Fields::default(), Vec::new());
                fields.absorb(object, schema, &mut others);
                let count = fields.own.len() + fields.synonyms.len();
                found.extend((count > 0).then_some(fields));
                // A wrapper may share one name with the schema by chance. With more, the rest are the reply's extras.
                if count < 2 {
                    waiting.append(&mut others);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether `text` has a key that names a field.
pub(super) fn is_named_in(text: &str, schema: &'static Schema) -> bool {
    let mut keys = text.split(':').filter_map(|part| part.rsplit(['{', ',', '\n']).next());
    keys.any(|key| Name::of(key, schema).is_some())
}

impl Name {
    const LONGEST: usize = 48;

    /// Letter case, spaces and punctuation make no difference.
    pub fn of(key: &str, schema: &'static Schema) -> Option<Self> {
        let properties = schema.json["properties"].as_object()?;
        if let Some(field) = properties.keys().find(|field| *field == key) {
            return Some(Self { field, is_synonym: false });
        }
        let key = Some(key.trim()).filter(|key| key.len() <= Self::LONGEST)?;
        let plain: String = key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        let own = properties.keys().find(|field| field.chars().filter(|&c| c != '_').eq(plain.chars()));
        own.map(|field| Self { field, is_synonym: false }).or_else(|| {
            let (field, _) = schema.synonyms.iter().find(|(_, synonyms)| synonyms.contains(&plain.as_str()))?;
            Some(Self { field, is_synonym: true })
        })
    }
}

/// As under `verdict` or `result`, which may hold a rank or the whole reply.
fn is_wrapper(value: &Value, schema: &'static Schema) -> bool {
    match value {
        Value::String(text) => text.trim_start().starts_with('{') || text.trim_start().starts_with("```json"),
        Value::Array(items) => match items.as_slice() {
            [Value::Object(item)] => item.keys().filter(|key| Name::of(key, schema).is_some()).count() >= 2,
            [item] => is_wrapper(item, schema),
            _ => false,
        },
        _ => false,
    }
}

pub(super) fn mend(value: &mut Value) {
    match value {
        Value::String(text) => {
            latex::restore(text);
            // Postgres cannot store them.
            if memchr::memchr(0, text.as_bytes()).is_some() {
                text.retain(|c| c != '\0');
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mend),
        Value::Object(fields) => fields.values_mut().for_each(mend),
        _ => {}
    }
}
