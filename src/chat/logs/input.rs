//! A file as text, a piece at a time.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use encoding_rs::{Decoder, DecoderResult, UTF_8};
use flate2::bufread::MultiGzDecoder;

const CHUNK_BYTES: usize = 64 << 10;
/// No line of chat is near this.
pub const ENTRY_BYTES: usize = 1 << 20;
/// Stands for bytes that are not text. JSON does not allow it, so their entry is skipped as damaged.
pub const NOT_TEXT: char = '\0';

pub struct Input<'a> {
    bytes: Box<dyn BufRead + 'a>,
    decoder: Decoder,
    text: String,
    taken: usize,
    pub is_cut_short: bool,
}

impl<'a> Input<'a> {
    pub fn open(file: impl Read + 'a) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(CHUNK_BYTES, file);
        let bytes: Box<dyn BufRead> = match file.fill_buf()? {
            [0x1f, 0x8b, ..] => Box::new(BufReader::with_capacity(CHUNK_BYTES, MultiGzDecoder::new(file))),
            _ => Box::new(file),
        };
        Ok(Self { bytes, decoder: UTF_8.new_decoder(), text: String::new(), taken: 0, is_cut_short: false })
    }

    /// What has been read and not yet taken.
    pub fn rest(&self) -> &str {
        &self.text[self.taken..]
    }

    pub fn take(&mut self, bytes: usize) -> &str {
        self.taken += bytes;
        &self.text[self.taken - bytes..self.taken]
    }

    /// Enough of what comes next to tell what it is.
    pub fn head(&mut self) -> io::Result<&str> {
        while self.rest().len() < CHUNK_BYTES && self.fill()? {}
        Ok(self.rest())
    }

    /// Reads some more. False at the end.
    pub fn fill(&mut self) -> io::Result<bool> {
        let bytes = match self.bytes.fill_buf() {
            _ if self.is_cut_short => return Ok(false),
            Ok([]) => return Ok(false),
            Ok(bytes) => bytes,
            // How flate2 tells of a download that broke off. What came before it is good.
            Err(error) if matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::InvalidInput) => {
                self.is_cut_short = true;
                return Ok(false);
            }
            Err(error) => return Err(error),
        };
        self.text.drain(..std::mem::take(&mut self.taken));
        self.text.reserve(2 * bytes.len() + 16);
        let (outcome, read) = self.decoder.decode_to_string_without_replacement(bytes, &mut self.text, false);
        self.bytes.consume(read);
        if matches!(outcome, DecoderResult::Malformed(..)) {
            self.text.push(NOT_TEXT);
        }
        Ok(true)
    }

    /// Takes all before the first byte that `find` finds, and gives that byte. None at the end.
    pub fn seek(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> io::Result<Option<u8>> {
        loop {
            let found = find(self.rest().as_bytes());
            self.taken = found.map_or(self.text.len(), |offset| self.taken + offset);
            if found.is_some() || !self.fill()? {
                return Ok(self.rest().bytes().next());
            }
        }
    }

    /// The next line. One that is too long is given as [`NOT_TEXT`].
    pub fn line(&mut self) -> io::Result<Option<&str>> {
        let (line_end, mut searched) = (|bytes: &[u8]| memchr::memchr2(b'\n', b'\r', bytes), 0);
        let length = loop {
            if let Some(end) = line_end(&self.rest().as_bytes()[searched..]).map(|end| searched + end) {
                break end + if self.rest()[end..].starts_with("\r\n") { 2 } else { 1 };
            }
            searched = self.rest().len();
            if searched > ENTRY_BYTES {
                let end = self.seek(line_end)?;
                self.take(end.map_or(0, |_| 1));
                return Ok(Some("\0"));
            } else if !self.fill()? {
                break searched;
            }
        };
        Ok((length > 0).then(|| self.take(length)))
    }
}
