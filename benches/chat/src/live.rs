//! The three measurements of a connected client.

use std::io::Write;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::Size;
use crate::chatter::{self, Wire, frame};
use crate::client::{Client, Programs, Subject};
use crate::fake::{PATIENCE, privmsg};
use crate::figures::Figures;

pub const SPEED: &str = "Full speed: messages a second";
const NEVER: Duration = Duration::from_secs(3600);
const PING: &str = "PING :tmi.twitch.tv\r\n";
const PING_PERIOD: Duration = Duration::from_millis(20);
const LINES_A_PING: u64 = 20;

/// From the first byte sent to the last line printed. No call falls in that time, and every line must come out.
pub fn speed(programs: &Programs, subject: Subject, wire: &Wire, size: &Size, out: &mut Figures) -> anyhow::Result<()> {
    let mut client = Client::start(programs, subject, NEVER, NEVER)?;
    let (began, lines) = (Instant::now(), size.lines * size.passes);
    (0..size.passes).try_for_each(|_| client.peer.0.get_mut().write_all(&wire.0))?;
    // That handler has no timer, and writes what it holds when pinged.
    if subject == Subject::Inline {
        client.peer.send(PING);
    }
    wait_for(|| client.printed() >= lines)
        .with_context(|| format!("{} of {lines} lines came out", client.printed()))?;
    out.add(SPEED, subject, lines as f64 / began.elapsed().as_secs_f64());
    Ok(())
}

/// Pings leave on a schedule, each behind a burst of chat, and do not wait for the pong before. So a stall counts
/// against every ping that it delays.
pub fn pongs(programs: &Programs, subject: Subject, size: &Size, out: &mut Figures) -> anyhow::Result<()> {
    let mut client = Client::start(programs, subject, size.window, size.call)?;
    let mut stream = client.peer.0.get_ref().try_clone()?;
    let pings = size.length.div_duration_f64(PING_PERIOD) as u32;
    let mut random = fastrand::Rng::with_seed(6);
    let mut burst = |ping: u64| {
        let lines = (ping * LINES_A_PING..(ping + 1) * LINES_A_PING).map(|n| {
            let (user, text) = chatter::line(&mut random);
            privmsg(n, &user, &text)
        });
        lines.chain([PING.into()]).flat_map(frame).collect()
    };
    let bursts: Vec<Vec<u8>> = (0..pings.into()).map(&mut burst).collect();
    let (sent, answered) = scope(|threads| {
        let sender = threads.spawn(move || {
            let began = Instant::now();
            let send = |(n, burst): (u32, Vec<u8>)| {
                let due = began + PING_PERIOD * n;
                // A ping that a full socket held back is timed from when it was due.
                let sent = due.checked_duration_since(Instant::now()).map_or(due, |wait| {
                    sleep(wait);
                    Instant::now()
                });
                stream.write_all(&burst).map(|()| sent)
            };
            (0..).zip(bursts).map(send).collect::<Result<Vec<_>, _>>()
        });
        let pong = |_| {
            client.peer.expect("PONG");
            Instant::now()
        };
        let answered: Vec<_> = (0..pings).map(pong).collect();
        (sender.join().expect("the sender does not panic"), answered)
    });
    wait_for(|| client.calls() > 0).context("the model was never called")?;
    let mut delays: Vec<_> = sent?.into_iter().zip(answered).map(|(sent, answered)| answered - sent).collect();
    delays.sort();
    for (name, percent) in [("p50", 50), ("p99", 99), ("longest", 100)] {
        let delay = delays[(delays.len() * percent).div_ceil(100) - 1];
        out.add(
            &format!("Pong delay while calls take {:?}: {name}, ms", size.call),
            subject,
            delay.as_secs_f64() * 1e3,
        );
    }
    Ok(())
}

/// The same flood with a healthy model and with one that never answers, to tell the hang's cost from the flood's.
pub fn floods(
    programs: &Programs,
    subject: Subject,
    wire: &Wire,
    size: &Size,
    out: &mut Figures,
) -> anyhow::Result<()> {
    let healthy = flood(programs, subject, wire, size, size.healthy_call).context("with a healthy model")?;
    let hung = flood(programs, subject, wire, size, NEVER).context("while the model hangs")?;
    for ((measure, healthy), (_, hung)) in healthy.into_iter().zip(hung) {
        out.add(&format!("Flood while calls take {:?}: {measure}", size.healthy_call), subject, healthy);
        out.add(&format!("Flood while the model hangs: {measure}"), subject, hung);
    }
    Ok(())
}

/// Chat comes as fast as the client takes it, and the model answers after `call`.
fn flood(
    programs: &Programs,
    subject: Subject,
    wire: &Wire,
    size: &Size,
    call: Duration,
) -> anyhow::Result<[(&'static str, f64); 3]> {
    let mut client = Client::start(programs, subject, size.window, call)?;
    let mut stream = client.peer.0.get_ref().try_clone()?;
    let (called, halfway, printed, peak) = scope(|threads| {
        threads.spawn(move || while stream.write_all(&wire.0).is_ok() {});
        let called = wait_for(|| client.calls() > 0);
        let before = client.printed();
        sleep(size.length / 2);
        let halfway = client.process.peak_memory();
        sleep(size.length / 2);
        let readings = (called, halfway, client.printed() - before, client.process.peak_memory());
        // That ends the writes too.
        let _ = client.process.0.kill();
        readings
    });
    called.context("the model was never called")?;
    let (halfway, peak) = halfway.zip(peak).context("it ended during the flood")?;
    Ok([
        ("messages a second", printed as f64 / size.length.as_secs_f64()),
        ("peak memory, MiB", peak),
        ("growth of the peak in the second half, MiB", peak - halfway),
    ])
}

fn wait_for(done: impl Fn() -> bool) -> anyhow::Result<()> {
    let began = Instant::now();
    while !done() {
        ensure!(began.elapsed() < PATIENCE, "gave up after {PATIENCE:?}");
        sleep(Duration::from_millis(1));
    }
    Ok(())
}
