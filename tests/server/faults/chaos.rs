//! Members answer at two nodes while every kind of fault strikes, one a round, in a seeded order. Half of the
//! answers are in the middle of a stream by then.
//!
//! `VIVA_CHAOS_ANSWERS` and `VIVA_CHAOS_SEED` choose the size and the seed.

use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;
use parking_lot::RwLock;
use serde_json::json;

use super::proxy::{self, Proxy};
use super::rig::*;
use super::{faulty, redis};
use crate::support::{Behaviour, Cluster, Member, Node, Reply, wait_until};

const QUESTIONS: usize = 5;
const MOST_MEMBERS: usize = 40;
const TOKENS: i64 = 1_000_000;
const CHAOS_LEASE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    KillNode,
    FreezeNode,
    StopNode,
    KillRedis,
    FreezeRedis,
    FlushRedis,
    RestartPostgres,
    KillPostgres,
    FreezePostgres,
    StopBackend,
    LoseSubmit,
    LoseFinish,
    SlowClients,
    Exhaust,
    Panic,
}
use Fault::*;

#[rustfmt::skip]
const FAULTS: [Fault; 15] = [
    KillNode, FreezeNode, StopNode, KillRedis, FreezeRedis, FlushRedis, RestartPostgres, KillPostgres, FreezePostgres,
    StopBackend, LoseSubmit, LoseFinish, SlowClients, Exhaust, Panic,
];

/// A node is out of the list while it is down, since its port may then be anyone's.
type Nodes = RwLock<Vec<Node>>;

#[test]
fn no_answer_is_lost_or_charged_twice_in_chaos() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<usize>().expect(name));
    let (answers, seed) = (setting("VIVA_CHAOS_ANSWERS", 150), setting("VIVA_CHAOS_SEED", 1));
    let (mut rng, started, mut cluster) = (Rng::with_seed(seed as u64), Instant::now(), Cluster::start());
    let proxy = Proxy::start(&cluster);
    let nodes = RwLock::new(vec![start_node(&cluster, &proxy), start_node(&cluster, &proxy)]);

    let keep_attempts = "
        create table attempts (member uuid, version bigint, attempt integer, primary key (member, version, attempt));
        create function keep() returns trigger language plpgsql as $$ begin
            insert into attempts values (new.member, new.version, new.attempt); return null;
        end $$;
        create trigger keep after insert or update of attempt on jobs for each row execute function keep()";
    cluster.sql().batch_execute(keep_attempts).unwrap();

    let members = (answers / FAULTS.len()).clamp(1, MOST_MEMBERS);
    let rounds = answers.div_ceil(members);
    let members: Vec<_> = (0..members).map(|_| nodes.read()[0].member(TOKENS)).collect();
    let interviews =
        |member: &Member| (0..rounds.div_ceil(QUESTIONS)).map(|_| member.start(QUESTIONS as u32)).collect();
    let interviews: Vec<Vec<String>> = members.iter().map(interviews).collect();

    let (mut faults, mut failures) = (FAULTS, 0);
    for round in 0..rounds {
        if round % FAULTS.len() == 0 {
            rng.shuffle(&mut faults);
        }
        let fault = faults[round % FAULTS.len()];
        println!("round {round}: {fault:?}");
        cluster.model.behave(Behaviour::Begin);
        match fault {
            LoseSubmit => proxy.lose_reply_to(proxy::SUBMIT),
            LoseFinish => proxy.lose_reply_to(proxy::FINISH),
            _ => {}
        }
        failures += std::thread::scope(|scope| {
            let mut turns = Vec::new();
            for (index, (member, interviews)) in members.iter().zip(&interviews).enumerate() {
                let path = format!("{}/answers/{}", interviews[round / QUESTIONS], round % QUESTIONS + 1);
                let mut player = Player { member, nodes: &nodes, rng: rng.fork() };
                turns.push(scope.spawn(move || player.complete(&path, fault == Panic && index % 2 == 0)));
            }
            sleep(Duration::from_millis(rng.u64(100..300)));
            strike(fault, &mut cluster, &proxy, &nodes, &mut rng);
            cluster.model.behave(Behaviour::Grade);
            turns.into_iter().map(|turn| turn.join().unwrap()).sum::<usize>()
        });
    }

    let total = members.len() * rounds;
    assert_eq!(cluster.value("select count(*) from turns where state = 'completed'"), total);
    assert_eq!(cluster.value("select count(*) from ledger where reason = 'answer'"), total);
    assert_eq!(cluster.value("select array_agg(distinct tokens) from members"), json!([TOKENS - rounds as i64]));
    cluster.assert_audit_is_clean();
    let (calls, attempts) = (cluster.model.calls().len(), cluster.value("select count(*) from attempts"));
    println!(
        "seed {seed}: {total} answers and charges, {rounds} faults, {attempts} attempts, {failures} failed tries, \
         {calls} calls, {:.0?}",
        started.elapsed()
    );
    assert!((total as u64..=attempts.as_u64().unwrap()).contains(&(calls as u64)), "an attempt makes one call at most");
}

fn start_node(cluster: &Cluster, proxy: &Proxy) -> Node {
    let lease = format!("--lease={}s", CHAOS_LEASE.as_secs());
    let mut command = faulty::command(cluster, &[&lease, "--drain=200ms", "--front=poller", "--llm-workers=4"]);
    command.env("DATABASE_URL", &proxy.url);
    Node::start(command)
}

/// Returns once the fault is over. Verdicts start to arrive while it lasts.
fn strike(fault: Fault, cluster: &mut Cluster, proxy: &Proxy, nodes: &Nodes, rng: &mut Rng) {
    let (victim, outage) = (rng.usize(..2), Duration::from_millis(rng.u64(500..3000)));
    let (pid, url, client) = {
        let node = &nodes.read()[victim];
        (node.process.id(), node.url.clone(), node.anonymous())
    };
    let endure = |cluster: &Cluster, outage| {
        cluster.model.behave(Behaviour::Grade);
        sleep(outage);
    };
    match fault {
        KillNode | StopNode => {
            let mut node = nodes.write().remove(victim);
            if fault == StopNode {
                terminate(&node);
                assert!(exit_of(&mut node).success());
            }
            drop(node);
            let node = start_node(cluster, proxy);
            nodes.write().push(node);
        }
        FreezeNode | FreezeRedis | FreezePostgres => {
            let (_frozen, outage) = match fault {
                FreezeNode => (Frozen::new(pid), CHAOS_LEASE + outage),
                FreezeRedis => (Frozen::new(cluster.redis.pid().unwrap()), outage),
                _ => (Frozen::new(cluster.postgres.pid().unwrap()), outage),
            };
            endure(cluster, outage);
        }
        StopBackend => {
            let mut sql = cluster.sql();
            sql.batch_execute("begin; lock table ledger in exclusive mode").unwrap();
            cluster.model.behave(Behaviour::Grade);
            let _stopped = stop_blocked_backend(cluster);
            drop(sql);
            let is_dropped = |node: &Node| node.log().contains("within 6s, so its connection is dropped");
            wait_until("its connection is dropped", || nodes.read().iter().any(is_dropped));
        }
        KillRedis => {
            cluster.redis.kill().unwrap();
            endure(cluster, outage);
            cluster.redis.restart().unwrap();
        }
        FlushRedis => redis::flush(cluster),
        RestartPostgres | KillPostgres => {
            if fault == KillPostgres { cluster.postgres.kill() } else { cluster.postgres.stop() }.unwrap();
            endure(cluster, outage);
            cluster.postgres.restart().unwrap();
        }
        SlowClients => {
            let _sockets = slow_clients(&url);
            client.get("/healthz").expect(200);
            endure(cluster, outage);
        }
        Exhaust => {
            cluster.model.behave(Behaviour::Grade);
            assert_ne!(client.get(faulty::EXHAUST).expect(200), 0);
        }
        Panic => assert_eq!(client.get(faulty::PANIC).status, 500),
        LoseSubmit | LoseFinish => {}
    }
}

struct Player<'a> {
    member: &'a Member,
    nodes: &'a Nodes,
    rng: Rng,
}

impl Player<'_> {
    /// Gives the number of failed tries. An answer that was taken is never sent again, so a lost one would show.
    fn complete(&mut self, path: &str, panics_first: bool) -> usize {
        sleep(Duration::from_millis(self.rng.u64(..300)));
        for failures in 0..4 {
            let text = if panics_first && failures == 0 { faulty::PANIC } else { TEXT };
            let body = json!({"text": text, "stream": self.rng.bool()}).to_string();
            let taken = self.until("PUT", path, &body, |_| true);
            assert!(matches!(taken.status, 200 | 202), "{path}: {}", taken.text);
            let ended = self.until("GET", &format!("{path}?wait=5"), "", |reply| reply.json["state"] != "pending");
            if ended.expect(200)["state"] == "completed" {
                return failures;
            }
        }
        panic!("{path} keeps failing");
    }

    /// Asks any node, and again after a broken connection or a reply that says to.
    fn until(&mut self, method: &str, path: &str, body: &str, is_final: impl Fn(&Reply) -> bool) -> Reply {
        let mut last = None;
        wait_until(&format!("{method} {path} has a final reply"), || {
            let member = self.member.at(self.rng.choice(self.nodes.read().iter()).unwrap());
            last = member.send(method, path, body.as_bytes()).ok();
            last.as_ref().is_some_and(|reply| !matches!(reply.status, 429 | 503) && is_final(reply))
        });
        last.unwrap()
    }
}
