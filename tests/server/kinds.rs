//! A kind of job that viva has never heard of gets leases, its charge, statuses and the audit from `jobs` alone.

use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value, json};
use uuid::Uuid;
use viva::cache::Cache;
use viva::error::{Error, JobFailure};
use viva::jobs::{Jobs, Parts, Runner, Running};
use viva::pool::Pool;
use viva::practice::answer;
use viva::statuses::Reply;
use viva::store::jobs::{Holder, NewJob};
use viva::store::{Definition, Ending, JobKey, Kind, Kinds, Pools, Target, audit};

use crate::support::{Behaviour, Cluster, PATIENCE};

const TABLE: &str = "create table echoes (member uuid, subject uuid, n int, version bigint, state text, said text)";

static ECHO: LazyLock<Kind> = LazyLock::new(|| {
    Kind::new(Definition {
        name: "echo",
        text_event: "echoing",
        objection: "select 'repeat' from echoes where subject = r.subject and n = r.n",
        accept: "a as (insert into echoes select member, subject, n, version, 'pending', input from job)",
        task: "select to_json(coalesce(j.input, (select said from echoes where n = j.n))) as task, json '{}' as status",
        effect_fields: "said text",
        effect: "e as (
            update echoes o set said = e.said, version = e.version,
                state = case when completed then 'completed' else 'failed' end
            from ended e where o.n = e.n
        )",
        member_effect: "",
        records: "select member, subject, n, version, state, json_build_object('said', said) as status from echoes",
        faults: "select 'an echo is silent' from echoes where said = ''",
        erase: "delete from echoes where subject = $1 returning to_json(n)",
        refusal: |_| Error::Internal,
        missing: Error::NoSuchPath,
        encode: |json, _| Ok(json.to_owned()),
        is_provisional: |_| false,
        fail: |_, cause| ending(false, cause.reason()),
    })
});

static KINDS: LazyLock<Kinds> = LazyLock::new(|| Kinds::new(vec![&answer::KIND, &ECHO], "select true"));

fn ending(completed: bool, said: &str) -> Ending {
    let status = json!({"said": said}).to_string();
    Ending { completed, effect: status.clone(), bytes: 1, status }
}

struct Echo;

impl Runner for Echo {
    fn run(&self, running: Running) {
        let said: String = serde_json::from_str(running.job().task.get()).unwrap();
        if said == "fail" {
            running.fail(JobFailure::ModelDeclined)
        } else {
            running.finish(ending(true, &said.repeat(2)))
        }
    }
}

#[test]
fn another_kind_of_job_is_charged_once_audited_and_left_alone_by_a_node_without_it() {
    let cluster = Cluster::start();
    let node = cluster.node(&["--lease=1s"]);
    let (member, mut sql) = (node.member(3), cluster.sql());
    sql.batch_execute(TABLE).unwrap();
    let interview = member.start(2);
    let (id, subject) = (member.id.parse().unwrap(), interview.rsplit('/').next().unwrap().parse().unwrap());
    let key = |n| JobKey { kind: &ECHO, member: id, subject, n };
    let handed_over = format!(
        "insert into echoes values ('{id}', '{subject}', 1, 1, 'pending', 'one'); update members set version = 1;
         insert into jobs (member, kind, subject, n, version, needs, leased_at, lease_until)
         values ('{id}', 'echo', '{subject}', 1, 1, 'terms', now(), now())"
    );
    sql.batch_execute(&handed_over).unwrap();
    member.answer(&interview, 1, "text").refused(409, "answer_in_progress");

    let target = Target::parse(&cluster.postgres.url()).unwrap();
    let jobs = Jobs::start(Parts {
        kinds: &KINDS,
        holder: Holder { node: Uuid::new_v4(), lease: Duration::from_secs(4), abilities: &["terms"], quota: 1 << 20 },
        pools: Pools::open(&target, 3).unwrap(),
        cache: Cache::new(&cluster.redis.url(), &KINDS).unwrap(),
        pool: Pool::new("echo", 1, 1),
        runner: Box::new(Echo),
    })
    .unwrap();
    let ask = |send: &dyn Fn(Reply)| {
        let (report, reply) = crossbeam_channel::bounded(1);
        send(Box::new(move |status| report.send(status).unwrap()));
        reply.recv().unwrap().map(|status| serde_json::from_str::<Value>(&status.json).unwrap()["said"].clone())
    };
    let token = viva::secret::digest(member.header("Authorization").trim_start_matches("Bearer "));
    let submit = |n, input: &str| {
        ask(&|reply| jobs.submit(NewJob { key: key(n), input: input.into(), streams: false, request: None }, reply))
    };
    let result = |n| ask(&|reply| jobs.status(key(n), token, PATIENCE, reply)).unwrap();

    assert_eq!(result(1), "oneone");
    assert_eq!(submit(1, "one"), Ok(json!("oneone")));
    assert_eq!(submit(2, "fail").map(|_| result(2)), Ok(json!("model_declined")));
    cluster.model.behave(Behaviour::Hold);
    member.answer(&interview, 1, "text").expect(202);
    assert_eq!(submit(3, "three"), Err(Error::AnswerInProgress));
    cluster.model.behave(Behaviour::Grade);
    member.result(&interview, 1);

    let found = audit::run(&target, &KINDS).unwrap();
    assert_eq!(
        (member.tokens(), found.charges, found.fault_count, node.metric("viva_takeovers_total")),
        (1, 2, 0, 0.0)
    );
    sql.batch_execute("update echoes set said = '', state = 'failed' where n = 1").unwrap();
    let faults = audit::run(&target, &KINDS).unwrap().faults;
    assert_eq!(faults, [format!("echo 1 of {subject} was charged but is not completed"), "an echo is silent".into()]);
}
