//! A stand-in provider for tests and benchmarks. A waiting call is an entry in a schedule, not a thread.

mod latency;
pub mod replies;
mod schedule;
pub mod streams;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

pub use latency::Latency;
use parking_lot::Mutex;
use replies::Replies;
pub use schedule::Stats;
use schedule::{Due, Schedule};

use super::wire::Protocol;
use crate::http::{self, Front, Handler, Request, Responder, Response, Server};

/// The most connections, and the most waiting calls.
const CAPACITY: usize = 65_536;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "mock")]
pub struct Behaviour {
    /// The time to the first token: fixed, such as 8s, or log-normal as P50,P99, such as 2s,20s
    #[arg(long, env = "VIVA_LATENCY", default_value = "0s")]
    pub latency: Latency,
    /// Tokens a second after the first [default: all at once]
    #[arg(long, env = "VIVA_TOKEN_RATE", value_parser = clap::value_parser!(u32).range(1..), value_name = "N")]
    pub token_rate: Option<u32>,
    /// The share of calls, from 0 to 1, that end in HTTP 500
    #[arg(long, env = "VIVA_FAILURE_RATE", default_value_t = 0.0, value_parser = share, value_name = "SHARE")]
    pub failure_rate: f64,
    /// Decides the sequence of latencies and failures
    #[arg(long, env = "VIVA_SEED", default_value_t = 0)]
    pub seed: u64,
}

/// A running mock.
pub struct Mock {
    server: Server,
    schedule: Arc<Schedule>,
}

impl Mock {
    pub fn start(listener: TcpListener, behaviour: Behaviour) -> std::io::Result<Self> {
        let schedule = Schedule::start(CAPACITY)?;
        let random = Mutex::new(fastrand::Rng::with_seed(behaviour.seed));
        let handler = Provider { behaviour, random, replies: Replies::default(), schedule: schedule.clone() };
        // One worker: nothing here waits, and the other cores belong to whatever is being measured.
        let settings = http::Settings {
            front: Some(Front::Poller),
            http_workers: 1,
            http_queue: CAPACITY,
            max_connections: CAPACITY,
            queue_timeout: Duration::from_secs(3600),
            ..Default::default()
        };
        let server = Server::start(listener, &settings, settings.pool(), Arc::default(), Arc::new(handler))?;
        Ok(Self { server, schedule })
    }

    /// Calls that are still waiting get no reply, as when a provider goes down.
    pub fn stop(self) {
        self.server.stop(Duration::ZERO);
        self.schedule.stop();
    }
}

struct Provider {
    behaviour: Behaviour,
    random: Mutex<fastrand::Rng>,
    replies: Replies,
    schedule: Arc<Schedule>,
}

impl Handler for Provider {
    fn handle(&self, request: Request, responder: Responder) {
        match (request.method(), request.path(), protocol_at(request.path())) {
            ("POST", _, Some(protocol)) => self.call(protocol, &request, responder),
            ("GET", "/stats", _) => responder.send(Response::json(200, &self.schedule.stats())),
            ("DELETE", "/stats", _) => {
                self.schedule.reset();
                responder.send(Response::empty(204));
            }
            (_, _, protocol) => responder.send(replies::error(
                protocol.unwrap_or(Protocol::OpenAi),
                404,
                "The mock serves POST /v1/chat/completions, /v1/messages, /model/ID/converse and converse-stream, and GET /stats.",
            )),
        }
    }

    fn body_limit(&self, _path: &str) -> usize {
        4 << 20
    }
}

impl Provider {
    fn call(&self, protocol: Protocol, request: &Request, responder: Responder) {
        let said = match self.replies.answer(&request.body) {
            Ok(said) => said,
            Err(error) => return responder.send(replies::error(protocol, 400, &format!("Bad request body: {error}"))),
        };
        let (latency, fails) = {
            let mut random = self.random.lock();
            (self.behaviour.latency.sample(&mut random), random.f64() < self.behaviour.failure_rate)
        };
        let gap = self.behaviour.token_rate.map_or(Duration::ZERO, |rate| Duration::from_secs(1) / rate);
        if fails {
            let error = replies::error(protocol, 500, "The mock failed on purpose.");
            self.schedule.send_after(latency, Due::Whole(responder, error));
        } else if said.wants_stream || request.path().ends_with("-stream") {
            let (head, pieces) = streams::of(protocol, &said);
            self.schedule.send_after(latency, Due::Pieces(responder.stream(head), pieces.into_iter(), gap));
        } else {
            let writing = gap * said.output_tokens() as u32;
            self.schedule.send_after(latency + writing, Due::Whole(responder, said.whole(protocol)));
        }
    }
}

fn protocol_at(path: &str) -> Option<Protocol> {
    match path {
        "/v1/chat/completions" => Some(Protocol::OpenAi),
        "/v1/messages" => Some(Protocol::Anthropic),
        _ => {
            let (_, action) = path.strip_prefix("/model/")?.split_once('/')?;
            matches!(action, "converse" | "converse-stream").then_some(Protocol::Bedrock)
        }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}
