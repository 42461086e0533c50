//! A sheet of questions reads the same however it was saved, and a fault names its row.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_normalization::UnicodeNormalization;
use viva::choices::Level;
use viva::document::sheet::{Row, rows};
use viva::error::Error;

use crate::documents::docx::{relationships, zip};

const TABLE: [[&str; 5]; 4] = [
    ["question", "answer", "points", "hint", "level"],
    ["What is \"ACID\", and why?", "Four promises;\nall or nothing.", "Atomic; whole\nDurable | kept", "Commit", "mid"],
    ["인덱스란 무엇인가요?", "", "", "", ""],
    ["Which port does HTTPS use?", "443", "", "", "junior"],
];

fn expected(numbers: [usize; 3]) -> Vec<Row> {
    let filled = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let row = |(number, [question, answer, points, hint, level]): (usize, &[&str; 5])| Row {
        number,
        question: (*question).into(),
        answer: filled(answer),
        points: points.lines().map(Into::into).collect(),
        hint: filled(hint),
        level: level.parse().ok(),
    };
    numbers.into_iter().zip(&TABLE[1..]).map(row).collect()
}

fn saved(table: &[[&str; 5]], separator: u8) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    table.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn questions(file: impl AsRef<[u8]>) -> Vec<String> {
    rows(file.as_ref()).unwrap().into_iter().map(|row| row.question).collect()
}

/// Each worksheet is its `sheetData`, and is hidden if that starts with a space. `parts` are further files.
fn workbook(sheets: &[&str], parts: &[(&str, &str)]) -> Vec<u8> {
    let (mut listed, mut related, mut files) = (String::new(), String::new(), Vec::new());
    for (n, data) in sheets.iter().enumerate() {
        let state = if data.starts_with(' ') { "hidden" } else { "visible" };
        listed += &format!("<sheet name='{n}' state='{state}' r:id='{n}'/>");
        related += &format!("<Relationship Id='{n}' Type='x/worksheet' Target='{n}.xml'/>");
        let xml = format!("<worksheet><dimension ref='A1:XFD1048576'/><sheetData>{data}</sheetData></worksheet>");
        files.push((format!("xl/{n}.xml"), xml));
    }
    files.push(("_rels/.rels".into(), relationships(&[("relationships/officeDocument", "xl/workbook.xml")])));
    files.push(("xl/workbook.xml".into(), format!("<workbook><sheets>{listed}</sheets></workbook>")));
    files.push(("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{related}</Relationships>")));
    zip(&files.iter().map(|(path, xml)| (&**path, &**xml)).chain(parts.iter().copied()).collect::<Vec<_>>())
}

fn cell(place: &str, text: &str) -> String {
    format!("<c r='{place}' t='inlineStr'><is><t>{text}</t></is></c>")
}

#[test]
fn text_reads_the_same_with_any_separator_encoding_and_line_ending() {
    for separator in [b',', b';', b'\t'] {
        let plain = saved(&TABLE, separator);
        let declared = format!("sep={}\n{plain}", separator as char);
        let (crlf, cr) = (plain.replace('\n', "\r\n"), plain.replace('\n', "\r"));
        for text in [&*plain, &declared, &crlf, &cr, plain.trim_end(), &plain.nfd().collect::<String>()] {
            let marked = format!("\u{FEFF}{text}");
            let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
            for file in [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
                assert_eq!(rows(&file), Ok(expected([2, 3, 4])), "{text:?}");
            }
        }
    }
}

#[test]
fn a_header_is_read_as_people_type_it() {
    for header in [
        [" Question ", "ANSWER", "Key points", "Hint:", "\u{A0}Level"],
        ["Questions", "Model answer", "key_points", "Hints", "level"],
        ["질문", "모범 답안", "핵심 포인트", "힌트", "수준"],
    ] {
        let text = saved(&[&[header], &TABLE[1..]].concat(), b',');
        assert_eq!(rows(text.nfd().collect::<String>().as_bytes()), Ok(expected([2, 3, 4])), "{header:?}");
    }
}

#[test]
fn titles_empty_rows_and_other_columns_change_only_the_numbers() {
    for separator in [",", ";", "\t"] {
        let line = |n: usize| format!("{separator}{n}{separator}{}", saved(&TABLE[n..=n], separator.as_bytes()[0]));
        let (empty, numbered) = (separator.repeat(6), format!("{separator}9"));
        let [header, one, two, three] = [0, 1, 2, 3].map(line);
        let text = format!(
            "\nQuestions\nWeek 3, part 1; \"SQL\"\n\n{header}{empty}\n{one}\n\n{two}{header}{three}{numbered}\n"
        );
        assert_eq!(rows(text.as_bytes()), Ok(expected([7, 10, 12])), "{text}");
    }
}

#[test]
fn commas_and_quotes_are_read_as_they_were_meant() {
    let list = "Week 1\nquestion\nWhy, and when; or how?\n\"A, b\"\n\"Pure\" means what?\nIs 5\" long?\n";
    assert_eq!(questions(list), ["Why, and when; or how?", "A, b", "\"Pure\" means what?", "Is 5\" long?"]);
    assert_eq!(questions("level, question\nmid, \"Why, and when?\" \n, How?,,\n"), ["Why, and when?", "How?"]);
    assert_eq!(questions("question;hint\na, b, c, d;e\n"), ["a, b, c, d"]);
}

#[test]
fn points_lose_their_bullets_and_levels_may_be_korean() {
    let read = rows("질문,요점,수준\nq,\"- a\n\n • b\n3) c\n-1 is false\n1.5 times\", 시니어\n".as_bytes()).unwrap();
    assert_eq!(read[0].points, ["a", "b", "c", "-1 is false", "1.5 times"]);
    assert_eq!(read[0].level, Some(Level::Senior));
}

#[test]
fn a_fault_names_its_row() {
    let under_header = |rest: &str| format!("question,points,level\n\"Two\nlines\",,\n\n{rest}\n");
    let many = |count| (0..count).map(|n| format!("q{n}\n")).collect::<String>();
    for (text, fault) in [
        (String::new(), Error::SheetNoHeader { row: 1 }),
        ("\nWhat is a key?,An id\n".into(), Error::SheetNoHeader { row: 2 }),
        ("Title\nquestion,answer,정답\nq,a,b".into(), Error::SheetRepeatedColumn { row: 2 }),
        ("question,answer\n,\n".into(), Error::SheetNoQuestions { row: 1 }),
        (under_header(" ,a point"), Error::SheetNoQuestion { row: 4 }),
        (under_header("\"Two \r\nlines \""), Error::SheetRepeatedQuestion { row: 4, first: 2 }),
        (under_header("q,,expert"), Error::SheetUnknownLevel { row: 4 }),
        (under_header("\"q,,\nr,,"), Error::SheetUnclosedQuote { row: 4 }),
        (under_header("q,\"a,\nr,\"b\",\ns,,"), Error::SheetUnclosedQuote { row: 4 }),
        (under_header("Why, when, how?,a,mid"), Error::SheetTooManyCells { row: 4 }),
        (under_header(&"가".repeat(10_001)), Error::SheetTextTooLong { row: 4, length: 10_001, limit: 10_000 }),
        (under_header("q,a\0b"), Error::SheetHasNul { row: 4 }),
        (under_header("q,10\nr,2.5"), Error::SheetPointsAreMarks { row: 4 }),
        (under_header(&format!("q,\"{}\"", many(51))), Error::SheetTooManyPoints { row: 4, limit: 50 }),
        (under_header(&many(2000)), Error::SheetTooManyQuestions { row: 2003, limit: 2000 }),
    ] {
        assert_eq!(rows(text.as_bytes()), Err(fault));
    }
    assert_eq!(questions(under_header(&(many(1998) + &"가".repeat(10_000)))).len(), 2000);
}

#[test]
fn another_kind_of_file_is_told_how_to_be_saved() {
    let whole = workbook(&[&cell("A1", "question")], &[]);
    for (file, fault) in [
        (&*encoding_rs::EUC_KR.encode("질문\n인덱스란?").0, Error::SheetNotUtf8),
        (b"question\nCaf\xE9?", Error::SheetNotUtf8),
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0W\0o\0r\0k\0b\0o\0o\0k\0", Error::SheetUnsupported),
        (&zip(&[("content.xml", "<office/>")]), Error::SheetUnsupported),
        (include_bytes!("documents/data/libreoffice.pdf"), Error::SheetUnsupported),
        (include_bytes!("documents/data/minimal.docx"), Error::SheetUnsupported),
        (include_bytes!("documents/data/password.docx"), Error::SheetLocked),
        (&whole[..whole.len() - 30], Error::SheetDamaged),
        (&vec![b'a'; (5 << 20) + 1], Error::SheetTooLarge { mib: 5 }),
    ] {
        assert_eq!(rows(file), Err(fault));
    }
}

#[test]
fn a_workbook_that_libreoffice_wrote_reads_as_it_shows() {
    let read = rows(include_bytes!("data/libreoffice.xlsx")).unwrap();
    assert_eq!(read[..3], expected([4, 5, 6]));
    let answers: Vec<_> = read[3..].iter().map(|row| row.answer.as_deref().unwrap()).collect();
    assert_eq!(answers, ["0.3", "99.9%", "1970-01-01", "12:30:00", "TRUE", "4294967296"]);
}

#[test]
fn the_first_visible_worksheet_with_questions_is_read() {
    let asking = |question| cell("B2", "Question") + &cell("B3", question);
    let sheets =
        [&*cell("A1", "Notes"), &cell("A1", "Questions"), &format!(" {}", asking("a")), &asking("b"), &asking("c")];
    assert_eq!(questions(workbook(&sheets, &[])), ["b"]);
    assert_eq!(rows(&workbook(&sheets[..1], &[])), Err(Error::SheetNoHeader { row: 1 }));
    assert_eq!(questions(workbook(&[&asking("a_x000D_\nb")], &[])), ["a\nb"]);
}

#[test]
fn the_space_between_far_cells_costs_nothing() {
    let far = [cell("A1", "hint"), cell("XFD1", "question"), cell("A1048576", "h"), cell("XFD1048576", "q")].concat();
    let read = rows(&workbook(&[&far], &[])).unwrap();
    assert_eq!((read.len(), read[0].number, read[0].hint.as_deref()), (1, 1_048_576, Some("h")));
}

#[test]
fn a_small_workbook_that_would_swell_is_refused() {
    let long = "x".repeat(1 << 20);
    let strings = format!("<sst><si><t>{long}</t></si></sst>");
    let fonts = format!("<fonts><font><name val='{long}'/></font></fonts>");
    let styles = format!("<styleSheet>{fonts}<cellXfs>{}</cellXfs></styleSheet>", "<xf fontId='0'/>".repeat(10_000));
    for file in [
        workbook(&[&long.repeat(17)], &[]),
        workbook(&[&"<c t='s'><v>0</v></c>".repeat(10_000)], &[("xl/sharedStrings.xml", &strings)]),
        workbook(&[""], &[("xl/styles.xml", &styles)]),
    ] {
        assert_eq!(rows(&file), Err(Error::SheetUnpacksTooLarge { mib: 16 }));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_cells_survive_being_saved(
        cells in prop::collection::vec(["[a가\",;]([a\",;\t ]{0,4}[\",;]\n?[a\"])?"; 2], 1..5),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        let asked: Vec<_> = cells.iter().enumerate().map(|(n, [question, _])| format!("{question}{n}")).collect();
        let table = asked.iter().zip(&cells).map(|(question, [_, answer])| [&**question, answer, "", "", ""]);
        let read = rows(saved(&[TABLE[0]].into_iter().chain(table).collect::<Vec<_>>(), separator).as_bytes()).unwrap();
        let written = (2..).zip(asked).zip(cells).map(|((number, question), [_, answer])| (number, question, Some(answer)));
        prop_assert!(read.into_iter().map(|row| (row.number, row.question, row.answer)).eq(written));
    }

    #[test]
    fn any_text_gives_questions_or_a_fault_within_it(body in "[a\",;\t \r\n\0가]{0,30}") {
        let lines = 2 + body.matches(['\r', '\n']).count() as u64;
        match rows(format!("question,hint\n{body}").as_bytes()) {
            Ok(read) => prop_assert!(read.iter().all(|row| row.number as u64 <= lines && !row.question.is_empty())),
            Err(fault) => prop_assert!(fault.params()["row"].as_u64().unwrap() <= lines),
        }
    }
}
