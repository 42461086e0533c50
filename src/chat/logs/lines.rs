//! Goes through a log that has an entry on each line.

use std::io::{BufWriter, Write};
use std::os::unix::fs::FileExt;

use anyhow::Context;

use super::Log;
use super::input::{ENTRY_BYTES, Input, NOT_TEXT};

/// Files that were joined have a byte order mark in the middle.
pub fn trimmed(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

pub fn forwards(
    input: &mut Input,
    log: &mut Log,
    mut read: impl FnMut(&mut Log, &str) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for number in 1u64.. {
        let Some(line) = input.line()?.filter(|_| log.player.wants_more()) else { break };
        read_one(log, number, line, &mut read);
    }
    Ok(())
}

/// Log servers can also export the newest line first. `time` gives a line's, in any unit.
pub fn in_order(
    input: &mut Input,
    log: &mut Log,
    time: fn(&str) -> Option<i64>,
    read: fn(&mut Log, &str) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let times: Vec<_> = input.head()?.split(['\n', '\r']).map(trimmed).filter_map(time).collect();
    let trend: i64 = times.windows(2).map(|pair| pair[1].cmp(&pair[0]) as i64).sum();
    if 2 * -trend <= times.windows(2).filter(|pair| pair[0] != pair[1]).count() as i64 {
        return forwards(input, log, read);
    }
    backwards(input, log, read).context("its lines are newest first, and cannot be turned round in a temporary file")
}

/// A pipe or a gzipped file cannot be read from its end, so the text goes through a file of its own.
fn backwards(
    input: &mut Input,
    log: &mut Log,
    mut read: fn(&mut Log, &str) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (mut copy, mut blocks, mut number) = (BufWriter::new(tempfile::tempfile()?), Vec::new(), 0);
    let mut block = 0..0;
    while let Some(line) = input.line()?.map(trimmed).filter(|_| log.player.wants_more()) {
        writeln!(copy, "{line}")?;
        (number, block.end) = (number + 1, block.end + line.len() + 1);
        if block.len() > ENTRY_BYTES {
            blocks.push(block.clone());
            block.start = block.end;
        }
    }
    let copy = copy.into_inner()?;
    for block in blocks.into_iter().chain([block]).rev() {
        let mut bytes = vec![0; block.len()];
        copy.read_exact_at(&mut bytes, block.start as u64)?;
        for line in str::from_utf8(&bytes)?.lines().rev() {
            if !log.player.wants_more() {
                return Ok(());
            }
            read_one(log, number, line, &mut read);
            number -= 1;
        }
    }
    Ok(())
}

fn read_one(log: &mut Log, number: u64, line: &str, read: &mut impl FnMut(&mut Log, &str) -> anyhow::Result<()>) {
    let outcome = match trimmed(line) {
        "" => Ok(()),
        line if line.contains(NOT_TEXT) => Err(anyhow::anyhow!("it is not UTF-8, or is over 1 MiB")),
        line => read(log, line),
    };
    if let Err(why) = outcome {
        log.skip(format_args!("line {number}"), why);
    }
}
