//! A look through a workbook's ZIP file before `calamine` opens it, since that sets no limits of its own.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::error::{Error, Result};

pub const MOST_BYTES: usize = 16 << 20;
pub const TOO_BIG: Error = Error::SheetUnpacksTooLarge { mib: MOST_BYTES >> 20 };

/// `calamine` keeps a record of a few hundred bytes for each of these, and copies into it the names that it refers to.
const RECORDS: [&str; 5] = ["xf", "font", "fill", "border", "sheet"];
const RECORD_BYTES: usize = 256;

#[derive(Default)]
pub struct Package {
    pub largest_part: usize,
    /// For each cell style, whether it shows a number as a percentage. `calamine` tells only dates apart.
    pub percent_styles: Vec<bool>,
    records: usize,
    longest_tag: usize,
}

impl Package {
    pub fn survey(file: &[u8]) -> Result<Self> {
        let mut archive = ZipArchive::new(Cursor::new(file)).map_err(|_| Error::SheetDamaged)?;
        if archive.index_for_name("xl/workbook.xml").is_none() {
            return Err(Error::SheetUnsupported);
        }
        let (mut package, mut bytes_left) = (Self::default(), MOST_BYTES);
        for index in 0..archive.len() {
            // Counted as they are unpacked, since a ZIP file can lie about its sizes.
            let (part, mut bytes) = (archive.by_index(index).map_err(|_| Error::SheetDamaged)?, Vec::new());
            part.take(bytes_left as u64 + 1).read_to_end(&mut bytes).map_err(|_| Error::SheetDamaged)?;
            bytes_left = bytes_left.checked_sub(bytes.len()).ok_or(TOO_BIG)?;
            package.note(&bytes);
        }
        let copied = package.records.saturating_mul(RECORD_BYTES + package.longest_tag);
        if copied > 4 * MOST_BYTES { Err(TOO_BIG) } else { Ok(package) }
    }

    /// Reads as far as the part is XML, which is as far as `calamine` would.
    fn note(&mut self, part: &[u8]) {
        self.largest_part = self.largest_part.max(part.len());
        let mut xml = quick_xml::Reader::from_reader(part);
        xml.config_mut().check_end_names = false;
        xml.config_mut().expand_empty_elements = true;
        let mut is_percent = HashMap::from([("9".to_owned(), true), ("10".to_owned(), true)]);
        let mut in_cell_styles = false;
        loop {
            let tag = match xml.read_event() {
                Ok(Event::Start(tag)) => tag,
                Ok(Event::Eof) | Err(_) => return,
                Ok(_) => continue,
            };
            let name = tag.local_name();
            self.records += usize::from(RECORDS.contains(&name.as_ref()));
            self.longest_tag = self.longest_tag.max(tag.len());
            match name.as_ref() {
                "numFmt" => drop(is_percent.insert(value(&tag, "numFmtId"), scales(&value(&tag, "formatCode")))),
                "cellXfs" | "cellStyleXfs" => in_cell_styles = name.as_ref() == "cellXfs",
                "xf" if in_cell_styles => {
                    self.percent_styles.push(is_percent.get(&value(&tag, "numFmtId")) == Some(&true))
                }
                _ => {}
            }
        }
    }
}

fn value(tag: &BytesStart, name: &str) -> String {
    tag.try_get_attribute(name).ok().flatten().map(|attribute| attribute.value.into_owned()).unwrap_or_default()
}

/// A sign in quotes or after a backslash is only text, and multiplies nothing.
fn scales(format: &str) -> bool {
    ["0%", "#%", "0\\ %", "0 %"].iter().any(|ending| format.contains(ending))
}
