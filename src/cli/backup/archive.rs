//! The backup's format, which `docs/operations.md` describes. Every later viva must read every version of it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::files::Entry;
use crate::store::backup::Layout;

const SIGNATURE: &str = "viva backup ";
const VERSION: u32 = 1;
const BUFFER_BYTES: usize = 256 << 10;
const MOST_CONTENTS_BYTES: u64 = 16 << 20;
const DAMAGED: &str = "the file is damaged or cut short";

/// The second line. The files' bytes follow it, and then the tables' rows.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    viva: String,
    pub taken_at: Timestamp,
    pub database: Layout,
    pub files: Vec<Entry>,
}

impl Contents {
    pub fn new(database: Layout, files: Vec<Entry>) -> Self {
        Self { viva: env!("CARGO_PKG_VERSION").into(), taken_at: Timestamp::now(), database, files }
    }

    pub fn write(&self, out: &mut impl Write) -> anyhow::Result<()> {
        Ok(writeln!(out, "{SIGNATURE}{VERSION}\n{}", serde_json::to_string(self)?)?)
    }
}

/// Writes under another name, with mode 0600, until it is finished.
pub struct Writer {
    pub out: BufWriter<GzEncoder<NamedTempFile>>,
    path: PathBuf,
}

impl Writer {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        // Through any link, so that the link stays one.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if let Ok(found) = path.metadata() {
            ensure!(found.is_file(), "it is a directory or a device; give a file's name");
            let is_replaceable = found.len() == 0 || Reader::new(File::open(&path)?).version().is_some();
            ensure!(is_replaceable, "a file of that name exists, and is not a backup");
        }
        let (folder, name) = path.parent().zip(path.file_name()).context("give a file's name")?;
        let file =
            tempfile::Builder::new().prefix(&format!("{}.", name.display())).suffix(".partial").tempfile_in(folder)?;
        Ok(Self { out: BufWriter::with_capacity(BUFFER_BYTES, GzEncoder::new(file, Compression::new(2))), path })
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let file = self.out.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
        file.as_file().sync_all()?;
        file.persist(&self.path)?;
        Ok(File::open(self.path.with_file_name("."))?.sync_all()?)
    }
}

pub struct Reader {
    pub input: BufReader<MultiGzDecoder<File>>,
}

impl Reader {
    /// Reads the file through once first, since gzip's checksum is at its end.
    pub fn open_whole(path: &Path) -> anyhow::Result<(Contents, Self)> {
        let mut file = File::open(path)?;
        ensure!(file.metadata()?.is_file(), "it is not a regular file");
        let mut trial = Self::new(file.try_clone()?);
        match trial.version() {
            Some(..=VERSION) => io::copy(&mut trial.input, &mut io::sink()).context(DAMAGED)?,
            Some(_) => bail!("a newer viva made this backup; restore it with that version or a later one"),
            None => bail!("the file is not one that `viva admin backup` wrote, or its start is damaged"),
        };
        file.rewind()?;
        let mut reader = Self::new(file);
        reader.input.skip_until(b'\n')?;
        let contents = serde_json::from_str(&reader.line(MOST_CONTENTS_BYTES)?).context(DAMAGED)?;
        Ok((contents, reader))
    }

    fn new(file: File) -> Self {
        Self { input: BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(file)) }
    }

    /// Unpacks only the first line, so that damage further on is not taken for another kind of file.
    fn version(&mut self) -> Option<u32> {
        let mut line = String::new();
        BufReader::with_capacity(1, self.input.get_mut().take(32)).read_line(&mut line).ok()?;
        line.strip_prefix(SIGNATURE)?.strip_suffix('\n')?.parse().ok()
    }

    fn line(&mut self, most_bytes: u64) -> io::Result<String> {
        let mut line = String::new();
        self.input.by_ref().take(most_bytes).read_line(&mut line).map(|_| line)
    }
}
