//! Why a call gave no reply, told three ways: to the member, to the log, and in the provider's own words.

use std::fmt;

use crate::error::JobFailure;

/// `Display` is for the operator and is safe to log: no key, and nothing of the prompt or the model's text.
#[derive(thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub cause: Cause,
    pub detail: String,
    /// What the provider said, on one line. It can quote the prompt: never log it, nor show it to a member.
    pub provider_message: Option<String>,
}

impl Failure {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), provider_message: None }
    }
}

/// Leaves out the provider's message, so that `{:?}` is as safe as `{}`.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {}", self.cause, self.detail)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Timeout,
    /// No connection, or one that broke.
    Unreachable,
    /// An error or overload on the provider's side.
    Unavailable,
    RateLimited,
    /// Out of credit, or past a spending limit.
    Quota,
    Unauthorized,
    /// The provider does not take this request: a wrong URL or model, or too long a prompt.
    Rejected,
    /// The model or a content filter declined.
    Refused,
    Truncated,
    Unreadable,
    /// Its job was cancelled, or has gone to another node.
    Abandoned,
}

impl Cause {
    /// It has nothing of the provider's words.
    pub fn for_member(self) -> JobFailure {
        match self {
            Self::Timeout => JobFailure::ModelTimedOut,
            Self::Unreachable => JobFailure::ModelUnreachable,
            Self::Unavailable => JobFailure::ModelUnavailable,
            Self::RateLimited => JobFailure::ModelRateLimited,
            Self::Quota => JobFailure::ModelOutOfQuota,
            Self::Unauthorized => JobFailure::ModelKeyRefused,
            Self::Rejected => JobFailure::ModelRejectedRequest,
            Self::Refused => JobFailure::ModelDeclined,
            Self::Truncated => JobFailure::ModelCutOff,
            Self::Unreadable => JobFailure::ModelUnreadable,
            Self::Abandoned => JobFailure::ServerFault,
        }
    }

    /// A label for metrics.
    pub fn label(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Unreachable => "unreachable",
            Self::Unavailable => "unavailable",
            Self::RateLimited => "rate_limited",
            Self::Quota => "quota",
            Self::Unauthorized => "unauthorized",
            Self::Rejected => "rejected",
            Self::Refused => "refused",
            Self::Truncated => "truncated",
            Self::Unreadable => "unreadable",
            Self::Abandoned => "abandoned",
        }
    }
}
