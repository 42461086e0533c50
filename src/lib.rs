//! viva: a blocking server for work that waits seconds on an LLM.
//!
//! A module imports only from those after it in this list, as a test checks:
//!
//! - [`cli`]: commands and settings
//! - [`terminal`]: the client behind `viva practice`
//! - [`api`], [`web`], [`chat`]: the HTTP API, the page, and live chat
//! - [`group`]: what a leader does and sees: imported topics, assignments, figures and the bill
//! - [`practice`]: the kinds of job, and the free moves
//! - [`jobs`], [`statuses`]: paid work of any kind, and the clients that wait for it
//! - [`evaluation`]: a grader measured against labelled answers
//! - [`accounts`], [`document`], [`graders`], [`speech`]: members, uploaded files, grades, and spoken answers
//! - [`entailment`], [`whisper`], `inference`, [`weights`]: the models that viva runs itself, and what they share
//! - [`cache`], [`store`], [`llm`], [`local`]: Redis, Postgres, the model, and the private stores
//! - [`interview`], [`bank`], [`markup`]: the rules, the questions and their Markdown, free of IO
//! - [`http`], [`logging`], [`pool`], `primitives`: serving, the log, threads, and what they synchronise with
//! - [`field`], [`error`]: checks on what people send, and every reason for a refusal or a failure
//! - [`words`], [`choices`]: viva's own sentences in each language, and its ranks, levels and languages
//! - [`prompt`], [`flags`], [`secret`], [`text`], [`tls`]: for all

pub mod accounts;
pub mod api;
pub mod bank;
pub mod cache;
pub mod chat;
pub mod choices;
pub mod cli;
pub mod document;
pub mod entailment;
pub mod error;
pub mod evaluation;
pub mod field;
pub mod flags;
pub mod graders;
pub mod group;
pub mod http;
#[cfg(feature = "local-models")]
mod inference;
pub mod interview;
pub mod jobs;
pub mod llm;
pub mod local;
pub mod logging;
pub mod markup;
pub mod pool;
pub mod practice;
mod primitives;
pub mod prompt;
pub mod secret;
pub mod speech;
pub mod statuses;
pub mod store;
pub mod terminal;
pub mod text;
pub mod tls;
pub mod web;
pub mod weights;
pub mod whisper;
pub mod words;

#[cfg(test)]
mod tests;
