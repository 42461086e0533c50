//! The files that a run leaves.

use std::collections::HashSet;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use parking_lot::Mutex;
use tempfile::NamedTempFile;

use super::view::Tagged;
use super::{markers, report, table};
use crate::chat::Settings;
use crate::chat::analysis::Recap;
use crate::chat::stop::Stop;

const NO_POSITIONS: &str = "this chat has no positions in the video: give --stream-start";
const SEVERAL_CHANNELS: &str = "markers are for one video: name one channel";

/// Held while the files are written, so that an interim save never lands on top of the last one.
static WRITING: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Json,
    Table,
    Chapters,
    Resolve,
    Premiere,
    LosslessCut,
}

impl Format {
    fn of(path: &Path) -> anyhow::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        Ok(match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
            "json" => Self::Json,
            "csv" if name.ends_with(".llc.csv") => Self::LosslessCut,
            "csv" => Self::Table,
            "txt" => Self::Chapters,
            "edl" => Self::Resolve,
            "xml" => Self::Premiere,
            _ => bail!(
                "--highlights takes .json, .csv, .txt (YouTube chapters), .edl (Resolve), .xml (Premiere) or .llc.csv \
                 (LosslessCut), not {}",
                path.display()
            ),
        })
    }
}

fn paths(settings: &Settings) -> impl Iterator<Item = &PathBuf> {
    settings.highlights.iter().chain(&settings.report)
}

pub fn is_wanted(settings: &Settings) -> bool {
    paths(settings).next().is_some()
}

/// Finds a bad path before the stream, not after it.
pub fn check_paths(settings: &Settings) -> anyhow::Result<()> {
    let has_no_video = settings.replay.is_none() && settings.stream_start.is_none();
    ensure!(!has_no_video || settings.video_url.is_none(), "--video-url cannot be used, as {NO_POSITIONS}");
    for path in &settings.highlights {
        if !matches!(Format::of(path)?, Format::Json | Format::Table) {
            let channels = settings.channels.iter().collect::<HashSet<_>>().len();
            ensure!(!has_no_video, "cannot write {}: {NO_POSITIONS}", path.display());
            ensure!(channels <= 1, "cannot write {}: {SEVERAL_CHANNELS}", path.display());
        }
    }
    let mut taken: HashSet<_> = settings.replay.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for path in settings.record.iter().chain(paths(settings)) {
        let is_new = path.symlink_metadata().is_err();
        let file = File::options().append(true).create(true).open(path).and_then(|_| path.canonicalize());
        let is_replaced = |file: &Path| file.is_file() && settings.record.as_ref() != Some(path);
        let file = file.and_then(|file| if is_replaced(&file) { draft_beside(&file).map(|_| file) } else { Ok(file) });
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        if is_new {
            std::fs::remove_file(path)?;
        }
        ensure!(taken.insert(file), "{} is named twice, and one use would overwrite the other", path.display());
    }
    Ok(())
}

pub fn save_interim(settings: &Settings, stop: &Stop, recap_all: impl FnOnce() -> Vec<Recap>) -> anyhow::Result<()> {
    let _turn = WRITING.lock();
    if is_wanted(settings) && !stop.is_set() { write(settings, &recap_all()) } else { Ok(()) }
}

pub fn save(settings: &Settings, recaps: &[Recap]) -> anyhow::Result<()> {
    let _turn = WRITING.lock();
    if settings.video_url.is_some() && recaps.iter().any(|recap| recap.video_start.is_none()) {
        log::warn!("the highlights have no links, as {NO_POSITIONS}");
    }
    write(settings, recaps)
}

/// A file that fails does not cost the others.
fn write(settings: &Settings, recaps: &[Recap]) -> anyhow::Result<()> {
    let write_one = |path: &PathBuf| {
        let is_report = settings.report.as_ref() == Some(path);
        let bytes = if is_report {
            Ok(report::page(recaps, &settings.find).into_bytes())
        } else {
            highlights(path, settings, recaps)
        };
        bytes.and_then(|bytes| Ok(replace(path, &bytes)?)).with_context(|| format!("cannot write {}", path.display()))
    };
    paths(settings).map(write_one).collect::<Vec<_>>().into_iter().collect()
}

fn highlights(path: &Path, settings: &Settings, recaps: &[Recap]) -> anyhow::Result<Vec<u8>> {
    let rows = recaps.iter().flat_map(|recap| recap.highlights.iter().map(|it| (&*recap.channel, it)));
    let markers = || {
        let [recap] = recaps else { bail!(SEVERAL_CHANNELS) };
        recap.video_start.context(NO_POSITIONS).map(|_| markers::of(&recap.highlights))
    };
    Ok(match Format::of(path)? {
        Format::Json => serde_json::to_vec_pretty(&rows.map(|(name, it)| Tagged::new(name, it)).collect::<Vec<_>>())?,
        Format::Table => table::csv(&rows.collect::<Vec<_>>())?,
        Format::Chapters => markers::chapters(&markers()?).into(),
        Format::Resolve => markers::edl(&markers()?, settings.fps).into(),
        Format::Premiere => markers::xml(&markers()?, settings.fps).into(),
        Format::LosslessCut => markers::segments(&markers()?)?,
    })
}

/// In one step, so that the last good file survives a full disk or a crash. It keeps its mode, and a link to it holds.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return std::fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let draft = draft_beside(&path)?;
    old.map(|old| draft.as_file().set_permissions(old.permissions())).transpose()?;
    draft.as_file().write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(path.parent().unwrap_or(path))
}
