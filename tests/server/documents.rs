//! Résumés as files. The PDFs were printed by the programs in their names, from one model-written page.

use crate::support::{Cluster, Member, Reply};

const CHROMIUM: &[u8] = include_bytes!("data/chromium.pdf");

fn upload(member: &Member, file: &[u8]) -> Reply {
    member.send("POST", "/v1/documents", file).unwrap()
}

#[test]
fn a_pdf_gives_its_text_in_any_script() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(0);
    for file in [CHROMIUM, include_bytes!("data/libreoffice.pdf"), include_bytes!("data/libreoffice-no-editing.pdf")] {
        let text = upload(&member, file).expect(200)["text"].as_str().unwrap().to_owned();
        for line in [
            "백엔드 개발자로 결제 시스템을",
            "by 40% with PostgreSQL and Redis",
            "Résumé",
            "Built an efficient workflow engine in Rust",
            "둘째 쪽: Kafka 기반 정산 파이프라인",
        ] {
            assert!(text.contains(line), "{line} in {text}");
        }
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
fn a_file_that_cannot_be_read_gets_its_cause() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(0);
    for (file, cause) in [
        (&CHROMIUM[..CHROMIUM.len() / 2], "damaged"),
        (include_bytes!("data/libreoffice-password.pdf"), "password"),
        (include_bytes!("data/chromium-scan.pdf"), "no text"),
        (b"PK\x03\x04\x14\0\x06\0", "neither a PDF nor UTF-8"),
        (b"\xc0\xcc\xb7\xc2\xbc\xad", "neither a PDF nor UTF-8"),
        (b" \r\n", "blank"),
        ("가".repeat(30_001).as_bytes(), "over 30000"),
    ] {
        let detail = upload(&member, file).refused(400, "invalid_request");
        assert!(detail.contains(cause), "{cause}: {detail}");
    }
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
