use serde_json::{Value, json};

use crate::rig::{Rig, events};
use crate::stream::Stream;

/// Each line is from another viewer, unless it starts with `same `.
fn analysis(lines: &[&str]) -> Value {
    let said = |(n, line): (usize, &&str)| match line.strip_prefix("same ") {
        Some(text) => (1.0, "same".into(), text.into()),
        None => (1.0, format!("v{n}"), (*line).into()),
    };
    let recording = Stream::default().with(lines.iter().enumerate().map(said)).recording();
    events(&Rig::new().replay(&recording, ""), "analysis").remove(0)
}

#[test]
fn terms_count_viewers_and_fold_spellings() {
    for (lines, terms) in [
        (&["777", "7777777", "7777!!", "1000", "10000"][..], json!([["777", 3]])),
        (&["pog", "POGGGG", "pooog", "pogpogpog", "good", "gooood", "good", "god"], json!([["pog", 4], ["good", 3]])),
        (&["same buy", "same buy", "same buy", "same buy", "same buy", "boss", "boss"], json!([["boss", 2]])),
        (&["!join now", "!join now", "https://a.example @ann", "https://a.example @ann"], json!([])),
        (
            &["보스가 ㅋㅋㅋ", "보스를 ㅠㅠ", "보스는 와 진짜 ㄷㄷ", "보스도ㅋㅋ 와아아아 진짜 ㅠㅠ ㄷㄷ 헐", "헐"],
            json!([["보스", 4]]),
        ),
        (
            &["고양이", "고양이가", "고양이를", "사과 포도", "사과 포도"],
            json!([["고양이", 3], ["사과", 2], ["포도", 2]]),
        ),
        (&["게임이", "게임은", "몹이", "몹을", "가자가자가자", "가자"], json!([["가자", 2], ["게임", 2], ["몹", 2]])),
    ] {
        let found = analysis(lines)["terms"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["text"], it["count"]]))
            .collect::<Value>();
        assert_eq!(found, terms, "{lines:?}");
    }
}

#[test]
fn laughter_is_known_in_several_languages() {
    let laughing =
        ["LOOOL", "demoLUL", "好好笑XD", "哈哈哈", "笑死", "それなwww", "草", "jajaja", "kkkkk", "ахаха", "ㅋ", "KEKW"];
    assert_eq!(analysis(&laughing)["laughs"], laughing.len());
    assert_eq!(analysis(&["a lull", "www.example.com", "草莓", "ja", "ok", "look", "Baba", "he"])["laughs"], 0);
}
