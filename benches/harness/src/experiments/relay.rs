//! Many replies at once, each read as the server relays it.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use viva_bench_provider::{Pace, stamp};

use super::burst::{LANES, burst, lanes};
use super::lab::LIGHT_PATIENCE;
use crate::load::pace::{open_loop, steady};
use crate::load::tokens::Tokens;
use crate::load::{Caller, Connection, Miss, Tally, Times, within};
use crate::results::{Metric, Sample};
use crate::rig::{Latency, Plan, Server};

pub const RAMP: Duration = Duration::from_secs(1);
/// The model's time to its first token.
pub const THINKING: Duration = Duration::from_millis(200);
/// How long the calls that open the connections to the model wait for each other.
const WARMING: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Relay<'a> {
    server: &'a Server<'a>,
    pace: Pace,
    pub streams: Vec<(Caller<'a>, Connection<'a>)>,
    /// For the requests that are not a stream.
    pub spare: Vec<Connection<'a>>,
}

#[derive(Default)]
pub struct Reading {
    tally: Tally,
    first_tokens: Times,
    tokens: Times,
}

impl<'a> Relay<'a> {
    /// Leaves `count` callers listening, and the server with as many open connections to the model as it keeps.
    pub async fn prepare(server: &'a Server<'a>, count: usize, pace: Pace) -> anyhow::Result<Self> {
        let (client, mock) = (&server.client, &server.rig.mock);
        // A new stream begins with the latest result, so those who warm the connections are not those who listen.
        let (mut warmers, callers) = (server.callers(count).await?, server.callers(count).await?);
        let lanes_needed = if server.rig.requests.is_some() { count } else { LANES };
        let mut spare = lanes(client, lanes_needed, &callers[0]).await;
        mock.follow(Plan::default().holding(count, WARMING)).await?;
        burst(server, &mut spare, &mut warmers, Instant::now(), PATIENCE).await?;
        if server.rig.requests.is_some() {
            spare.fill_with(|| client.connection());
        }
        let mut streams: Vec<_> = callers.into_iter().map(|caller| (caller, client.connection())).collect();
        for some in streams.chunks_mut(LANES) {
            let listening = try_join_all(some.iter_mut().map(|(caller, stream)| caller.listen(stream)));
            within(Instant::now(), LIGHT_PATIENCE, listening).await?;
        }
        mock.follow(Plan { pace: Some(pace), ..Latency::fixed(THINKING).into() }).await?;
        Ok(Self { server, pace, streams, spare })
    }

    /// Starts the replies over the ramp. Reader `n` stops after `wanted(n)` tokens, and is not counted if that is none.
    pub async fn read(&mut self, wanted: impl Fn(usize) -> u32) -> Reading {
        let (client, total) = (&self.server.client, self.pace.tokens);
        let plan = steady(self.streams.len() as f64 / RAMP.as_secs_f64(), RAMP);
        let (streams, spare) = (RefCell::new(self.streams.iter_mut().enumerate()), RefCell::new(&mut self.spare));
        let reading = RefCell::new(Reading::default());
        let one = async |_: &mut Connection<'_>, planned: Instant| {
            let (n, (caller, stream)) = streams.borrow_mut().next().expect("the plan has a start for each stream");
            let following = async {
                let mut other = spare.borrow_mut().pop().unwrap_or_else(|| client.connection());
                let asked = caller.ask_for_text(stream, &mut other).await;
                spare.borrow_mut().push(other);
                asked?;
                follow(caller, stream, planned, (wanted(n), total), &reading).await
            };
            let outcome = within(planned, PATIENCE, following).await;
            if wanted(n) > 0 || outcome.is_err() {
                reading.borrow_mut().tally.record(planned, &outcome);
            }
        };
        open_loop(client, Instant::now(), plan, || false, one).await;
        reading.into_inner()
    }
}

async fn follow(
    caller: &Caller<'_>,
    stream: &mut Connection<'_>,
    planned: Instant,
    (wanted, total): (u32, u32),
    reading: &RefCell<Reading>,
) -> Result<(), Miss> {
    let (mut tokens, mut lines_read) = (Tokens::expecting(total), 0);
    loop {
        if wanted < total && tokens.seen >= wanted {
            return Ok(());
        }
        if !stream.read_more().await? {
            return tokens.check_whole();
        }
        let (now, mut reading) = (stamp::now(), reading.borrow_mut());
        while let Some(written) = tokens.next_in(&stream.body)? {
            reading.tokens.record(stamp::between(written, now));
            if tokens.seen == 1 {
                reading.first_tokens.record(planned.elapsed().saturating_sub(THINKING));
            }
        }
        let unread = &stream.body[lines_read..];
        let lines = &unread[..memchr::memrchr(b'\n', unread).unwrap_or_default()];
        lines_read += lines.len();
        if caller.is_told_of_end(lines)? {
            return tokens.check_whole();
        }
    }
}

impl Reading {
    pub fn add_to(&self, sample: &mut Sample) {
        sample.times(&[Metric::FirstTokenP50, Metric::FirstTokenP99], &self.first_tokens);
        sample.times(&[Metric::TokenP50, Metric::TokenP99], &self.tokens);
        sample.outcomes(&self.tally);
    }
}
