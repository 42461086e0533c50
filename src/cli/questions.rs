//! The owner's question files.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::stores;
use crate::bank::Bank;
use crate::text;

#[derive(Clone, clap::Args)]
#[group(id = "question-files")]
pub struct Settings {
    /// A directory of your own question files [default: questions, in the data directory]
    #[arg(long, env = "VIVA_QUESTIONS", value_name = "DIR", global = true)]
    pub questions: Option<PathBuf>,
}

/// A file among them that is not read.
pub struct Unread(String);

impl Settings {
    pub fn bank(&self, stores: &stores::Settings) -> anyhow::Result<Bank> {
        let mut files = Vec::new();
        for (name, path) in self.files(stores)? {
            ensure!(!name.to_lowercase().ends_with(".toml.txt"), "rename {name} so that it ends in .toml");
            if is_toml(&name) {
                files.push((name, text::read_file(&path)?));
            }
        }
        ensure!(self.questions.is_none() || !files.is_empty(), "the --questions directory has no .toml file");
        Bank::load(&files)
    }

    pub fn unread(&self, stores: &stores::Settings) -> anyhow::Result<Vec<Unread>> {
        Ok(self.files(stores)?.into_iter().filter(|(name, _)| !is_toml(name)).map(|(name, _)| Unread(name)).collect())
    }

    fn files(&self, stores: &stores::Settings) -> anyhow::Result<Vec<(String, PathBuf)>> {
        let default = stores.data_dir().ok().map(|dir| dir.join("questions")).filter(|dir| dir.exists());
        let Some(dir) = self.questions.clone().or(default) else { return Ok(Vec::new()) };
        let mut files = Vec::new();
        for entry in std::fs::read_dir(&dir).with_context(|| format!("cannot read the directory {}", dir.display()))? {
            let entry = entry?;
            files.push((entry.file_name().to_string_lossy().into_owned(), entry.path()));
        }
        // Editors and macOS leave hidden files beside the real ones.
        files.retain(|(name, _)| !name.starts_with('.'));
        files.sort();
        Ok(files)
    }
}

fn is_toml(name: &str) -> bool {
    name.to_lowercase().ends_with(".toml")
}

impl Unread {
    pub fn is_sheet(&self) -> bool {
        [".csv", ".tsv", ".xlsx", ".xls", ".ods"].iter().any(|ending| self.0.to_lowercase().ends_with(ending))
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is among the question files, but only .toml files are read there", text::printable(&self.0))?;
        if self.is_sheet() {
            f.write_str(": give it to `viva admin questions import`, and move it away")
        } else {
            Ok(())
        }
    }
}
