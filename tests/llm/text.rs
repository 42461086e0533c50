use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use viva::llm::wire::json_object;

use crate::support::*;

#[test]
fn the_object_is_found_in_whatever_surrounds_it() {
    for shape in [
        "\u{feff} V\r\n",
        "Here it is:\n```\nV\n```\nI hope {this} helps <3",
        "[V]",
        "V V",
        r#"<thinking>{"rank":"A</thinking>V"#,
        r#"<think>{"a":1} or {"a":2}</think><think></think>V"#,
    ] {
        assert_eq!(json_object(&shape.replace('V', VERDICT)), Ok(verdict()), "{shape}");
    }
}

#[test]
fn nothing_doubtful_is_taken_for_the_object() {
    for (shape, why) in [
        ("<think>V", "thoughts"),
        ("<think>V</think>", "no JSON object"),
        (r#"The candidate wrote {"rank":"A"}, but V"#, "several"),
        (r#"{"feedback":"They wrote "V"."}"#, "not valid"),
        (r#"{"draft":V"#, "not valid"),
        (r#"V {"rank":"#, "not valid"),
        ("{'rank':'A'}", "no JSON object"),
    ] {
        assert!(json_object(&shape.replace('V', VERDICT)).unwrap_err().contains(why), "{shape}");
    }
}

#[test]
fn nuls_are_removed_at_any_depth() {
    assert_eq!(json_object(r#"{"a":[{"b":"x\u0000y"}],"\u0000":1}"#), Ok(json!({"a": [{"b": "xy"}]})));
}

const NOISE: &str = r#"(<think>|</think>|```|\{"|[{}\[\]":,\\ \n<]|rank|한|🙂){0,24}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tags_and_fences_inside_a_string_are_text(feedback in NOISE, before in "(|```json\n|<think>hm</think>)") {
        let object = json!({"feedback": feedback});
        prop_assert_eq!(json_object(&format!("{before}{object:#}\n```")), Ok(object));
    }

    #[test]
    fn no_part_of_an_object_is_an_object(feedback in NOISE, kept in 0..60usize) {
        let text = json!({"a": {"rank": "A"}, "feedback": feedback}).to_string();
        let part = viva::text::prefix(&text[..text.len() - 1], kept);
        prop_assert!(json_object(part).is_err());
    }

    #[test]
    fn any_text_gives_an_object_or_a_reason(text in NOISE) {
        prop_assert!(json_object(&text).ok().is_none_or(|value| value.is_object()));
    }
}
