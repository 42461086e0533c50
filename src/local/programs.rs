//! Finds the installed Postgres and Redis.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::files::poll;
use super::home::{Account, command};

/// Names the only directory to take `postgres` and `initdb` from.
const BIN_VARIABLE: &str = "VIVA_POSTGRES_BIN";

/// Where packages keep versions that are not on the PATH: a directory, and how its entries' names begin.
const VERSIONED: [(&str, &str); 6] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/usr/lib64/pgsql", "postgresql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/home/linuxbrew/.linuxbrew/opt", "postgresql"),
];

pub fn redis() -> Result<PathBuf> {
    // Links stay unresolved: Debian's redis-server is a link to a program that acts on the name it is called by.
    let found = ["redis-server", "valkey-server"].into_iter().find_map(|name| which::which(name).ok());
    Ok(std::path::absolute(found.context(
        "neither redis-server nor valkey-server is on the PATH. Install one (`apt-get install redis-server`, \
         `dnf install valkey` or `brew install redis`), or set REDIS_URL to a running server",
    )?)?)
}

/// The directory of a Postgres that `account` can run, of the major version `wanted` if `data` already has one.
pub fn postgres(wanted: Option<&str>, data: &Path, account: Option<Account>) -> Result<PathBuf> {
    let mut others = Vec::new();
    for bin in candidates() {
        match major_version(&bin, account) {
            Some(version) if wanted.is_none_or(|wanted| wanted == version) => return Ok(bin),
            Some(version) => others.push(format!("version {version} in {}", bin.display())),
            None if account.is_some() => others.push(format!("{}, which only root can run, if anyone", bin.display())),
            None => others.push(format!("{}, which does not run", bin.display())),
        }
    }
    let found = if others.is_empty() { "none".to_owned() } else { others.join("; ") };
    match wanted {
        Some(version) => bail!(
            "the data in {} needs Postgres {version} (found: {found}). It is untouched. Install that version \
             (`apt-get install postgresql-{version}` or `brew install postgresql@{version}`) or name its directory in \
             {BIN_VARIABLE}; or convert the data with pg_upgrade; or start afresh with another --data-dir",
            data.display()
        ),
        None => bail!(
            "no usable Postgres is installed (found: {found}). Install it (`apt-get install postgresql`, \
             `dnf install postgresql-server` or `brew install postgresql@17`), name the directory of `postgres` and \
             `initdb` in {BIN_VARIABLE}, or set DATABASE_URL to a running server"
        ),
    }
}

/// Directories with both programs: those on the PATH, then packaged versions from the newest down.
fn candidates() -> Vec<PathBuf> {
    let programs: Vec<PathBuf> = match std::env::var_os(BIN_VARIABLE).filter(|bin| !bin.is_empty()) {
        Some(bin) => vec![Path::new(&bin).join("postgres")],
        None => which::which_all("postgres").into_iter().flatten().chain(packaged()).collect(),
    };
    // A `postgres` on the PATH may be a lone link into the real installation.
    let bins = programs.iter().filter_map(|program| Some(program.canonicalize().ok()?.parent()?.to_owned()));
    let mut seen = HashSet::new();
    bins.filter(|bin| bin.join("initdb").is_file() && seen.insert(bin.clone())).collect()
}

fn packaged() -> impl Iterator<Item = PathBuf> {
    let mut versions = Vec::new();
    for (parent, prefix) in VERSIONED {
        for entry in std::fs::read_dir(parent).into_iter().flatten().flatten() {
            if let Some(version) = entry.file_name().to_string_lossy().strip_prefix(prefix) {
                versions.push((leading_number(version.trim_start_matches('@')), entry.path()));
            }
        }
    }
    versions.sort();
    versions.into_iter().rev().map(|(_, root)| root.join("bin/postgres"))
}

/// Reads `15` from `postgres (PostgreSQL) 15.4 (Debian 15.4-1)`.
fn major_version(bin: &Path, account: Option<Account>) -> Option<String> {
    let mut child = command(&bin.join("postgres"), account).arg("--version").stdout(Stdio::piped()).spawn().ok()?;
    if !matches!(poll(Duration::from_secs(60), || Ok(child.try_wait()?)), Ok(Some(_))) {
        child.kill().ok()?;
    }
    let output = String::from_utf8(child.wait_with_output().ok()?.stdout).ok()?;
    Some(leading_number(output.split_whitespace().nth(2)?)?.to_string())
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
