//! Standard output and the recording. Nothing here waits for either, unless it says so.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::tz::{Offset, TimeZone};

use super::sink::Sink;
use super::view::{Shown, Tagged};
use crate::chat::Settings;
use crate::chat::event::{Loss, is_dated};
use crate::chat::stop::TICK;
use crate::text;

const SCREEN_BYTES: usize = 30 << 20;
const RECORDING_BYTES: usize = 16 << 20;
/// Room that chat lines cannot take, so that a flood does not crowd out the results.
const RESERVE_BYTES: usize = 2 << 20;
const LAST_WAIT: Duration = Duration::from_secs(5);

pub struct Printer {
    json: bool,
    quiet: bool,
    /// Whether a reader may take as long as it likes, as a pager does.
    patient: bool,
    zone: TimeZone,
    screen: Arc<Sink>,
    recording: Option<Arc<Sink>>,
    /// How much of a replay's file has been read. It shows only on a terminal.
    pub progress: ProgressBar,
}

/// Standard output, which takes the progress bar out of its way.
struct Screen(ProgressBar);

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.suspend(|| io::stdout().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

impl Printer {
    pub fn open(settings: &Settings) -> anyhow::Result<Self> {
        let record = |path: &Path| {
            let sink = open_recording(path).and_then(|file| Sink::start("record", file));
            sink.with_context(|| format!("cannot record to {}", path.display()))
        };
        let style = ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?;
        let progress = if settings.replay.is_some() { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let progress = progress.with_style(style);
        let is_in_the_way = io::stdout().is_terminal() && !progress.is_hidden();
        Ok(Self {
            json: settings.json,
            quiet: settings.quiet,
            patient: settings.replay.is_some(),
            zone: TimeZone::system(),
            screen: Sink::start(
                "output",
                Screen(if is_in_the_way { progress.clone() } else { ProgressBar::hidden() }),
            )?,
            progress,
            recording: settings.record.as_deref().map(record).transpose()?,
        })
    }

    pub fn emit<T: Shown>(&self, channel: &str, body: &T, mut lost: impl FnMut(Loss)) {
        thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        BUFFER.with_borrow_mut(|buffer| {
            let recording = self.recording.as_ref().filter(|_| T::RECORDED);
            let printed = !(self.quiet && T::FLOODS);
            let reserve = if T::FLOODS { 0 } else { RESERVE_BYTES };
            buffer.clear();
            if (printed && self.json) || recording.is_some() {
                serde_json::to_writer(&mut *buffer, &Tagged::new(channel, body)).expect("events have string keys");
                escape_for_terminals(buffer);
                buffer.push(b'\n');
            }
            if recording.is_some_and(|recording| !recording.push(buffer, RECORDING_BYTES + reserve)) {
                lost(Loss::Recording);
            }
            if !printed {
                return;
            }
            if !self.json {
                buffer.clear();
                let offset = if is_dated(body.at()) { self.zone.to_offset(body.at()) } else { Offset::UTC };
                let time = offset.to_datetime(body.at()).time();
                let label = if channel.starts_with("chzzk:") { text::prefix(channel, 12) } else { channel };
                for line in body.view() {
                    let _ = writeln!(buffer, "{time:.0} {label} {}", text::printable(&line));
                }
            }
            if !self.screen.push(buffer, SCREEN_BYTES + reserve) {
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

/// JSON may hold DEL, the C1 controls and Unicode's line separators as they are. A terminal would obey them.
fn escape_for_terminals(json: &mut Vec<u8>) {
    // In UTF-8, each of them starts with one of these bytes.
    if memchr::memchr3(0x7f, 0xc2, 0xe2, json).is_none() {
        return;
    }
    let raw = std::mem::take(json);
    for c in String::from_utf8_lossy(&raw).chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(json, "\\u{:04x}", u32::from(c));
        } else {
            json.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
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
