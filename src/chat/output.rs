//! Standard output and the recording. Nothing here waits for either, unless it says so.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::event::{self, Deletion, Gap, Kind, Line, Loss};
use super::sink::Sink;
use super::{Settings, TICK};
use crate::text;

const SCREEN_BYTES: usize = 30 << 20;
const RECORDING_BYTES: usize = 16 << 20;
/// Room that chat lines cannot take, so that a flood does not crowd out the results.
const RESERVE_BYTES: usize = 2 << 20;
const LAST_WAIT: Duration = Duration::from_secs(5);

/// An event that can be printed.
pub trait Shown: Serialize {
    const EVENT: &str;
    /// Whether it is part of the chat itself, and so of a recording.
    const RECORDED: bool = false;
    const RESERVE: usize = RESERVE_BYTES;

    fn at(&self) -> Timestamp {
        event::now()
    }
    /// Its lines in the live view.
    fn view(&self) -> Vec<String>;
}

#[derive(Serialize)]
pub struct Tagged<'a, T> {
    event: &'static str,
    channel: &'a str,
    #[serde(flatten)]
    body: &'a T,
}

impl<'a, T: Shown> Tagged<'a, T> {
    pub fn new(channel: &'a str, body: &'a T) -> Self {
        Self { event: T::EVENT, channel, body }
    }
}

pub struct Output {
    json: bool,
    /// Whether a reader may take as long as it likes, as a pager does.
    patient: bool,
    zone: TimeZone,
    screen: Arc<Sink>,
    recording: Option<Arc<Sink>>,
}

impl Output {
    pub fn open(settings: &Settings) -> anyhow::Result<Self> {
        let record = |path: &Path| {
            let sink = open_recording(path).and_then(|file| Sink::start("record", file));
            sink.with_context(|| format!("cannot record to {}", path.display()))
        };
        Ok(Self {
            json: settings.json,
            patient: settings.replay.is_some(),
            zone: TimeZone::system(),
            screen: Sink::start("output", io::stdout())?,
            recording: settings.record.as_deref().map(record).transpose()?,
        })
    }

    pub fn emit<T: Shown>(&self, channel: &str, body: &T, mut lost: impl FnMut(Loss)) {
        thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        BUFFER.with_borrow_mut(|buffer| {
            let recording = self.recording.as_ref().filter(|_| T::RECORDED);
            buffer.clear();
            if self.json || recording.is_some() {
                serde_json::to_writer(&mut *buffer, &Tagged::new(channel, body)).expect("events have string keys");
                buffer.push(b'\n');
            }
            if recording.is_some_and(|recording| !recording.push(buffer, RECORDING_BYTES + T::RESERVE)) {
                lost(Loss::Recording);
            }
            if !self.json {
                buffer.clear();
                let time = self.zone.to_datetime(body.at()).time();
                let label = if channel.starts_with("chzzk:") { text::prefix(channel, 12) } else { channel };
                for line in body.view() {
                    let _ = writeln!(buffer, "{time:.0} {label} {}", text::printable(&line));
                }
            }
            if !self.screen.push(buffer, SCREEN_BYTES + T::RESERVE) {
                lost(Loss::Output);
            }
        });
    }

    /// Waits a moment for the reader, and says whether it has caught up.
    pub fn has_room(&self) -> bool {
        self.screen.drain_to(1 << 20, TICK)
    }

    pub fn is_broken(&self) -> bool {
        self.screen.error().is_some() || self.recording.as_ref().is_some_and(|sink| sink.error().is_some())
    }

    /// Waits for what is still unwritten.
    pub fn finish(&self) -> anyhow::Result<()> {
        let recorded = self.recording.as_ref().is_none_or(|sink| sink.drain_to(0, LAST_WAIT));
        let printed = self.screen.drain_to(0, if self.patient { Duration::from_hours(24) } else { LAST_WAIT });
        if let Some(error) = self.recording.as_ref().and_then(|sink| sink.error()) {
            bail!("cannot write the recording: {error}");
        }
        ensure!(recorded, "the end of the recording was not written: the disk is not answering");
        match self.screen.error() {
            // That is how `head` says that it has seen enough.
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            Some(error) => bail!("cannot write the output: {error}"),
            None if !printed => log::warn!("the end of the output was not printed, because it was not being read"),
            None => {}
        }
        Ok(())
    }
}

fn open_recording(path: &Path) -> io::Result<File> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    // A crash can leave half a line, which must not take the next one with it.
    let mut last = [b'\n'];
    if let Some(end) = file.metadata()?.len().checked_sub(1) {
        file.read_exact_at(&mut last, end)?;
    }
    if last != [b'\n'] {
        file.write_all(b"\n")?;
    }
    Ok(file)
}

impl Shown for Line<'_> {
    const EVENT: &'static str = "message";
    const RECORDED: bool = true;
    const RESERVE: usize = 0;

    fn at(&self) -> Timestamp {
        self.at
    }

    fn view(&self) -> Vec<String> {
        let said = format!("<{}> {}", self.user.as_deref().unwrap_or("anonymous"), self.text);
        // The mark comes first, where a viewer cannot type it.
        vec![match (self.kind, self.amount) {
            (Kind::Chat, _) => said,
            (kind, Some(amount)) => format!("[{kind:?} {amount}] {said}"),
            (kind, None) => format!("[{kind:?}] {said}"),
        }]
    }
}

impl Shown for Deletion {
    const EVENT: &str = "deletion";
    const RECORDED: bool = true;

    fn at(&self) -> Timestamp {
        self.at
    }

    fn view(&self) -> Vec<String> {
        let what = match (&self.id, &self.user_id) {
            (Some(_), _) => "a line was hidden",
            (None, Some(_)) => "a viewer's lines were hidden",
            (None, None) => "the chat was cleared",
        };
        vec![format!("-- {what}")]
    }
}

impl Shown for Gap {
    const EVENT: &str = "gap";
    const RECORDED: bool = true;

    fn at(&self) -> Timestamp {
        self.end
    }

    fn view(&self) -> Vec<String> {
        vec![format!("-- gap of {:.1} s: {}", self.end.duration_since(self.start).as_secs_f64(), self.reason)]
    }
}

#[derive(Serialize)]
pub struct Dropped {
    pub what: Loss,
    pub count: u64,
    pub reason: &'static str,
}

impl Shown for Dropped {
    const EVENT: &str = "dropped";

    fn view(&self) -> Vec<String> {
        vec![format!("-- {}: {}", self.reason, self.count)]
    }
}
