//! Which interview to sit: the one that the flags describe, or one from a menu.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use console::Style;
use uuid::Uuid;

use super::{Client, Input, Screen, Wish, views};
use crate::api::bodies::{Document, Interviews, Topics};
use crate::document;
use crate::interview::{GradedBy, Interview, NewInterview, Progress, Review};
use crate::store::group::Standing;

const MOST_UNFINISHED: usize = 3;

enum Choice {
    Resume(Uuid),
    Start(Box<NewInterview>),
}

impl Choice {
    fn start(request: NewInterview) -> Self {
        Self::Start(request.into())
    }
}

/// `None` if the member leaves the menu.
pub fn interview(wish: &Wish, client: &Client, screen: Screen, input: &mut Input) -> anyhow::Result<Option<Interview>> {
    let topics: Topics = client.call(&format!("GET /v1/topics?kind=all&language={}", screen.language))?;
    let choice = if wish.review {
        Some(Choice::start(wish.review()))
    } else if wish.topic.is_some() || wish.cv.is_some() || wish.job.is_some() {
        let ids: Vec<_> = topics.topics.iter().map(|topic| topic.id.as_str()).collect();
        let unknown = || (screen.words().unknown_topic)(&ids.join(", "));
        let subject = wish.topic.as_ref().map(|typed| wish.about(typed, &topics).with_context(unknown));
        let subject = subject.transpose()?.unwrap_or_else(|| wish.basis());
        let read = |path: &Option<PathBuf>| path.as_deref().map(|path| text_of(path, client)).transpose();
        Some(Choice::start(NewInterview { resume: read(&wish.cv)?, job_description: read(&wish.job)?, ..subject }))
    } else {
        menu(wish, &topics, client, screen, input)?
    };
    match choice {
        Some(Choice::Start(request)) => client.send("POST /v1/interviews", &request).map(Some),
        Some(Choice::Resume(id)) => client.call(&format!("GET /v1/interviews/{id}")).map(Some),
        None => Ok(None),
    }
}

fn menu(
    wish: &Wish,
    topics: &Topics,
    client: &Client,
    screen: Screen,
    input: &mut Input,
) -> anyhow::Result<Option<Choice>> {
    let mut choices = choices(wish, topics, client, screen)?;
    screen.heading(screen.words().menu, Style::new());
    for (index, (label, _)) in choices.iter().enumerate() {
        screen.write(&format!("{:3}  ", index + 1), label, Style::new());
    }
    screen.gap();
    if !topics.model {
        screen.note(if topics.grader == GradedBy::Terms { screen.words().no_weights } else { screen.words().no_model });
    }
    let prompt = if topics.model { screen.words().number_or_subject_prompt } else { screen.words().number_prompt };
    while let Some(typed) = input.line(prompt)?.filter(|typed| !matches!(&**typed, "/quit" | "/exit" | "q")) {
        let choice = match if typed.is_empty() { Ok(1) } else { typed.parse() } {
            Ok(number) => (1..=choices.len()).contains(&number).then(|| choices.remove(number - 1).1),
            Err(_) if typed.starts_with('/') => None,
            Err(_) => wish.about(&typed, topics).map(Choice::start),
        };
        if choice.is_some() {
            return Ok(choice);
        }
        screen.warn(screen.words().not_listed);
    }
    Ok(None)
}

fn choices(wish: &Wish, topics: &Topics, client: &Client, screen: Screen) -> anyhow::Result<Vec<(String, Choice)>> {
    let latest: Interviews = client.call(&format!("GET /v1/interviews?state=active&limit={MOST_UNFINISHED}"))?;
    let progress: Progress = client.call(&format!("GET /v1/me/progress?language={}", screen.language))?;
    let Review { due, .. } = client.call("GET /v1/me/review")?;
    let Standing { assignments, .. } = client.call("GET /v1/me/group")?;
    let assigned = assignments.into_iter().filter(|own| !own.finished && own.interview.is_none()).map(|own| {
        let due = own.assignment.due_at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R").to_string();
        let request = NewInterview { assignment: Some(own.assignment.id), questions: None, ..wish.basis() };
        ((screen.words().assigned)(&own.assignment.name, &due), Choice::start(request))
    });
    let review = (due > 0).then(|| ((screen.words().review_due)(due), Choice::start(wish.review())));
    let unfinished = latest.interviews.into_iter().filter_map(|interview| {
        let (name, place) =
            (interview.setup.name(), views::title(screen, &interview, interview.turn(interview.current?)?));
        Some((format!("{}: {name} · {place}", screen.words().resume_interview), Choice::Resume(interview.id)))
    });
    let weakest = progress.practise_next.and_then(|next| {
        let label = format!("{}: {}", screen.words().weakest_topic, progress.weakest.as_ref()?);
        let NewInterview { exam, answer_seconds, .. } = wish.basis();
        let (questions, level) = (wish.length.or(next.questions), wish.level.or(next.level));
        Some((label, Choice::start(NewInterview { questions, level, exam, answer_seconds, ..next })))
    });
    let bank = topics
        .topics
        .iter()
        .filter_map(|topic| Some((topic.name.clone(), Choice::start(wish.about(&topic.id, topics)?))));
    Ok(unfinished.chain(assigned).chain(review).chain(weakest).chain(bank).collect())
}

fn text_of(path: &Path, client: &Client) -> anyhow::Result<String> {
    let words = client.screen.words();
    let explain = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => anyhow!(words.no_such_file),
        ErrorKind::PermissionDenied => anyhow!(words.not_permitted),
        ErrorKind::IsADirectory => anyhow!(words.is_folder),
        _ => error.into(),
    };
    let read = || {
        let bytes = std::fs::metadata(path).map_err(explain)?.len();
        ensure!(bytes <= document::MOST_BYTES as u64, (words.file_too_large)(document::MOST_BYTES >> 20));
        client.send_bytes::<Document>("POST /v1/documents", &std::fs::read(path).map_err(explain)?)
    };
    Ok(read().with_context(|| (words.cannot_read)(&path.to_string_lossy()))?.text)
}
