//! The text of an uploaded résumé or job description.
//!
//! A PDF is parsed in a child process with limits, because a bad one can panic, loop or swell without bound.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rlimit::Resource;

use crate::error::{Error, Result};
use crate::interview::field::{self, DOCUMENT_CHARS};
use crate::text;

pub const MOST_BYTES: usize = 5 << 20;
/// The hidden command that runs [`print_pdf_text`].
pub const PDF_COMMAND: &str = "pdf-text";

const PDF_SECONDS: u64 = 10;
const PDF_MEMORY: u64 = 1 << 30;
/// Past this, the text is certain to be over the limit, so the rest is not read.
const PDF_TEXT_BYTES: usize = DOCUMENT_CHARS * 8;

pub fn text_of(file: &[u8]) -> Result<String> {
    // Readers accept a header anywhere in the first KiB.
    let is_pdf = memchr::memmem::find(&file[..file.len().min(1024)], b"%PDF-").is_some();
    let text = if is_pdf {
        pdf_text(file)?
    } else {
        let text = text::decode(file).filter(|text| !text.contains('\0'));
        text.ok_or_else(|| Error::invalid("The file is neither a PDF nor UTF-8 text. Save it as one of those."))?
            .into_owned()
    };
    let lines: Vec<_> = text.split(['\n', '\u{c}']).flat_map(|line| line.trim_end().split('\r')).collect();
    let text = text::printable_lines(&lines.join("\n")).trim().to_owned();
    if is_pdf && text.is_empty() {
        return Err(Error::invalid("The PDF has no text, as a scan has none. Paste the text instead."));
    }
    if text.chars().count() > DOCUMENT_CHARS {
        return Err(Error::invalid(format!(
            "The file has over {DOCUMENT_CHARS} characters. Paste the part that matters."
        )));
    }
    field::check_text("file", &text, DOCUMENT_CHARS).map(|()| text)
}

fn pdf_text(file: &[u8]) -> Result<String> {
    let run = || -> io::Result<Option<Vec<u8>>> {
        let (mut input, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(file)?;
        input.rewind()?;
        // The link still works after an upgrade has replaced the file.
        let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let mut command = Command::new(program);
        command.arg(PDF_COMMAND).env_clear().stdin(input).stdout(output.try_clone()?).stderr(Stdio::null());
        let (mut child, started) = (command.spawn()?, Instant::now());
        while child.try_wait()?.is_none() {
            if started.elapsed() > Duration::from_secs(PDF_SECONDS * 2) {
                child.kill()?;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let mut text = Vec::new();
        output.rewind()?;
        output.read_to_end(&mut text)?;
        Ok(child.wait()?.success().then_some(text))
    };
    match run() {
        Ok(Some(text)) => Ok(String::from_utf8_lossy(&text).into_owned()),
        Ok(None) => Err(Error::invalid("The PDF is damaged, locked or too complex to read. Paste its text instead.")),
        Err(error) => {
            log::error!("cannot run the PDF reader: {error}");
            Err(Error::Unavailable("The PDF reader could not be started."))
        }
    }
}

/// The child's side: a PDF on standard input, its text on standard output.
pub fn print_pdf_text() -> anyhow::Result<()> {
    Resource::CPU.set(PDF_SECONDS, PDF_SECONDS)?;
    Resource::CORE.set(0, 0)?;
    // macOS refuses this limit.
    if cfg!(target_os = "linux") {
        Resource::AS.set(PDF_MEMORY, PDF_MEMORY)?;
    }
    let document = pdf_extract::Document::load_from(io::stdin().lock())?;
    anyhow::ensure!(!document.is_encrypted(), "the PDF needs a password");
    let mut text = String::new();
    for page in document.get_pages().into_keys() {
        pdf_extract::output_doc_page(&document, &mut pdf_extract::PlainTextOutput::new(&mut text), page)?;
        text.push('\n');
        if text.len() > PDF_TEXT_BYTES {
            break;
        }
    }
    Ok(io::stdout().write_all(text::prefix(&text, PDF_TEXT_BYTES).as_bytes())?)
}
