//! Seeded property tests of the rules that do no IO.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use uuid::Uuid;
use viva::bank::{Bank, Edition};
use viva::graders::model::prompt;
use viva::graders::terms;
use viva::interview::{AnswerState, Case, Interview, InterviewState, NewInterview, Next, Step, Turn};
use viva::prompt::{Budget, estimate_tokens};

use crate::question_files::SAMPLE;

static BANK: std::sync::LazyLock<Bank> = std::sync::LazyLock::new(|| Bank::load(&[]).unwrap());

fn start(request: NewInterview, seed: u128) -> Interview {
    request.plan(Uuid::from_u128(seed), &BANK, true).unwrap().started(jiff::Timestamp::UNIX_EPOCH)
}

fn case(interview: &Interview, n: i32, answer: &str) -> Case {
    let turn = interview.turn(n).unwrap();
    Case {
        member: Uuid::nil(),
        interview: interview.id,
        setup: interview.setup.clone(),
        n,
        number: turn.number,
        question: turn.question.clone(),
        question_id: turn.question_id.clone(),
        topic: turn.topic.clone(),
        is_held: interview.held,
        conversation: Vec::new(),
        answer: answer.into(),
        is_retake: turn.retake_of.is_some(),
        others: interview.turns.iter().filter(|other| other.n != n).map(Into::into).collect(),
    }
}

fn apply(interview: &mut Interview, step: Step) {
    step.skip.iter().for_each(|&n| interview.turns[n as usize - 1].skipped = true);
    let new = step.new_turn.map(|new| Turn {
        n: new.n,
        number: new.number,
        question: new.question.text,
        question_id: new.question.id,
        retake_of: new.retake_of,
        ..Turn::default()
    });
    interview.turns.extend(new);
    interview.summary = step.summary.or(interview.summary.take());
    interview.current = step.current;
    interview.state = if step.current.is_some() { InterviewState::Active } else { InterviewState::Finished };
}

fn answer(interview: &mut Interview, n: i32, text: &str) {
    let case = case(interview, n, text);
    let verdict = terms::grade(&case, &BANK).unwrap();
    let turn = &mut interview.turns[n as usize - 1];
    (turn.rank, turn.state) = (Some(verdict.rank), Some(AnswerState::Completed));
    interview.score += verdict.rank.points();
    let current = match case.next() {
        Next::Ask(n) | Next::Resume(n, _) => Some(n),
        Next::Finish => None,
    };
    let new_turn = verdict.next_question.map(|question| viva::interview::NewTurn {
        n: current.unwrap(),
        number: case.number + 1,
        question,
        retake_of: None,
        writable: false,
    });
    apply(interview, Step { current, new_turn, summary: verdict.summary, ..Step::default() });
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_moves_keep_an_interview_in_order(
        seed: u128,
        topic in 0..BANK.topics().count(),
        questions in 1..=20,
        moves in vec((0..20, 1..12, "\\PC{1,40}"), 0..50),
    ) {
        let topic = BANK.topics().nth(topic).map(|(id, _)| id.clone());
        let mut interview = start(NewInterview { topic, questions: Some(questions), ..Default::default() }, seed);
        let mut ended = false;
        for (kind, n, text) in moves {
            let current = interview.current.unwrap_or(n);
            let make = |interview: &Interview| match kind {
                0 => interview.end(),
                1..5 => interview.retake(n),
                _ => interview.skip(current, &BANK),
            };
            if kind >= 10 && interview.current.is_some() {
                answer(&mut interview, current, &text);
            } else if let Ok(Some(step)) = make(&interview) {
                ended |= kind == 0;
                apply(&mut interview, step);
                prop_assert!(matches!(make(&interview), Ok(None)), "a repeated move changes nothing");
            }

            let turns = &interview.turns;
            let open: Vec<_> = turns.iter().filter(|turn| turn.rank.is_none() && !turn.skipped).map(|turn| turn.n).collect();
            let asked: Vec<_> = turns.iter().filter(|turn| turn.retake_of.is_none()).map(|turn| &turn.question_id).collect();
            prop_assert!(turns.iter().map(|turn| turn.n).eq(1..=turns.len() as i32));
            let number_of = |turn: &Turn| asked.iter().position(|&question| *question == turn.question_id).unwrap() + 1;
            prop_assert!(turns.iter().all(|turn| turn.number as usize == number_of(turn)));
            prop_assert!(open.len() <= 2 && open.last() == interview.current.as_ref());
            prop_assert!(asked.iter().enumerate().all(|(index, question)| !asked[..index].contains(question)));
            prop_assert!(asked.len() <= questions as usize);
            if interview.current.is_none() {
                prop_assert!(interview.summary.is_some() && (ended || asked.len() == questions as usize));
            }
        }
    }

    #[test]
    fn a_prompt_fits_its_budget_with_the_whole_answer_or_is_refused(
        budget in 1024..6000usize,
        (resume, repeats) in ("[a-z가-힣🙂\"\\\\\n ]{0,60}x", 1..400usize),
        earlier in vec("[a-z가-힣 ]{1,600}", 0..8),
        text in "[a-z가-힣🙂\"{}\n ]{1,900}",
    ) {
        let mut interview = start(NewInterview { resume: Some(resume.repeat(repeats)), questions: Some(20), ..Default::default() }, 0);
        let bare = Case { setup: viva::interview::Setup { resume: None, ..interview.setup.clone() }, ..case(&interview, 1, &text) };
        interview.turns.extend(earlier.into_iter().zip(2..).map(|(answer, n)| {
            Turn { n, question: "Why?".into(), answer: Some(answer), rank: "C".parse().ok(), ..Turn::default() }
        }));
        let size = |prompt: &viva::prompt::Prompt| estimate_tokens(&prompt.system) + estimate_tokens(&prompt.user);
        let least = prompt::build(&bare, &BANK, Budget { chars: Budget::USUAL_CHARS, tokens: None }).unwrap();

        let built = prompt::build(&case(&interview, 1, &text), &BANK, Budget { chars: Budget::USUAL_CHARS, tokens: Some(budget) });

        prop_assert_eq!(built.is_some(), size(&least) <= budget);
        if let Some(built) = built {
            prop_assert!(size(&built) <= budget && built.system == least.system);
            prop_assert_eq!(&serde_json::from_str::<Value>(&built.user).unwrap()["answer"], &json!(text));
        }
    }

    #[test]
    fn a_question_file_keeps_any_text_and_ignores_the_space_around_it(
        hint in "[!-~가-힣🙂]([ -~가-힣🙂]{0,40}[!-~])?",
        padding in "[ \t\u{A0}]{0,3}",
        line_end in "\r?\n",
    ) {
        let quoted = json!(format!("{padding}{hint}{padding}")).to_string();
        let file = SAMPLE.replace("\"Draw the history after each.\"", &quoted).replace('\n', &format!("{padding}{line_end}"));
        let (read, clean) = (Edition::parse(&file).unwrap(), Edition::parse(SAMPLE).unwrap());
        prop_assert_eq!(&read.questions[0].hint, &Some(hint));
        prop_assert_eq!(&read.questions[0].strong_answer, &clean.questions[0].strong_answer);
    }

    #[test]
    fn a_damaged_question_file_is_refused_by_name_or_can_be_played(at in 0..SAMPLE.len(), cut in 0..60usize, noise in "\\PC{0,3}") {
        let file = [&SAMPLE[..at], &noise, &SAMPLE[(at + cut).min(SAMPLE.len())..]].concat();
        match Bank::load(&[("git.toml".into(), file)]) {
            Err(error) => prop_assert!(error.to_string().contains("git.toml")),
            Ok(bank) => {
                let request = NewInterview { topic: Some("git".into()), questions: Some(2), ..Default::default() };
                let case = Case::first(request.plan(Uuid::nil(), &bank, false).unwrap(), &noise);
                prop_assert!(terms::grade(&case, &bank).unwrap().next_question.is_some());
            }
        }
    }
}
