//! The files of the models that viva runs itself: where they are kept, and whether they are whole.

mod download;
mod hub;
mod pinned;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
pub use hub::Hub;
pub use pinned::*;
use sha2::{Digest, Sha256};

use crate::text;

/// One model's files.
#[derive(Clone, Copy)]
pub struct Weights<'a> {
    /// As `viva models fetch` takes it.
    pub name: &'a str,
    /// On the Hugging Face hub.
    pub repository: &'a str,
    pub files: &'a [Pinned<'a>],
}

/// A file is pinned by its content, since a mirror may serve only a repository's main branch.
pub struct Pinned<'a> {
    pub name: &'a str,
    pub bytes: u64,
    pub sha256: &'a str,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "weights")]
pub struct Settings {
    /// Holds the weights of the models that viva runs itself [default: viva/models, in your cache directory]
    #[arg(long, env = "VIVA_MODELS", value_name = "DIR", global = true)]
    pub models: Option<PathBuf>,
}

impl Settings {
    /// Where `weights` are, or would be fetched to: a folder named as `git clone` would, unless they lie in `--models`.
    pub fn folder(&self, weights: &Weights) -> anyhow::Result<PathBuf> {
        let root = self.models.clone().or_else(|| Some(dirs::cache_dir()?.join("viva/models")));
        let root = root.context("there is no home directory, so give --models")?;
        let name = weights.repository.rsplit('/').next().unwrap_or_default();
        Ok(if weights.files.iter().all(|file| root.join(file.name).exists()) { root } else { root.join(name) })
    }

    /// The folder, if they have been fetched. Damaged files count, so that they are reported and not passed over.
    pub fn find(&self, weights: &Weights) -> Option<PathBuf> {
        self.folder(weights).ok().filter(|folder| weights.files.iter().all(|file| folder.join(file.name).exists()))
    }
}

impl Weights<'_> {
    pub fn megabytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum::<u64>().div_ceil(1_000_000)
    }

    /// Reads nothing, and finds what is missing or cut short.
    pub fn check_sizes(&self, folder: &Path) -> anyhow::Result<()> {
        self.check(folder, |file, path| file.check_size(path))
    }

    pub fn verify(&self, folder: &Path) -> anyhow::Result<()> {
        self.check(folder, |file, path| file.verify(path))
    }

    fn check(&self, folder: &Path, check: fn(&Pinned, &Path) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let checked = self.files.iter().try_for_each(|file| check(file, &folder.join(file.name)));
        checked.map_err(|error| anyhow::anyhow!("{error:#}. Run `viva models fetch {}` to repair it", self.name))
    }
}

impl Pinned<'_> {
    fn check_size(&self, path: &Path) -> anyhow::Result<()> {
        let found = path.metadata().with_context(|| format!("cannot read {}", path.display()))?.len();
        ensure!(found == self.bytes, "{} is damaged: it has {found} bytes, not {}", path.display(), self.bytes);
        Ok(())
    }

    fn verify(&self, path: &Path) -> anyhow::Result<()> {
        self.check_size(path)?;
        let found = sha256(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(found == self.sha256, "{} is damaged, or of another model: its SHA-256 differs", path.display());
        Ok(())
    }
}

fn sha256(path: &Path) -> std::io::Result<String> {
    let (mut file, mut hash) = (BufReader::with_capacity(1 << 20, File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hash.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(text::hex(&hash.finalize()))
}
