//! Résumés as files. Those in `data` hold invented text, and were saved by the programs in their names.

pub mod docx;
mod pdf;

use crate::support::{Cluster, Member, Node, Reply};

const CHROMIUM: &[u8] = include_bytes!("data/chromium.pdf");

fn upload(member: &Member, file: &[u8]) -> Reply {
    member.send("POST", "/v1/documents", file).unwrap()
}

struct Uploader {
    member: Member,
    _server: (Node, Cluster),
}

impl Uploader {
    fn start() -> Self {
        let cluster = Cluster::start();
        let node = cluster.node(&[]);
        Self { member: node.member(0), _server: (node, cluster) }
    }

    #[track_caller]
    fn text(&self, file: &[u8]) -> String {
        upload(&self.member, file).expect(200)["text"].as_str().unwrap().into()
    }

    #[track_caller]
    fn assert_refused(&self, file: &[u8], cause: &str) {
        let detail = upload(&self.member, file).refused(400, "invalid_request");
        assert!(detail.contains(cause), "{cause}: {detail}");
    }
}

#[test]
fn a_pdf_may_have_five_mebibytes_on_either_front_end() {
    let cluster = Cluster::start();
    // A comment before the closing `startxref` moves no object.
    let (body, end) = CHROMIUM.split_at(memchr::memmem::rfind(CHROMIUM, b"startxref").unwrap());
    let sized = |size: usize| [body, &vec![b'%'; size - CHROMIUM.len() - 1], b"\n", end].concat();
    for front in ["tiny-http", "poller"] {
        let node = cluster.node(&["--front", front]);
        let member = node.member(0);
        assert_eq!(upload(&member, &sized(5 << 20)).expect(200), upload(&member, CHROMIUM).expect(200));
        upload(&member, &sized((5 << 20) + 1)).refused(413, "too_large");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let uploader = Uploader::start();
    let hwp = [&b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"[..], b"F\0i\0l\0e\0H\0e\0a\0d\0e\0r\0\0\0"].concat();
    let slides = docx::relationships(&[("officeDocument", "ppt/presentation.xml")]);
    for (file, cause) in [
        (&include_bytes!("data/libreoffice.doc")[..], "an old Word (.doc) document"),
        (include_bytes!("data/password.docx"), "The DOCX needs a password"),
        (&hwp, "(HWP)"),
        (&docx::zip(&[("mimetype", "application/hwp+zip"), ("Contents/content.hpf", "")]), "(HWPX)"),
        (&docx::zip(&[("content.xml", "")]), "(ODT)"),
        (&docx::zip(&[("Index/Document.iwa", "")]), "Apple Pages"),
        (&docx::zip(&[("_rels/.rels", &slides), ("ppt/presentation.xml", "<p><t>Hi</t></p>")]), "PowerPoint"),
        (&docx::zip(&[("%PDF-1.7.pdf", "")]), "a ZIP archive"),
        (br"{\rtf1\ansi Alex Example\par}", "(RTF)"),
        (b"%!PS-Adobe-3.0\n(Alex) show", "PostScript"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rtEXtMade from %PDF-1.7", "an image"),
        (b"\xFF\xD8\xFF\xE0\0\x10JFIF", "an image"),
        (b"\0\0\0\x18ftypheic", "an image"),
        (b"\xc0\xcc\xb7\xc2\xbc\xad", "not a PDF, a DOCX or UTF-8"),
        (b" \r\n", "blank"),
        ("가".repeat(30_001).as_bytes(), "over 30000"),
    ] {
        uploader.assert_refused(file, cause);
    }
}

#[test]
fn a_signature_counts_only_where_it_is_one() {
    let uploader = Uploader::start();
    for text in ["Wrote a parser for\n%PDF-1.7 files, up to their %%EOF", "%PDF-parsing: five years", "BMW engineer"] {
        assert_eq!(uploader.text(text.as_bytes()), text);
    }
    assert_eq!(uploader.text(&[b"X-Powered-By: a script\r\n", CHROMIUM].concat()), uploader.text(CHROMIUM));
    assert_eq!(uploader.text(&[b"\n", &*pdf::page("(All ASCII) Tj")].concat()), "All ASCII");
}

#[test]
fn a_text_file_reads_the_same_however_it_was_saved() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(0);
    let windows = "\u{FEFF}이력서 \r\n\r\nRésumé\r\n";
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [windows.as_bytes(), &utf16, "이력서\r\rRe\u{301}sume\u{301}".as_bytes()] {
        assert_eq!(upload(&member, file).expect(200)["text"], "이력서\n\nRésumé");
    }
}
