//! The job of grading an answer. Its record is the turn.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::{Practice, read_task, refusal, to_json};
use crate::bank::NewQuestion;
use crate::error::{Error, JobFailure};
use crate::interview::{AnswerState, Case, GradedBy, Status, Verdict};
use crate::jobs::Narrator;
use crate::store::{Definition, Ending, JobKey, Kind};
use crate::text;

pub static KIND: LazyLock<Kind> = LazyLock::new(|| {
    Kind::new(Definition {
        name: "answer",
        text_event: "feedback",
        objection: OBJECTION,
        accept: ACCEPT,
        task: TASK,
        effect_fields: EFFECT_FIELDS,
        effect: EFFECT,
        member_effect: MEMBER_EFFECT,
        records: RECORDS,
        faults: FAULTS,
        erase: ERASE,
        refusal,
        missing: Error::NoSuchAnswer,
        encode: |json, queue_position| {
            serde_json::to_string(&Status { queue_position, ..serde_json::from_str(json)? }.shown())
        },
        // No text can look like this, since its quotation marks would be escaped.
        is_provisional: |json| text::prefix(json, 80).contains(r#""held":true"#),
        fail: |task, cause| ending(&case(task), Err(cause)),
    })
});

const OBJECTION: &str = "
    select case
        when i.id is null then 'no_interview'
        when i.imported then 'imported'
        when t.state in ('pending', 'completed') then case when t.answer = r.input then 'repeat' else 'answered' end
        when i.current is null then 'finished'
        when i.current <> r.n then 'not_current'
    end
    from (select) one
    left join interviews i on i.id = r.subject and i.member is not distinct from r.member and not i.deleted
    left join turns t on t.interview = r.subject and t.n = r.n";

const ACCEPT: &str = "
    accepted as (
        update turns t set answer = j.input, state = 'pending', error = null, error_reason = null, version = j.version
        from job j where t.interview = j.subject and t.n = j.n
    )";

const TASK: &str = concat!(
    "select json_build_object('n', n, 'number', number, 'state', 'pending') as status,\n",
    include_str!("case.sql"),
    "as task from turns t, lateral (select coalesce(j.input, t.answer) as answer) given
     where interview = j.subject and n = j.n offset 0"
);

const EFFECT_FIELDS: &str = "
    number integer, state text, rank text, graded_by text, feedback text, strengths text[], gaps text[], strong_answer text,
    points json, mistakes json, doubts json, error text, error_reason text, next_n integer, next_question text,
    score integer, unjudged integer, good integer, is_new boolean, next_id text, next_hint text, next_topic text, next_mark integer,
    follow_up_of integer, summary text";

const EFFECT: &str = "
    stored as (
        update turns t
        set state = e.state, rank = e.rank, graded_by = e.graded_by, feedback = e.feedback, strengths = e.strengths,
            gaps = e.gaps, strong_answer = e.strong_answer, points = e.points, mistakes = e.mistakes, doubts = e.doubts,
            error = e.error, error_reason = e.error_reason, next_n = e.next_n, version = e.version,
            closed_at = case when e.completed then now() end
        from ended e where t.interview = e.subject and t.n = e.n
    ), scored as (
        update interviews i
        set current = case when e.completed then e.next_n else i.current end, score = i.score + e.score,
            graded = i.graded + e.completed::integer, summary = coalesce(e.summary, i.summary), bytes = i.bytes + e.bytes,
            unjudged = i.unjudged + e.unjudged, unjudged_score = i.unjudged_score + e.unjudged * e.score
        from ended e where i.id = e.subject
    ), asked as (
        insert into turns (interview, member, n, number, question, question_id, topic, hint, follow_up_of)
        select subject, member, next_n, number + 1, next_question, next_id, next_topic, next_hint, follow_up_of
        from ended where is_new
    )";

/// Each subquery is worked out once for the whole batch.
const MEMBER_EFFECT: &str = ",
    seen = remember(m.seen, e.next_mark),
    practised_at = case when e.completed then now() else m.practised_at end,
    streak = case
        when not e.completed or m.practised_at >= (select date_trunc('day', now(), 'UTC')) then m.streak
        when m.practised_at >= (select date_trunc('day', now() - interval '24 hours', 'UTC')) then m.streak + 1
        else 1
    end,
    week_answers = case
        when e.completed and m.practised_at < (select date_trunc('week', now(), 'UTC')) then 1
        else m.week_answers + e.completed::integer
    end,
    week_good = case
        when e.completed and m.practised_at < (select date_trunc('week', now(), 'UTC')) then e.good
        else m.week_good + e.good
    end";

const RECORDS: &str = "
    select member, interview as subject, n, version, state, (select to_json(s) from (
        select t.n, t.number, t.state, t.rank, t.graded_by, t.feedback, t.strengths, t.gaps, t.strong_answer, t.points,
            t.mistakes, t.doubts, t.error, t.error_reason, t.next_n,
            t.state = 'completed' and (select exam and summary is null from interviews where id = t.interview) as held,
            (select question from turns where interview = t.interview and n = t.next_n) as next_question
    ) s) as status
    from turns t where version > 0 or state = 'pending'";

const FAULTS: &str = "
    select format('answer %s of %s %s', t.n, t.interview, case
        when i.id is null then 'has no interview'
        when t.member <> i.member then 'is not by the interview''s member'
        when t.version = 0 and t.state is not null and not i.imported then 'has a state but was never taken'
        when t.rank is null then 'is completed but has no grade'
        else 'has a grade but is not completed'
    end)
    from turns t left join interviews i on i.id = t.interview
    where t.member is distinct from i.member or t.version = 0 and t.state is not null and not i.imported
        or (t.rank is not null) <> (t.state is not distinct from 'completed') and not (i.deleted and t.rank is null)";

const ERASE: &str = "
    with removed as (
        delete from turns where interview = $1 and (state is distinct from 'completed' or version = 0) and n is distinct from $2
        returning n
    ), erased as (
        update turns set state = 'completed', question = null, question_id = null, topic = null, hint = null, answer = null, feedback = null,
            strengths = null, gaps = null, strong_answer = null, points = default, mistakes = default, doubts = default
        where interview = $1 and (state = 'completed' and version > 0 or n = $2) returning n
    )
    select to_json(n) from (table removed union all table erased) numbers";

/// What the commit needs beside the status.
#[derive(Serialize)]
struct Effect {
    score: i32,
    unjudged: u8,
    /// Whether it counts in the ranking. A retake comes after the strong answer, and an exam's grade would show there.
    good: u8,
    is_new: bool,
    next_id: Option<String>,
    next_hint: Option<String>,
    next_topic: Option<String>,
    next_mark: Option<i32>,
    follow_up_of: Option<i32>,
    summary: Option<String>,
}

pub fn key(member: Uuid, interview: Uuid, n: i32) -> JobKey {
    JobKey { kind: &KIND, member, subject: interview, n }
}

pub(super) fn grade(practice: &Practice, task: &RawValue, narrator: Option<&Narrator>) -> Ending {
    let case = case(task);
    let narrator = narrator.filter(|_| !case.is_held);
    let grade = practice.grader.grade_before(narrator.map(|narrator| narrator as _), &case, &practice.bank.get());
    narrator.zip(grade.as_ref().ok()).into_iter().for_each(|(narrator, verdict)| narrator.conclude(&verdict.feedback));
    ending(&case, grade)
}

pub fn case(task: &RawValue) -> Case {
    read_task(task)
}

pub fn ending(case: &Case, grade: Result<Verdict, JobFailure>) -> Ending {
    let status = case.status(grade.as_ref().map_err(|&cause| cause));
    let (asked, summary) = grade.map(|verdict| (verdict.next_question, verdict.summary)).unwrap_or_default();
    let (is_new, NewQuestion { id: next_id, hint: next_hint, topic: next_topic, mark: next_mark, follow_up_of, .. }) =
        (asked.is_some(), asked.unwrap_or_default());
    let (score, unjudged) =
        (status.rank.map_or(0, |rank| rank.points()), (status.graded_by == Some(GradedBy::Terms)).into());
    let good = (score > 0 && !case.is_retake && !case.is_held).into();
    let effect =
        Effect { score, unjudged, good, is_new, next_id, next_hint, next_topic, next_mark, follow_up_of, summary };
    let (status_json, rest) = (to_json(&status), to_json(&effect));
    let effect = format!("{},{}", &status_json[..status_json.len() - 1], &rest[1..]);
    Ending {
        completed: status.state == AnswerState::Completed,
        bytes: case.answer.len() + effect.len(),
        effect,
        status: if status.held { to_json(&status.shown()) } else { status_json },
    }
}
