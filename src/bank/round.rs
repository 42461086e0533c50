//! A kind of round: what the interviewer is told, the rubric's parts, and the stages that a problem goes through.

use std::sync::LazyLock;

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::{Point, Question};
use crate::choices::{Language, RoundKind};

static FILES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/bank/rounds");

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Round {
    /// The length that suits it.
    pub questions: i32,
    pub instructions: String,
    /// How the model writes a question in place of a stock one.
    pub writing: String,
    #[serde(default, rename = "part")]
    pub parts: Vec<Part>,
    #[serde(default, rename = "stage")]
    pub stages: Vec<Stage>,
}

/// What a report gives a grade for.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub id: String,
    pub en: String,
    pub ko: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    id: String,
    pub part: String,
    /// For the model.
    pub aim: String,
    en: Wording,
    ko: Wording,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wording {
    /// May have `{problem}` and `{requirements}`.
    ask: String,
    points: Vec<String>,
    /// For a problem that has none for this stage.
    strong_answer: Option<String>,
}

impl Round {
    pub fn of(kind: RoundKind) -> &'static Self {
        static ALL: LazyLock<Vec<Round>> = LazyLock::new(|| {
            let read = |kind| toml::from_str(FILES.get_file(format!("{kind}.toml"))?.contents_utf8()?).ok();
            RoundKind::ALL.iter().map(|kind| read(kind).expect("each kind has a sound file")).collect()
        });
        &ALL[kind as usize]
    }

    /// The stage of the question with this id.
    pub fn stage(&self, question_id: Option<&str>) -> Option<&Stage> {
        match question_id?.split_once('/') {
            Some((_, id)) => self.stages.iter().find(|stage| stage.id == id),
            None => self.stages.first(),
        }
    }

    /// A question for each stage of `problem`, or itself if there are none.
    pub(super) fn questions(&self, problem: Question, language: Language) -> anyhow::Result<Vec<Question>> {
        let later: Vec<_> = self.stages.iter().skip(1).map(|stage| &*stage.id).collect();
        let unknown = problem.answers.keys().find(|id| !later.contains(&id.as_str()));
        ensure!(unknown.is_none(), "`answers` may have only the later stages of its `kind`: {later:?}");
        if self.stages.is_empty() {
            return Ok(vec![problem]);
        }
        ensure!(problem.points.is_empty(), "it has points, but its `kind` brings its own");
        ensure!(!problem.needs_model(), "it needs a strong_answer");
        let id = problem.id.as_ref().context("it needs an id")?;
        let requirements: Vec<_> = problem.requirements.iter().map(|line| format!("- {line}")).collect();
        let question = |(index, stage): (usize, &Stage)| {
            let (wording, is_opening) = (language.pick(&stage.en, &stage.ko), index == 0);
            ensure!(!requirements.is_empty() || !wording.ask.contains("{requirements}"), "it needs `requirements`");
            let written = if is_opening { Some(&problem.strong_answer) } else { problem.answers.get(&stage.id) };
            let strong_answer = written.or(wording.strong_answer.as_ref());
            Ok(Question {
                id: Some(if is_opening { id.clone() } else { format!("{id}/{}", stage.id) }),
                level: problem.level,
                text: wording
                    .ask
                    .replace("{requirements}", &requirements.join("\n"))
                    .replace("{problem}", &problem.text),
                hint: if is_opening { problem.hint.clone() } else { wording.points.first().cloned() },
                strong_answer: strong_answer.with_context(|| format!("`answers` needs `{}`", stage.id))?.clone(),
                points: wording.points.iter().map(|text| Point { text: text.clone(), ..Point::default() }).collect(),
                requirements: problem.requirements.clone(),
                stage: index,
                ..Question::default()
            })
        };
        self.stages.iter().enumerate().map(question).collect()
    }
}
