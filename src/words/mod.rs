//! viva's own sentences, in one catalogue a language. Each is a value of one type, so none can lack an entry.
//!
//! The page has its own, in `web/page/words`, but shares those of [`errors`].

mod en;
pub mod errors;
mod ko;

use url::Url;

use crate::choices::{Language, Rank};

pub fn of(language: Language) -> &'static Words {
    match language {
        Language::English => &en::WORDS,
        Language::Korean => &ko::WORDS,
    }
}

pub struct Words {
    pub interview: Interview,
    pub grade: Grade,
    pub export: Export,
    pub terminal: Terminal,
}

/// What stands in for the bank and the model.
pub struct Interview {
    /// `{}` stands for the topic. There are as many as an interview has questions, and members' memories know each by its place.
    pub own_topic_questions: [&'static str; 20],
    pub resume_questions: [&'static str; 20],
    pub hint: &'static str,
    pub nothing_graded: &'static str,
    pub nothing_judged: &'static str,
    pub ticked: fn(made: usize, all: usize) -> String,
    pub tally: fn(list: &str, overall: Rank) -> String,
    pub only_grade: fn(Rank) -> String,
    pub resume_topic: &'static str,
    pub review: &'static str,
}

/// The feedback of the local and the terms grader.
pub struct Grade {
    pub mentioned: fn(count: usize, total: usize) -> String,
    pub made: fn(count: usize, total: usize) -> String,
    pub compare: &'static str,
    pub mostly_false: &'static str,
    pub has_mistakes: &'static str,
    pub has_doubts: &'static str,
    pub unconfirmed: &'static str,
    pub needs_ticks: &'static str,
    pub is_a_list: &'static str,
    pub by_terms: &'static str,
    pub by_local: &'static str,
}

/// The headings of an interview as a Markdown file.
pub struct Export {
    pub score: &'static str,
    pub grade: &'static str,
    pub parts: &'static str,
    pub to_study: &'static str,
    pub remark: &'static str,
    pub reply: &'static str,
    pub summary: &'static str,
    pub resume: &'static str,
    pub job_description: &'static str,
    pub retake: &'static str,
    pub skipped: &'static str,
    pub unjudged: &'static str,
    pub mistakes: &'static str,
    pub doubts: &'static str,
    pub not_graded: &'static str,
    pub question: &'static str,
    pub answer: &'static str,
    pub feedback: &'static str,
    pub strengths: &'static str,
    pub gaps: &'static str,
    pub strong_answer: &'static str,
}

/// `viva practice`.
pub struct Terminal {
    pub not_https: &'static str,
    pub name_prompt: &'static str,
    pub password_prompt: &'static str,
    pub lost_password: &'static str,
    pub signed_in_as: fn(name: &str) -> String,
    pub starting_server: &'static str,
    pub waiting_for_server: &'static str,
    pub seconds_suffix: &'static str,

    pub menu: &'static str,
    pub no_model: &'static str,
    pub no_weights: &'static str,
    pub number_or_subject_prompt: &'static str,
    pub number_prompt: &'static str,
    pub not_listed: &'static str,
    pub resume_interview: &'static str,
    pub weakest_topic: &'static str,
    pub assigned: fn(name: &str, due: &str) -> String,
    pub review_due: fn(count: usize) -> String,

    pub how_to_answer: fn(tokens: i64) -> String,
    pub help: &'static str,
    pub hint_help: &'static str,
    pub requirements_help: &'static str,
    pub ask_help: &'static str,
    pub why_help: &'static str,
    pub write_help: &'static str,
    pub no_requirements: &'static str,
    pub skip_help: &'static str,
    pub retake_help: &'static str,
    pub tick_help: &'static str,
    pub retry_help: &'static str,
    pub end_help: &'static str,
    pub quit_help: &'static str,
    pub question_of: fn(number: i32, all: i32) -> String,
    pub follow_up: fn(number: i32, all: i32) -> String,
    pub question_retaken: fn(number: i32) -> String,
    pub hint_lead: &'static str,
    pub reply_lead: &'static str,
    pub why: &'static str,
    pub replying: &'static str,
    pub writing: &'static str,
    pub cost_nothing: &'static str,
    pub nothing_to_ask_about: &'static str,
    pub held: &'static str,
    pub time_allowed: fn(time: &str) -> String,
    pub time_taken: fn(taken: &str, allowed: &str) -> String,
    pub queued: fn(place: u32) -> String,
    pub grading: &'static str,
    pub grading_failed: &'static str,
    pub answer_kept: &'static str,
    pub nothing_to_retake: &'static str,
    pub nothing_to_tick: &'static str,
    pub how_to_resume: &'static str,

    pub grade: &'static str,
    pub skipped: &'static str,
    pub strengths: &'static str,
    pub gaps: &'static str,
    pub strong_answer: &'static str,
    pub unjudged: &'static str,
    pub mistakes: &'static str,
    pub doubts: &'static str,
    pub key_points: &'static str,
    pub mentioned: &'static str,
    pub how_to_tick: fn(number: i32) -> String,
    pub after_follow_up: &'static str,
    pub back_to: fn(number: i32) -> String,
    pub report: &'static str,
    pub counts: fn(graded: usize, skipped: usize, score: i32) -> String,
    pub bare_counts: fn(answered: usize, skipped: usize) -> String,
    pub to_study: &'static str,
    pub to_retake: &'static str,
    pub how_to_leave: &'static str,

    // What goes wrong on the terminal's own side.
    pub no_server: fn(url: &Url) -> String,
    pub stopped_answering: fn(url: &Url) -> String,
    pub server_did_not_start: &'static str,
    pub foreign_reply: &'static str,
    pub bare_status: fn(status: u16) -> String,
    pub needs_token: fn(variable: &str) -> String,
    pub malformed_token: &'static str,
    pub unknown_topic: fn(ids: &str) -> String,
    pub cannot_read: fn(path: &str) -> String,
    pub no_such_file: &'static str,
    pub not_permitted: &'static str,
    pub is_folder: &'static str,
    pub file_too_large: fn(mib: usize) -> String,
    pub input_not_utf8: &'static str,
}
