//! Why a job that was taken ended as failed. Its reason is stored, and has no parameters.

use std::fmt;

use super::Params;
use crate::choices::Language;
use crate::words::errors::{self, Fields};

macro_rules! define_failures {
    ($($variant:ident = $reason:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum JobFailure { $($variant,)+ }

        impl JobFailure {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub fn reason(self) -> &'static str {
                match self { $(Self::$variant => $reason,)+ }
            }
        }
    };
}

define_failures! {
    ModelTimedOut = "model_timed_out",
    ModelUnreachable = "model_unreachable",
    ModelUnavailable = "model_unavailable",
    ModelRateLimited = "model_rate_limited",
    ModelOutOfQuota = "model_out_of_quota",
    ModelKeyRefused = "model_key_refused",
    ModelRejectedRequest = "model_rejected_request",
    ModelDeclined = "model_declined",
    ModelCutOff = "model_cut_off",
    ModelUnreadable = "model_unreadable",
    TooLongForModel = "too_long_for_model",
    BudgetSpent = "budget_spent",
    NoKeyPoints = "no_key_points",
    ServerFault = "server_fault",
    ServerKeptStopping = "server_kept_stopping",
}

impl JobFailure {
    /// `None` if this version has no such reason.
    pub fn from_reason(reason: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|failure| failure.reason() == reason)
    }

    pub fn say(self, language: Language) -> String {
        errors::of(language).say(self.reason(), &Params::new(), Fields::ByLabel)
    }
}

impl fmt::Display for JobFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.say(Language::English))
    }
}
