//! One operation: what serves it, and what `/openapi.json` says of it.

use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::{Call, Handled};
use crate::error::Result;

pub type Handle = fn(&Call) -> Result<Handled>;
type Describe = fn(&mut SchemaGenerator) -> Schema;

pub struct Route {
    pub method: &'static str,
    pub path: &'static str,
    pub access: Access,
    pub handle: Handle,
    pub summary: &'static str,
    pub options: &'static [&'static str],
    pub body: Vec<Content>,
    pub replies: Vec<(u16, Option<Content>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Anyone,
    /// No key, but a known `Host` and a matching `Origin`.
    Browser,
    Member,
    /// A member if it shows a bearer key, and otherwise as `Browser`.
    MemberOrBrowser,
    /// The admin key, or the owner's session.
    Admin,
}

pub struct Content {
    pub media_type: &'static str,
    pub schema: Describe,
}

impl Content {
    fn of<T: JsonSchema>(media_type: &'static str) -> Self {
        Self { media_type, schema: SchemaGenerator::subschema_for::<T> }
    }
}

impl Route {
    /// `line` is the method and the path.
    pub fn new(line: &'static str, access: Access, handle: Handle, summary: &'static str) -> Self {
        let (method, path) = line.split_once(' ').expect("a route is a method and a path");
        Self { method, path, access, handle, summary, options: &[], body: Vec::new(), replies: Vec::new() }
    }

    /// Names its optional query parameters and headers.
    pub fn options(self, options: &'static [&'static str]) -> Self {
        Self { options, ..self }
    }

    pub fn takes<T: JsonSchema>(mut self) -> Self {
        self.body.push(Content::of::<T>("application/json"));
        self
    }

    pub fn takes_file(mut self, media_type: &'static str) -> Self {
        self.body.push(Content::of::<String>(media_type));
        self
    }

    pub fn gives<T: JsonSchema>(mut self, status: u16) -> Self {
        self.replies.push((status, Some(Content::of::<T>("application/json"))));
        self
    }

    pub fn gives_text(mut self, media_type: &'static str) -> Self {
        self.replies.push((200, Some(Content::of::<String>(media_type))));
        self
    }

    pub fn gives_nothing(mut self) -> Self {
        self.replies.push((204, None));
        self
    }
}
