//! Queries on the group: its assignments, who practises, and what it misses.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Query;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    pub id: Uuid,
    pub topic: String,
    pub name: String,
    pub questions: i32,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub due_at: Timestamp,
    /// Whether it is past its due time.
    pub closed: bool,
}

/// A question that three or more members have tried.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Miss {
    pub topic: String,
    #[serde(default)]
    pub topic_name: String,
    pub question_id: Option<String>,
    pub question: String,
    /// How many members tried it.
    pub tried: u32,
    /// How many of them skipped it, or got C or lower, at their first try.
    pub missed: u32,
}

/// A finished week or a closed assignment.
#[derive(Debug, Deserialize)]
pub struct Period {
    pub week: Option<String>,
    pub assignment: Option<Uuid>,
    pub name: String,
    /// `None` until they have been worked out.
    pub misses: Option<Vec<Miss>>,
}

/// What the leader sees of a member.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    pub id: Uuid,
    pub name: String,
    pub owner: bool,
    pub tokens: i64,
    /// The time of their last graded answer.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub practised_at: Option<Timestamp>,
    /// Since Monday in UTC.
    pub week_answers: i32,
    /// Of the assignments listed, those that they have finished.
    pub finished: Vec<Uuid>,
}

/// A member's own place in the group.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    /// The open ones, soonest first.
    pub assignments: Vec<OwnAssignment>,
    /// UTC days in a row with a graded answer, up to today or yesterday.
    pub streak: i32,
    pub in_ranking: bool,
    /// This week's best 50 of those who have joined. Empty for a member who has not.
    pub ranking: Vec<Ranked>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct OwnAssignment {
    #[serde(flatten)]
    pub assignment: Assignment,
    pub finished: bool,
    /// The member's try at it that is under way.
    pub interview: Option<Uuid>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Ranked {
    pub name: String,
    /// First tries that a grader gave A or B, since Monday in UTC.
    pub good_answers: i32,
    pub is_you: bool,
}

/// Whether the interview `i` went to its last question, with an answer on the way.
macro_rules! is_finished {
    () => {
        "not i.deleted and i.summary is not null and i.graded > 0 and (
            select passed or not skipped
            from turns where interview = i.id and n >= i.questions and number = i.questions order by n limit 1
        )"
    };
}

pub fn assign(Assignment { id, topic, name, questions, due_at, .. }: Assignment) -> Query<()> {
    let sql = "insert into assignments (id, topic, name, questions, due_at) values ($1, $2, $3, $4, $5)";
    Query::new(sql).bind(id).bind(topic).bind(name).bind(questions).bind(due_at)
}

pub fn close(id: Uuid) -> Query<Uuid> {
    Query::new("update assignments set due_at = least(due_at, now()) where id = $1 returning to_json(id)").bind(id)
}

/// Those that are open and the three that closed last, latest first.
pub fn assignments() -> Query<Assignment> {
    Query::new(
        "select to_json(a) from (
            select id, topic, name, questions, due_at, due_at <= now() as closed from assignments
            order by due_at desc limit 3 + (select count(*) from assignments where due_at > now())
        ) a",
    )
}

/// The `most` who practised last.
pub fn activity(assignments: Vec<Uuid>, most: i64) -> Query<Activity> {
    let sql = concat!(
        "select to_json(a) from (
            select id, name, owner, tokens, practised_at,
                case when utc_week(practised_at) = utc_week(now()) then week_answers else 0 end as week_answers,
                array(
                    select distinct assignment from interviews i where assignment = any($1) and member = m.id and ",
        is_finished!(),
        ") as finished
            from (select * from members where not removed order by practised_at desc nulls last, created_at limit $2) m
        ) a"
    );
    Query::new(sql).bind(assignments).bind(most)
}

pub fn standing(member: Uuid) -> Query<Standing> {
    let sql = concat!(
        "select json_build_object(
            'in_ranking', in_ranking,
            'streak', case when utc_day(practised_at) >= utc_day(now()) - 1 then streak else 0 end,
            'ranking', array(select r from (
                select name, case when utc_week(practised_at) = utc_week(now()) then week_good else 0 end as good_answers,
                    id = $1 as is_you
                from members where m.in_ranking and in_ranking order by 2 desc, name limit 50
            ) r),
            'assignments', array(select own from (
                select id, topic, name, questions, due_at, false as closed, interview, finished
                from assignments a, lateral (
                    -- With `exists`, Postgres may judge all of the member's interviews to look one up.
                    select (array_agg(id) filter (where current is not null))[1] as interview, coalesce(bool_or(",
        is_finished!(),
        "), false) as finished
                    from interviews i where assignment = a.id and member = $1
                ) tries
                where due_at > now() order by due_at
            ) own)
        )
        from members m where id = $1"
    );
    Query::new(sql).bind(member)
}

pub fn join_ranking(member: Uuid, joins: bool) -> Query<()> {
    Query::new("update members set in_ranking = $2 where id = $1 and not removed").bind(member).bind(joins)
}

/// Last week and the three before it, and the three assignments that closed last.
pub fn periods() -> Query<Period> {
    Query::new(
        "select to_json(p) from (
            (select null as week, id as assignment, name, misses from assignments where due_at <= now() order by due_at desc limit 3)
            union all
            (select day::text, null, day::text, (select misses from weeks where start = day)
             from generate_series(1, 4) ago, lateral (select utc_week(now()) - 7 * ago as day) d
             -- A store that nobody has used stays empty, for a restore.
             where exists (select from members) order by ago)
        ) p",
    )
}

/// With no text for a question that has an id.
pub fn misses(period: &Period) -> Query<Miss> {
    Query::new(include_str!("sql/misses.sql")).bind(period.week.clone()).bind(period.assignment)
}

/// The first to be stored stand.
pub fn settle(period: &Period, misses: &[Miss]) -> Query<()> {
    let sql = "with assignment as (update assignments set misses = $3 where id = $2 and misses is null)
               insert into weeks select $1::text::date, $3 where $1 is not null on conflict do nothing";
    Query::new(sql).bind(period.week.clone()).bind(period.assignment).bind_json(&misses)
}
