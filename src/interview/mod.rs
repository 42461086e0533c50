//! The rules of an interview: questions, prompts, verdicts and reports. Nothing here does IO.

mod bank;
mod case;
mod coverage;
pub mod field;
pub mod markdown;
pub mod offline;
mod plan;
pub mod prompt;
mod question_file;
mod record;
mod report;
mod snapshot;
mod standing;
mod steps;
mod templates;
mod terms;
mod verdict;
mod words;

pub use bank::{Bank, Source, Topic};
pub use case::{Case, Next};
pub use plan::{NewInterview, Plan, Setup};
pub use question_file::{Edition, Point, Question};
pub use record::{AnswerState, Interview, InterviewState, Notes, Status, Turn};
pub use report::{InterviewAverage, Progress, Report, TopicProgress};
pub use snapshot::{AnswerKey, Snapshot};
pub use standing::{Decision, Standing};
pub use steps::{NewTurn, Step};
pub use verdict::Verdict;
pub use words::{Language, Level, Rank};
