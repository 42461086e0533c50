//! What a backup holds besides the database: the owner's question files, and the generated admin key.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use crate::cli::{print, questions, stores};
use crate::local::private_dir;
use crate::text;

const ADMIN_KEY: &str = "admin-key";
const QUESTIONS: &str = "questions";

/// Part of the backup's format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// `admin-key`, or `questions/NAME`.
    name: String,
    bytes: u64,
}

pub struct Places {
    questions: PathBuf,
    /// `None` with a given database, whose key is `VIVA_ADMIN_KEY`.
    admin_key: Option<PathBuf>,
}

impl Places {
    pub fn of(stores: &stores::Settings, questions: &questions::Settings) -> anyhow::Result<Self> {
        let dir = stores.data_dir()?;
        let admin_key = stores.is_private().then(|| dir.join(ADMIN_KEY));
        Ok(Self { questions: questions.questions.clone().unwrap_or_else(|| dir.join(QUESTIONS)), admin_key })
    }

    pub fn find(&self) -> anyhow::Result<Vec<Source>> {
        let mut named: Vec<_> =
            self.admin_key.iter().filter(|path| path.exists()).map(|path| (ADMIN_KEY.into(), path.clone())).collect();
        let unreadable = |path: &Path| format!("cannot read {}", path.display());
        if self.questions.try_exists().with_context(|| unreadable(&self.questions))? {
            for found in fs::read_dir(&self.questions).with_context(|| unreadable(&self.questions))? {
                let path = found?.path();
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                match (name.starts_with('.'), path.is_file()) {
                    (true, _) => {}
                    (_, true) => named.push((format!("{QUESTIONS}/{name}"), path)),
                    (_, false) => note(&format!("{} is left out, since it is not a file", path.display())),
                }
            }
        }
        named.sort();
        let source = |(name, path): (String, PathBuf)| {
            let bytes = path.metadata().with_context(|| unreadable(&path))?.len();
            Ok(Source { entry: Entry { name, bytes }, path })
        };
        named.into_iter().map(source).collect()
    }

    /// Writes each beside its place, under a hidden name that goes when it is dropped.
    pub fn unpack(&self, entries: &[Entry], input: &mut impl Read) -> anyhow::Result<Vec<Unpacked>> {
        let mut unpacked = Vec::new();
        for entry in entries {
            let mut bytes = input.take(entry.bytes);
            let Some(path) = self.place(&entry.name)? else {
                note("The backup's admin key is left out: with DATABASE_URL, the key is VIVA_ADMIN_KEY");
                io::copy(&mut bytes, &mut io::sink())?;
                continue;
            };
            let mut file = NamedTempFile::new_in(private_dir(path.parent().unwrap_or(&path))?)?;
            io::copy(&mut bytes, &mut file)?;
            file.as_file().sync_all()?;
            unpacked.push(Unpacked { file: file.into_temp_path(), path });
        }
        Ok(unpacked)
    }

    fn place(&self, name: &str) -> anyhow::Result<Option<PathBuf>> {
        if name == ADMIN_KEY {
            return Ok(self.admin_key.clone());
        }
        let is_plain = |name: &&str| !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\0']);
        let plain = name.strip_prefix(&format!("{QUESTIONS}/")).filter(is_plain);
        Ok(Some(self.questions.join(plain.with_context(|| format!("it holds `{name}`, which has no place here"))?)))
    }
}

pub struct Source {
    pub entry: Entry,
    path: PathBuf,
}

impl Source {
    pub fn copy_to(&self, out: &mut impl Write) -> anyhow::Result<()> {
        let mut file = File::open(&self.path).with_context(|| format!("cannot read {}", self.path.display()))?;
        ensure!(io::copy(&mut file, out)? == self.entry.bytes, "{} changed meanwhile; try again", self.path.display());
        Ok(())
    }
}

pub struct Unpacked {
    file: TempPath,
    path: PathBuf,
}

impl Unpacked {
    /// A file that is there already is never replaced.
    pub fn put_in_place(self) -> anyhow::Result<()> {
        let Self { file, mut path } = self;
        if path.exists() && fs::read(&path)? != fs::read(&file)? {
            note(&format!("{0} differs from the backup's, and is kept. The backup's is {0}.restored", path.display()));
            path.as_mut_os_string().push(".restored");
        } else if path.exists() {
            return Ok(());
        }
        file.persist(&path).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn note(line: &str) {
    print(&format!("{}\n", text::printable(line)));
}
