//! `viva admin backup` and `restore`: everything in one file.
//!
//! `archive` is the file's format, `files` the owner's files in it, and `store::backup` the rows.

mod archive;
mod files;

use std::path::Path;

use anyhow::Context;
use archive::{Contents, Reader, Writer};
use files::Places;

use super::{print, questions, stores};
use crate::flags::variable;
use crate::local::Stores;
use crate::store::{Target, backup};
use crate::text;

pub fn backup(file: &Path, stores: &stores::Settings, questions: &questions::Settings) -> anyhow::Result<()> {
    let name = text::printable(&file.to_string_lossy());
    let write = || {
        let mut writer = Writer::create(file)?;
        let sources = Places::of(stores, questions)?.find()?;
        let (database, _running) = attach(stores)?;
        let rows = backup::dump(&database, &mut writer.out, |out, database| {
            let files = sources.iter().map(|source| source.entry.clone()).collect();
            Contents::new(database, files).write(out)?;
            sources.iter().try_for_each(|source| source.copy_to(out))
        })?;
        writer.finish().map(|()| (rows, sources.len()))
    };
    let (rows, files) = write().with_context(|| format!("cannot back up to {name}"))?;
    print(&format!("Backed up {} to {name}\n", counted(rows, files)));
    Ok(())
}

pub fn restore(file: &Path, stores: &stores::Settings, questions: &questions::Settings) -> anyhow::Result<()> {
    let name = text::printable(&file.to_string_lossy());
    let load = || {
        let (contents, mut reader) = Reader::open_whole(file)?;
        contents.database.check_is_known()?;
        let (database, _running) = attach(stores)?;
        let unpacked = Places::of(stores, questions)?.unpack(&contents.files, &mut reader.input)?;
        let rows = backup::restore(&database, &contents.database, &mut reader.input)?;
        anyhow::Ok((contents.taken_at, rows, unpacked))
    };
    let (taken_at, rows, unpacked) = load().with_context(|| format!("nothing was restored from {name}"))?;
    let files = unpacked.len();
    for file in unpacked {
        file.put_in_place().context("the database is restored, but not all of the files")?;
    }
    print(&format!("Restored {} from {name}, as of {taken_at:.0}\n", counted(rows, files)));
    if files > 0 {
        print("A server that is already running reads those files at its next start.\n");
    }
    Ok(())
}

/// Unlike the other commands' way in, this migrates nothing.
fn attach(stores: &stores::Settings) -> anyhow::Result<(Target, Stores)> {
    let running = Stores::attach(&stores.data_dir()?, variable("DATABASE_URL"), Some(String::new()))?;
    Ok((Target::parse(&running.database_url)?, running))
}

fn counted(rows: u64, files: usize) -> String {
    let plural = |is_one: bool| if is_one { "" } else { "s" };
    format!("{rows} row{} and {files} file{}", plural(rows == 1), plural(files == 1))
}
