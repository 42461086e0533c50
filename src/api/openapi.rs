//! `/openapi.json`, made from the routes and the types that they use.

use std::sync::LazyLock;

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::bodies::MoreText;
use super::decode::{DEFAULT_LIMIT, LARGEST_LIMIT, LONGEST_WAIT_SECONDS};
use super::jobs::EVENT_STREAM;
use super::route::{Access, Content, Route};
use super::{Call, Handled, auth, reasons, routes};
use crate::choices::{Language, RoundKind};
use crate::error::Result;
use crate::field;
use crate::http::Response;
use crate::interview::{Aside, Status};

static DOCUMENT: LazyLock<String> = LazyLock::new(|| build().to_string());

pub fn document(_: &Call) -> Result<Handled> {
    Ok(Handled::Now(openapi_reply()))
}

pub fn openapi_reply() -> Response {
    Response::new(200, "application/json", DOCUMENT.as_bytes())
}

fn build() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut requests = settings.clone().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut replies = settings.for_serialize().into_generator();
    let mut paths = json!({});
    for route in routes::by_path().values().flatten() {
        paths[route.path][route.method.to_lowercase()] = operation(route, &mut requests, &mut replies);
    }
    let mut schemas = replies.take_definitions(true);
    schemas.extend(reasons::schemas());
    json!({
        "openapi": "3.1.0",
        "info": {"title": "viva", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {
                "member": {"type": "http", "scheme": "bearer", "description": "A member's access token"},
                "admin": {"type": "http", "scheme": "bearer", "description": "The admin key"},
                "session": {"type": "apiKey", "in": "cookie", "name": auth::COOKIE},
            },
        },
    })
}

fn operation(route: &Route, requests: &mut SchemaGenerator, replies: &mut SchemaGenerator) -> Value {
    let in_path = route.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let security = match route.access {
        Access::Anyone | Access::Browser | Access::MemberOrBrowser => json!([]),
        Access::Member => json!([{"member": []}, {"session": []}]),
        Access::Admin => json!([{"admin": []}, {"session": []}]),
    };
    let problem = json!({"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}});
    let mut operation = json!({
        "summary": route.summary,
        "security": security,
        "parameters": in_path.chain(route.options.iter().copied()).map(parameter).collect::<Vec<_>>(),
        "responses": {
            "4XX": {"description": "Refused; nothing changed", "content": problem},
            "503": {"description": "Overloaded or unavailable; safe to send again", "content": problem},
        },
    });
    if !route.body.is_empty() {
        let content: Map<_, _> = route.body.iter().map(|content| media(content, requests)).collect();
        operation["requestBody"] = json!({"required": true, "content": content});
    }
    for (status, content) in &route.replies {
        let reply = &mut operation["responses"][status.to_string()];
        reply["description"] = json!(if *status == 202 { "Stored, and being worked on" } else { "Done" });
        if let Some((media_type, schema)) = content.as_ref().map(|content| media(content, replies)) {
            reply["content"][media_type] = schema;
        }
    }
    operation
}

fn media(content: &Content, generator: &mut SchemaGenerator) -> (String, Value) {
    let essence = content.media_type.split(';').next().unwrap_or_default();
    let schema = if essence == EVENT_STREAM { event(generator) } else { (content.schema)(generator).into() };
    (essence.to_owned(), json!({"schema": schema}))
}

fn event(generator: &mut SchemaGenerator) -> Value {
    let status = json!({"anyOf": [generator.subschema_for::<Status>(), generator.subschema_for::<Aside>(), generator.subschema_for::<MoreText>()]});
    json!({
        "type": "object",
        "description": "One event of the stream.",
        "properties": {
            "event": {"enum": ["answer", "remark", "question", "feedback", "reply"]},
            "data": {"type": "string", "contentMediaType": "application/json", "contentSchema": status},
        },
        "required": ["event", "data"],
    })
}

fn parameter(name: &str) -> Value {
    let whole = |least: u8| json!({"type": "integer", "minimum": least});
    let (place, schema, description) = match name {
        "id" => ("path", json!({"type": "string", "format": "uuid"}), "Its id".into()),
        "n" => ("path", whole(1), "The number of the turn or the remark".into()),
        "limit" => ("query", whole(1), format!("{DEFAULT_LIMIT} by default, and {LARGEST_LIMIT} at most")),
        "cursor" => ("query", json!({"type": "string"}), "The `next` of the page before".into()),
        "wait" => ("query", whole(0), format!("Seconds to wait while it is pending, {LONGEST_WAIT_SECONDS} at most")),
        "language" => {
            ("query", json!({"type": "string", "enum": Language::ALL}), "Of the names, or of the speech".into())
        }
        "interview" => ("query", json!({"type": "string", "format": "uuid"}), "Lends its open question's words".into()),
        "kind" => {
            let kinds: Vec<_> = RoundKind::ALL.iter().map(|kind| kind.as_str()).chain(["all"]).collect();
            ("query", json!({"type": "string", "enum": kinds}), "Technical by default".into())
        }
        "state" => ("query", json!({"type": "string", "enum": ["active"]}), "Only the unfinished ones".into()),
        "topic" | "invitation" => ("path", json!({"type": "string", "minLength": 1}), "Its id".into()),
        "name" => ("query", json!({"type": "string"}), "The file's name, which gives the topic its id. Needed".into()),
        "preview" => ("query", json!({"type": "boolean"}), "Reads the file, and stores nothing".into()),
        "month" => {
            ("query", json!({"type": "string", "pattern": "^[0-9]{4}-[0-9]{2}$"}), "This UTC month by default".into())
        }
        "table" => {
            let schema = json!({"type": "string", "enum": ["members", "misses", "days", "spenders"]});
            ("query", schema, "The members by default".into())
        }
        "format" => ("query", json!({"type": "string", "enum": ["json", "markdown"]}), "JSON by default".into()),
        "markup" => ("query", json!({"type": "boolean"}), "Adds `markup` to the reply".into()),
        "Idempotency-Key" => {
            let schema = json!({"type": "string", "minLength": 1, "maxLength": field::LINE_CHARS});
            ("header", schema, "The same key and body give the same interview".into())
        }
        _ => unreachable!("the parameter {name} has no description"),
    };
    json!({"name": name, "in": place, "required": place == "path", "schema": schema, "description": description})
}
