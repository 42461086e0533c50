//! Goes through JSON of any size. serde parses each entry in place, and what lies between is only stepped over.

use std::borrow::Cow;
use std::io;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Log;
use super::input::{ENTRY_BYTES, Input};

/// After broken JSON, the next entry is looked for at so many opening braces, and in so much text at each.
const PROBES: usize = 10_000;
const PROBE_BYTES: usize = 32 << 10;

/// Reads the entry at the start of the text, and gives its length.
pub type Entry = fn(&mut Log, &str) -> anyhow::Result<usize>;

/// serde borrows a `Cow` only if it is a field by itself, and not inside an `Option`.
#[derive(Default, Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub fn or_empty(text: Option<Text>) -> Cow<str> {
    text.unwrap_or_default().0
}

/// The value at the start of the text, and its length.
pub fn first<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_str(text))?;
    Ok((value, values.byte_offset()))
}

/// A line has one entry, or more if its line break was lost.
pub fn lines(log: &mut Log, mut line: &str, entry: Entry) -> anyhow::Result<()> {
    while !line.is_empty() {
        line = &line[entry(log, line)?..];
    }
    Ok(())
}

/// Reads the array that comes next. False unless it came to a proper end.
pub fn array(input: &mut Input, log: &mut Log, entry: Entry) -> io::Result<bool> {
    next_token(input)?;
    input.take(1);
    for number in 1u64.. {
        match next_token(input)? {
            _ if !log.player.wants_more() => break,
            None if input.is_cut_short => break,
            None => {
                log.skip(format_args!("entry {number}"), "the file ends too early");
                break;
            }
            Some(b']') => return Ok(!input.take(1).is_empty()),
            Some(_) => {}
        }
        let Err(why) = whole(input, |text| entry(log, text))? else { continue };
        log.skip(format_args!("entry {number}"), why);
        let is_sound = whole(input, |text| Ok(first::<IgnoredAny>(text)?.1))?.is_ok();
        if !is_sound && !recover(input, log, entry)? {
            break;
        }
    }
    Ok(false)
}

/// Takes the value that `parse` reads, with more of the file for as long as the value runs on.
pub fn whole(
    input: &mut Input,
    mut parse: impl FnMut(&str) -> anyhow::Result<usize>,
) -> io::Result<anyhow::Result<()>> {
    loop {
        let error = match parse(input.rest()) {
            Ok(length) => {
                input.take(length);
                return Ok(Ok(()));
            }
            Err(error) => error,
        };
        // Twice as much, so that no text is parsed more than a few times.
        let had = input.rest().len();
        let runs_on = error.downcast_ref().is_some_and(serde_json::Error::is_eof) && had < ENTRY_BYTES;
        while runs_on && input.rest().len() <= 2 * had && input.fill()? {}
        if input.rest().len() == had {
            return Ok(Err(error));
        }
    }
}

/// Finds and reads the next sound entry. False if there is none.
fn recover(input: &mut Input, log: &mut Log, entry: Entry) -> io::Result<bool> {
    for _ in 0..PROBES {
        input.take(input.rest().ceil_char_boundary(1));
        if input.seek(|bytes| memchr::memchr(b'{', bytes))?.is_none() {
            return Ok(false);
        }
        let text = input.head()?;
        if let Ok(length) = entry(log, &text[..text.floor_char_boundary(PROBE_BYTES)]) {
            input.take(length);
            return Ok(true);
        }
    }
    log.remarks.warning = Some("the rest of the file is too damaged to read".into());
    Ok(false)
}

/// The first byte of the next key, value or closing bracket.
pub fn next_token(input: &mut Input) -> io::Result<Option<u8>> {
    input.seek(|bytes| bytes.iter().position(|byte| !matches!(byte, b' ' | b'\n' | b'\r' | b'\t' | b',' | b':')))
}

/// Steps over the next value, however large, such as a gigabyte of images.
pub fn skip_value(input: &mut Input) -> io::Result<()> {
    if !matches!(next_token(input)?, Some(b'"' | b'{' | b'[')) {
        return input.seek(|bytes| bytes.iter().position(|byte| matches!(byte, b',' | b'}'))).map(drop);
    }
    let mut depth = 0u64;
    while let Some(mark) = input.seek(|bytes| bytes.iter().position(|byte| b"\"{}[]".contains(byte)))? {
        input.take(1);
        match mark {
            b'"' => skip_string(input)?,
            b'{' | b'[' => depth += 1,
            _ => depth -= 1,
        }
        if depth == 0 {
            break;
        }
    }
    Ok(())
}

fn skip_string(input: &mut Input) -> io::Result<()> {
    while let Some(mark) = input.seek(|bytes| memchr::memchr2(b'"', b'\\', bytes))? {
        input.take(1);
        if mark == b'"' || input.seek(|bytes| (!bytes.is_empty()).then_some(0))?.is_none() {
            break;
        }
        input.take(input.rest().ceil_char_boundary(1));
    }
    Ok(())
}
