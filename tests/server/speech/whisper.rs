//! With Whisper's real weights: run `viva models fetch` first, as `scripts/test` does.

use std::os::unix::fs::symlink;

use viva::choices::is_hangul;
use viva::weights::{Settings, TOKENIZER, WHISPER_BASE};

use super::{lend, sound, spoken, text, tone, transcribe};
use crate::support::Cluster;

#[test]
fn weights_that_arrive_later_are_verified_and_then_write_down_both_languages_but_not_a_tune() {
    let cluster = Cluster::start();
    let node = cluster.node(&[]);
    let member = node.member(0);
    let (interview, silence) = (member.start(1), sound(|_| 0.0));
    assert_eq!(transcribe(&member, "", &silence).expect(503)["reason"], "no_speech_model");

    let fetched = Settings { models: std::env::var_os("VIVA_MODELS").map(Into::into) }.find(&WHISPER_BASE);
    let (fetched, folder) = (fetched.expect("run `viva models fetch` first"), cluster.dir.path().join("whisper-base"));
    std::fs::create_dir(&folder).unwrap();
    WHISPER_BASE.files.iter().for_each(|file| symlink(fetched.join(file.name), folder.join(file.name)).unwrap());
    std::fs::rename(folder.join(TOKENIZER), folder.join("aside")).unwrap();
    std::fs::write(folder.join(TOKENIZER), "{}").unwrap();
    assert_eq!(transcribe(&member, "", &silence).expect(503)["reason"], "speech_model_broken");
    assert!(cluster.failure(&["check"]).contains("tokenizer.json is damaged"));
    std::fs::rename(folder.join("aside"), folder.join(TOKENIZER)).unwrap();

    let answer = "The database can find the answer without reading the whole table.";
    assert_eq!(text(transcribe(&member, &lend(&interview), &spoken("en-us", answer))), answer);
    let korean = text(transcribe(&member, "language=ko", &spoken("ko", "하나 둘 셋")));
    assert!(korean.contains("둘") && korean.chars().all(|c| is_hangul(c) || !c.is_alphabetic()), "{korean}");
    let tune = sound(|time| tone(220.0 + 30.0 * (time * 3.0).floor(), time) * (-4.0 * (time * 3.0).fract()).exp());
    assert_eq!(text(transcribe(&member, "", &tune)), "");
    assert!(!node.log().contains("whole table"));
}
