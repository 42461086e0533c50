//! Finds the JSON object in a model's text.

use serde_json::Value;

/// Whether each tag opens or closes the model's thoughts. Some chat templates leave out the opening one.
const THOUGHT_TAGS: [(&str, bool); 4] =
    [("<think>", true), ("</think>", false), ("<thinking>", true), ("</thinking>", false)];

/// The one object that follows any thoughts, whatever fence or prose surrounds it. It never repairs or guesses:
/// a second object could be a verdict that the model quotes from the answer. The error completes "the text …".
pub fn json_object(text: &str) -> Result<Value, &'static str> {
    let mut found = None;
    let mut fault = None;
    let mut thinking = false;
    let mut rest = text;
    while let Some(start) = rest.find(['{', '<']) {
        rest = &rest[start..];
        let mut length = 1;
        if let Some(&(_, opens)) = THOUGHT_TAGS.iter().find(|(tag, _)| rest.starts_with(tag)) {
            (found, fault, thinking) = (None, None, opens);
        } else if fault.is_none() && rest.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"')) {
            // After a fault only tags are looked for, which keeps the scan linear.
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            match values.next() {
                Some(Ok(object)) if found.as_ref().is_none_or(|first| *first == object) => {
                    (found, length) = (Some(object), values.byte_offset());
                }
                Some(Ok(_)) => (fault, length) = (Some("holds several JSON objects"), values.byte_offset()),
                _ => fault = Some("holds JSON that is not valid"),
            }
        }
        rest = &rest[length..];
    }
    if let Some(fault) = fault.or(thinking.then_some("ends in the middle of its thoughts")) {
        return Err(fault);
    }
    let mut object = found.ok_or("holds no JSON object")?;
    remove_nuls(&mut object);
    Ok(object)
}

/// Postgres cannot store them.
fn remove_nuls(value: &mut Value) {
    match value {
        Value::String(text) if text.contains('\0') => text.retain(|c| c != '\0'),
        Value::Array(items) => items.iter_mut().for_each(remove_nuls),
        Value::Object(fields) => fields.retain(|name, field| {
            remove_nuls(field);
            !name.contains('\0')
        }),
        _ => {}
    }
}
