//! The parts of a request on which servers differ, learnt from their errors.

use super::errors::ErrorResponse;
use super::{Protocol, Wire};

/// A lower output limit is unlikely to hold a reply.
const LEAST_OUTPUT: usize = 1024;

const SCHEMA_FIELDS: [&str; 13] = [
    "response_format",
    "response format",
    "response_schema",
    "json_schema",
    "json schema",
    "json mode",
    "output_config",
    "outputconfig",
    "output format",
    "textformat",
    "structured output",
    "structured_output",
    "structured-output",
];
const SYSTEM_ROLE: [&str; 5] =
    ["system message", "system role", "support 'system'", "developer instruction", "roles must alternate"];
const STREAM: [&str; 7] =
    ["streaming", "to stream", "'stream'", "\"stream\"", "`stream`", " stream is", "responsestream"];
const OUTPUT_LIMIT: [&str; 8] = [
    "max_tokens",
    "max tokens",
    "maxtokens",
    "maximum tokens",
    "max_completion_tokens",
    "max_new_tokens",
    "maxoutputtokens",
    "output tokens",
];
/// The prompt and the output limit count together: against a window, a minute's tokens or the credit that is left.
const TOTAL: [&str; 4] = ["maximum context length", "context limit", "request too large for", "can only afford"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    /// Whether the schema goes in the protocol's own field as well as in the prompt.
    pub native_schema: bool,
    /// OpenAI's `max_completion_tokens` in place of `max_tokens`.
    pub newer_limit_name: bool,
    /// Whether the instructions get a message of their own, or lead the user's.
    pub system_role: bool,
    /// The highest output limit, whatever the settings allow.
    pub most_output: usize,
    pub streams: bool,
    /// Whether to ask OpenAI's protocol for the usage of a stream.
    pub stream_options: bool,
}

/// A part of a request that the server refuses and that we can do without.
#[derive(Clone, Copy)]
pub enum Objection {
    Schema,
    LimitName,
    SystemRole,
    StreamOptions,
    Stream,
    /// With the limit to try next.
    Limit(usize),
    /// The same, for a limit that is too high only beside this prompt.
    Total(usize),
}

impl Objection {
    /// Servers word their highest limit in many ways and a refusal costs nothing, so the limit is halved, not parsed.
    pub fn find(error: &ErrorResponse, protocol: Protocol, sent: Dialect, sent_limit: usize) -> Option<Self> {
        // Some local servers answer a request that they cannot validate with a 500.
        let is_invalid = matches!(error.status, 400 | 422)
            || matches!(error.status, 500 | 501) && error.mentions(&["support", "valid"]);
        let lower = (sent_limit > LEAST_OUTPUT).then(|| LEAST_OUTPUT.max(sent_limit / 2));
        let names_limit = is_invalid && error.mentions(&OUTPUT_LIMIT);
        let names_old_limit = protocol == Protocol::OpenAi && !sent.newer_limit_name && error.mentions(&["max_tokens"]);
        let has_options = sent.streams && sent.stream_options && protocol == Protocol::OpenAi;
        let names_stream = sent.streams && error.mentions(&STREAM);
        if is_invalid && has_options && error.mentions(&["stream_options", "include_usage"]) {
            Some(Self::StreamOptions)
        } else if names_stream && (is_invalid || error.status == 403) {
            Some(Self::Stream)
        } else if names_limit && names_old_limit && error.mentions(&["unsupported", "not supported"]) {
            Some(Self::LimitName)
        } else if is_invalid && sent.native_schema && error.mentions(&SCHEMA_FIELDS) {
            Some(Self::Schema)
        } else if is_invalid && sent.system_role && error.mentions(&SYSTEM_ROLE) {
            Some(Self::SystemRole)
        } else if (is_invalid || matches!(error.status, 402 | 413 | 429)) && error.mentions(&TOTAL)
            || names_limit && error.mentions(&["input"])
        {
            lower.map(Self::Total)
        } else {
            lower.filter(|_| names_limit).map(Self::Limit)
        }
    }
}

impl Dialect {
    pub fn new(newer_limit_name: bool) -> Self {
        Self {
            native_schema: true,
            newer_limit_name,
            system_role: true,
            most_output: usize::MAX,
            streams: true,
            stream_options: true,
        }
    }

    pub fn heed(&mut self, objection: Objection) {
        match objection {
            Objection::Schema => self.native_schema = false,
            Objection::LimitName => self.newer_limit_name = true,
            Objection::SystemRole => self.system_role = false,
            Objection::StreamOptions => self.stream_options = false,
            Objection::Stream => self.streams = false,
            Objection::Limit(limit) | Objection::Total(limit) => self.most_output = self.most_output.min(limit),
        }
    }
}

impl Wire {
    /// Keeps a change for later calls. One long prompt must not cut everyone's replies short, so it can only halve them.
    pub(super) fn learn(&self, objections: &[Objection]) {
        let mut dialect = self.dialect.lock();
        let before = *dialect;
        for &objection in objections {
            dialect.heed(match objection {
                Objection::Total(limit) => Objection::Total(limit.max(self.limits.most_output() / 2)),
                other => other,
            });
        }
        if before.native_schema != dialect.native_schema {
            log::warn!("{self} takes no JSON schema, so only the prompt will describe the reply");
        }
        if before.streams != dialect.streams {
            log::warn!("{self} refused to stream, so its replies will arrive whole");
        }
        if before.most_output != dialect.most_output {
            log::warn!("{self} refused the output limit, so replies get at most {} tokens", dialect.most_output);
        }
    }
}
