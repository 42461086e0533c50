//! The rules of an interview: its plan, its moves and its reports. Nothing here does IO.

mod aside;
mod case;
mod import;
mod plan;
mod record;
pub mod report;
mod request;
mod review;
mod setup;
mod steps;
mod templates;
mod verdict;

pub use aside::{Aside, AsideCase, Exchange, GivenGrade};
pub use case::{Case, Next, OtherTurn};
pub use import::Restored;
pub use plan::{Plan, Recall};
pub use record::{AnswerState, Interview, InterviewState, Status, Turn};
pub use report::{InterviewAverage, Progress, Report, TopicProgress};
pub use request::{MOST_IN_ORDER, NewInterview};
pub use review::{Review, Try};
pub use setup::{Briefing, Script, Setup};
pub use steps::{NewTurn, Regrade, Step};
pub use verdict::{GradedBy, Mistake, Notes, PointMade, Verdict};
