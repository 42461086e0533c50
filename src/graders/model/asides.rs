//! What the model is asked beside grades: a reply to a remark, and a question that fits.

use std::sync::LazyLock;

use serde_json::json;

use super::record::Record;
use super::text::prose;
use super::{ModelGrader, NoVerdict, prompt};
use crate::bank::{Bank, NewQuestion};
use crate::interview::AsideCase;
use crate::llm::Audience;
use crate::llm::reading::{Candidates, Doubt, Fields, only};
use crate::prompt::Schema;

const BEFORE_ANSWER: &str = "The candidate has not answered `question` yet, and says `remark`. Reply as an \
interviewer would, in one to three sentences, in the language of `remark`. Say what the question means, or settle an \
assumption, from `requirements` where they apply. Never give away the answer or any of `key_points`, and do not judge an \
attempt: ask for it as the answer.\n";

const AFTER_GRADE: &str = "The candidate gave `answer` to `question` or skipped it, got `grade`, and now says `remark`. \
Reply in at most six sentences, in the language of `remark`. Explain with a concrete example. Where an objection is \
right, say so plainly, and where it is wrong, say why. You cannot change the grade, but the candidate can retake the \
question.\n";

const WRITING: &str = "You are about to ask a question. Never repeat an earlier or a recent one, and prefer a weak \
point that belongs to the topic. hint: a nudge that does not give the answer away.\n";

static REPLY: LazyLock<Schema> = LazyLock::new(|| Schema {
    synonyms: &[("reply", &["response", "message", "text", "explanation", "답변"])],
    ..Schema::object("reply", json!({"reply": {"type": "string"}}))
});

static QUESTION: LazyLock<Schema> = LazyLock::new(|| Schema {
    synonyms: &[("hint", &["questionhint", "힌트"]), ("question", &["nextquestion", "newquestion", "질문"])],
    ..Schema::object("question", json!({"hint": {"type": "string"}, "question": {"type": "string"}}))
});

impl ModelGrader {
    pub fn reply(
        &self,
        AsideCase { aside, case, grade }: &AsideCase,
        bank: &Bank,
        audience: Option<&dyn Audience>,
    ) -> Result<String, NoVerdict> {
        let mut record = Record::of(case, bank);
        (record.grade, record.remark) = (grade.as_ref(), aside.text.as_deref());
        if case.is_held {
            record.hide_ranks();
        }
        let system = prompt::system(case, if grade.is_some() { AFTER_GRADE } else { BEFORE_ANSWER });
        let prompt = record.fit(system, &REPLY, self.budget()).ok_or(NoVerdict::TooLong)?;
        let call = self.client.wire().call_for(prompt, |candidates| {
            fields(candidates)?.all("reply").find_map(prose).ok_or("`reply` is missing or blank")
        });
        self.run(case, call, "reply", audience)
    }

    pub fn write(&self, AsideCase { case, .. }: &AsideCase, bank: &Bank) -> Result<NewQuestion, NoVerdict> {
        let how = format!("{} Write in {}.", case.setup.round().writing, case.setup.language.pick("English", "Korean"));
        let prompt =
            Record::of(case, bank).fit(prompt::system(case, &[WRITING, &how].concat()), &QUESTION, self.budget());
        let call = self.client.wire().call_for(prompt.ok_or(NoVerdict::TooLong)?, |candidates| {
            let fields = fields(candidates)?;
            let text = fields.all("question").find_map(prose).ok_or("`question` is missing or blank")?;
            let written = NewQuestion { text, hint: fields.all("hint").find_map(prose), ..NewQuestion::default() };
            if written.repeats(&case.asked()) { Err("the question has been asked already") } else { Ok(written) }
        });
        self.run(case, call, "question", None)
    }
}

fn fields(Candidates { objects, labelled }: Candidates) -> Result<Fields, Doubt> {
    Ok(only(objects)?.unwrap_or(labelled))
}
