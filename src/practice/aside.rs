//! The jobs of replying to a remark and of writing a question. Their records are in `asides`.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::value::RawValue;

use super::{Practice, read_task, refusal, to_json};
use crate::error::{Error, JobFailure};
use crate::graders::model::{ModelGrader, NoVerdict};
use crate::interview::{AnswerState, Aside, AsideCase};
use crate::jobs::Narrator;
use crate::store::{Definition, Ending, Kind};

pub const MOST_REMARKS: i32 = 100;

/// `$about` selects the `turn` and the `text` of the job `j`, from its input.
macro_rules! kind {
    ($name:literal, $about:literal, $objection:literal, $effect:literal) => {
        LazyLock::new(|| {
            Kind::new(Definition {
                name: $name,
                text_event: "reply",
                objection: concat!(
                    "select case when i.id is null then 'no_interview' ", $objection, " end
                     from (select r.n, r.input) j cross join lateral (", $about, ") about
                     left join interviews i on i.id = r.subject and i.member is not distinct from r.member and not i.deleted
                     left join turns t on t.interview = r.subject and t.n = about.turn
                     left join asides a on a.interview = r.subject and a.kind = '", $name, "' and a.n = r.n"
                ),
                accept: concat!(
                    "accepted as (
                        insert into asides (interview, kind, n, member, turn, version, state, text)
                        select subject, '", $name, "', n, member, turn, version, 'pending', text
                        from job j cross join lateral (", $about, ") about
                        on conflict (interview, kind, n) do update set turn = excluded.turn, text = excluded.text,
                            version = excluded.version, state = 'pending', error = null, error_reason = null
                    )"
                ),
                task: concat!(
                    "select status, json_build_object('aside', status, 'grade', (
                        select g from (select t.rank, t.feedback, t.gaps) g where t.skipped or t.rank is not null
                    ), 'case',\n", include_str!("case.sql"), ") as task
                    from (
                        select * from (", $about, ") about where j.input is not null
                        union all
                        select turn, text from asides
                        where j.input is null and interview = j.subject and kind = '", $name, "' and n = j.n
                    ) a
                    cross join lateral (select * from turns where interview = j.subject and n = a.turn offset 0) t
                    cross join lateral (select case when t.rank is null then '' else t.answer end as answer) given
                    cross join lateral (
                        select json_build_object('n', j.n, 'turn', a.turn, 'text', a.text, 'state', 'pending') as status
                    ) s offset 0"
                ),
                effect_fields: "state text, reply text, hint text, error text, error_reason text",
                effect: concat!(
                    "stored as (
                        update asides a
                        set state = e.state, reply = e.reply, error = e.error, error_reason = e.error_reason, version = e.version
                        from ended e where a.interview = e.subject and a.kind = '", $name, "' and a.n = e.n
                    ), counted as (
                        update interviews i set bytes = i.bytes + e.bytes from ended e where i.id = e.subject
                    )", $effect
                ),
                member_effect: "",
                records: concat!(
                    "select member, interview as subject, n, version, state,
                        (select to_json(s) from (select n, turn, state, text, reply, error, error_reason) s) as status
                    from asides where version > 0 and kind = '", $name, "'"
                ),
                faults: concat!(
                    "select format('", $name, " %s of %s is not in an interview of its member', a.n, a.interview)
                    from asides a left join interviews i on i.id = a.interview
                    where a.kind = '", $name, "' and a.member is distinct from i.member"
                ),
                erase: concat!(
                    "with removed as (
                        delete from asides where interview = $1 and kind = '", $name, "' and (state <> 'completed' or version = 0)
                            and n is distinct from $2 returning n
                    ), erased as (
                        update asides set state = 'completed', text = null, reply = null
                        where interview = $1 and kind = '", $name, "' and (state = 'completed' and version > 0 or n = $2) returning n
                    )
                    select to_json(n) from (table removed union all table erased) numbers"
                ),
                refusal,
                missing: Error::NoSuchRequest,
                encode: |json, queue_position| serde_json::to_string(&Aside { queue_position, ..serde_json::from_str(json)? }),
                is_provisional: |_| false,
                fail: |task, cause| ending(read_task::<AsideCase>(task).aside, Err(cause)),
            })
        })
    };
}

/// Its input is from [`remark_input`].
pub static REMARK: LazyLock<Kind> = kind!(
    "remark",
    "select split_part(j.input, ' ', 1)::integer as turn, substr(j.input, strpos(j.input, ' ') + 1) as text",
    "when i.imported then 'imported'
     when a.state in ('pending', 'completed')
         then case when (a.turn, a.text) = (about.turn, about.text) then 'repeat' else 'remarked' end
     when t.n is null then 'no_turn'
     when i.exam and i.summary is null and t.n <> i.current then 'held'",
    ""
);

/// A problem keeps its id, which leads to its stages. Any other question is no longer the bank's.
pub static QUESTION: LazyLock<Kind> = kind!(
    "question",
    "select j.n as turn, null::text as text",
    "when a.state in ('pending', 'completed') then 'repeat'
     when i.current is null then 'finished'
     when i.current <> r.n then 'not_current'
     when not t.writable or t.state is not null then 'not_writable'",
    ", written as (
        update turns t
        set question = e.reply, hint = e.hint, writable = false,
            question_id = (select t.question_id from interviews where id = e.subject and kind <> 'technical')
        from ended e where e.completed and t.interview = e.subject and t.n = e.n
    )"
);

pub fn remark_input(turn: i32, text: &str) -> String {
    format!("{turn} {text}")
}

pub(super) fn reply(practice: &Practice, task: &RawValue, narrator: Option<&Narrator>) -> Ending {
    work(practice, task, |model, case| {
        let reply = model.reply(case, &practice.bank.get(), narrator.map(|narrator| narrator as _))?;
        narrator.into_iter().for_each(|narrator| narrator.conclude(&reply));
        Ok((reply, None))
    })
}

pub(super) fn write(practice: &Practice, task: &RawValue, _: Option<&Narrator>) -> Ending {
    work(practice, task, |model, case| {
        model.write(case, &practice.bank.get()).map(|question| (question.text, question.hint))
    })
}

/// A reply, and a hint if that is a question.
type Said = (String, Option<String>);

fn work(
    practice: &Practice,
    task: &RawValue,
    ask: impl FnOnce(&ModelGrader, &AsideCase) -> Result<Said, NoVerdict>,
) -> Ending {
    let (case, model) = (read_task(task), practice.grader.model().expect("only a node with a model takes an aside"));
    let said = ask(model, &case).map_err(NoVerdict::report);
    ending(case.aside, said)
}

fn ending(pending: Aside, said: Result<Said, JobFailure>) -> Ending {
    #[derive(Serialize)]
    struct Effect<'a> {
        #[serde(flatten)]
        aside: &'a Aside,
        hint: Option<String>,
    }
    let (aside, hint) = match said {
        Ok((reply, hint)) => (Aside { state: AnswerState::Completed, reply: Some(reply), ..pending }, hint),
        Err(cause) => {
            let (error, error_reason) = (Some(cause.to_string()), Some(cause.reason().into()));
            (Aside { state: AnswerState::Failed, error, error_reason, ..pending }, None)
        }
    };
    let effect = to_json(&Effect { aside: &aside, hint });
    Ending { completed: aside.state == AnswerState::Completed, bytes: effect.len(), effect, status: to_json(&aside) }
}
