//! Finds a schema's fields in what a model wrote, however it wrapped and spelt them.
//!
//! It collects every candidate and prefers none, so that a reader can tell a clear reply from a doubtful one.
//! Nothing is completed: an object that does not end is a doubt.

mod fields;
pub(super) mod json;
mod labels;
mod latex;
mod partial;
mod scan;
mod thoughts;

pub use fields::Fields;
pub use json::whole as whole_json;
pub use partial::so_far;
use scan::Scan;
use serde_json::Value;

use crate::prompt::Schema;

/// Why a reply cannot be taken at its word. It never quotes the reply, so it is safe to log.
pub type Doubt = &'static str;

/// A model's message, by the places that its reply may be in.
#[derive(Debug, Default)]
pub struct Message {
    pub text: String,
    /// The arguments of any tool calls, one after another.
    pub arguments: String,
    /// What the server set apart as reasoning.
    pub reasoning: String,
}

#[derive(Debug, Default)]
pub struct Candidates {
    /// Each JSON object that has any of the schema's fields.
    pub objects: Vec<Fields>,
    /// The fields that the text gives in lines such as `Rank: B`.
    pub labelled: Fields,
}

impl Candidates {
    pub fn find(message: &Message, schema: &'static Schema) -> Result<Self, Doubt> {
        let mut found = Self::default();
        let objects = if message.text.trim().is_empty() && message.arguments.is_empty() {
            // LM Studio files a reply to a schema as reasoning. One that the model thinks on from is a draft.
            let scan = Scan::of(&message.reasoning, schema).ok().filter(|scan| scan.ends_with_object);
            scan.ok_or("the reply holds no answer from the model")?.objects
        } else {
            let Scan { mut objects, prose, .. } = Scan::of(&message.text, schema)?;
            found.labelled = Fields::labelled(prose, schema);
            objects.append(&mut Scan::of(&message.arguments, schema)?.objects);
            objects
        };
        for object in objects {
            fields::collect(object, schema, &mut found.objects)?;
        }
        Ok(found)
    }

    /// The one object, with its fields under the schema's names.
    pub fn into_json(self) -> Result<Value, Doubt> {
        only(self.objects)?.map(Fields::into_json).ok_or("the reply holds no JSON object with the fields asked for")
    }
}

/// A model may repeat itself, but a second object could be one that it quotes or has thought better of.
pub fn only(mut objects: Vec<Fields>) -> Result<Option<Fields>, Doubt> {
    objects.dedup();
    if objects.len() > 1 { Err("the reply holds several different JSON objects") } else { Ok(objects.pop()) }
}
