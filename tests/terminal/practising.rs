//! An interview on a hosted server.

use std::process::Command;

use serde_json::json;

use crate::run::Run;
use crate::support::{Behaviour, Cluster, Model, Node};

struct Hosted {
    node: Node,
    token: String,
    cluster: Cluster,
}

impl Hosted {
    fn start(tokens: &str) -> Self {
        let cluster = Cluster::start();
        // One test starts another node in its place.
        let address = viva::local::reserve_address().unwrap().to_string();
        let node = cluster.node(&["--listen", &address, "--llm-workers", "1", "--lease", "3s"]);
        Self { node, token: cluster.output(&["admin", "add", "learner", "--tokens", tokens]), cluster }
    }

    fn practice(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_viva"));
        command.env_clear().args(["practice", "--url", &self.node.url]).args(args);
        command.env("VIVA_ACCESS_TOKEN", &self.token);
        command
    }

    fn answers(&self) -> serde_json::Value {
        self.cluster.value("select json_agg(answer order by n) from turns where rank is not null")
    }
}

#[test]
fn an_interview_runs_from_the_menu_to_the_report_with_every_move() {
    let hosted = Hosted::start("5");
    let mut run = Run::piped(hosted.practice(&["--level", "Senior"]));
    run.expect("Databases")
        .send("99\n/help\n")
        .expect("not on the list")
        .expect("not on the list")
        .send(" DATABASES \n")
        .expect("Question 1 of 5");
    run.send("First line\r\n```sql\r\nselect 1;\r\n\r\n```\r\n\r\n").expect("Grade B (+10)");
    run.expect("✓ Clear").expect("→ No example").expect("  A strong answer").expect("Question 2 of 5");
    run.send("/hnit\n").expect("a hint, for free").send("So far\n/hint\n").expect("The model's hint");
    run.send("and the rest\n\n").expect("Question 3 of 5").send("/skip\n").expect("Skipped").expect("Question 4 of 5");
    run.send("/retake 4\n").expect("Only a graded or skipped").send("/retake 1\n").expect("Question 1, retake");
    run.send("Again\n\n").expect("Question 4 of 5").send("/end\n").expect("Report: B");
    run.expect("3 graded · 2 skipped · score +30").expect("/retake 3").send("/retake 3\n").expect("Question 3, retake");
    run.send("At last").succeed();
    let first = "First line\n```sql\nselect 1;\n\n```";
    assert_eq!(hosted.answers(), json!([first, "So far\nand the rest", "Again", "At last"]));
    assert_eq!(hosted.cluster.value("select level from interviews"), "senior");
    hosted.cluster.assert_audit_is_clean();
}

#[test]
fn the_menu_resumes_an_answer_that_was_left_in_the_queue_and_offers_the_weakest_topic() {
    let hosted = Hosted::start("5");
    hosted.cluster.model.behave(Behaviour::Hold);
    let mut ahead = hosted.practice(&["security"]);
    ahead.env("VIVA_ACCESS_TOKEN", hosted.cluster.output(&["admin", "add", "ahead"]));
    Run::piped(ahead).send("Ahead\n\n").expect("Grading…");
    hosted.cluster.model.wait_for_calls(1);
    Run::piped(hosted.practice(&["Kafka consumers", "-n", "1"])).send("Behind\n\n").expect("Number 1 in the queue");

    let mut run = Run::piped(hosted.practice(&[]));
    run.expect("1  Resume: Kafka consumers · Question 1 of 1").send("\n").expect("> Behind").expect("in the queue");
    hosted.cluster.model.behave(Behaviour::Grade);
    run.expect("On: Behind").expect("The model's summary").succeed();
    let mut run = Run::piped(hosted.practice(&[]));
    run.expect("1  Your weakest topic: Kafka consumers").send("1\n").expect("Question 1 of 5").succeed();
}

#[test]
fn an_answer_that_is_refused_or_fails_is_kept() {
    let hosted = Hosted::start("0");
    let mut run = Run::piped(hosted.practice(&["databases"]));
    run.send("Typed once\n\n").expect("Question 1").expect("Ask the server's owner").expect("/retry");
    hosted.cluster.output(&["admin", "grant", "learner", "1"]);
    hosted.cluster.model.behave(Behaviour::Fail(401));
    run.send("/retry\n").expect("could not be graded").send("/quit\n").succeed();
    hosted.cluster.model.behave(Behaviour::Grade);
    Run::piped(hosted.practice(&[])).send("1\n/retry\n").expect("On: Typed once").succeed();
}

#[test]
fn errors_are_in_the_language_of_the_interview() {
    let hosted = Hosted::start("0");
    let locked = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/documents/data/libreoffice-password.pdf");
    for (args, cause) in [
        (&["--cv", locked][..], "파일을 읽을 수 없습니다: 암호가 걸린 PDF 파일입니다."),
        (&["--job", "missing.pdf"], "missing.pdf 파일을 읽을 수 없습니다: 파일이 없습니다"),
        (&[&"가".repeat(201)], "주제의 길이가 201자입니다. 200자까지 쓸 수 있습니다."),
    ] {
        let (status, output) = Run::piped(hosted.practice(&[args, &["--language", "ko"]].concat())).finish();
        assert!(!status.success() && output.contains(cause), "{output}");
    }
    let mut run = Run::on_terminal(hosted.practice(&["databases", "--language", "ko"]));
    run.expect("남은 토큰이 없습니다.").expect("질문 1 / 5").ready().send("답\r\r").expect("남은 토큰이 없습니다.");

    let mut run = Run::piped(hosted.practice(&[]));
    run.expect("1  Resume").send("1\n답\n\n").expect("질문 1 / 5").expect("남은 토큰이 없습니다.");
    hosted.cluster.output(&["admin", "grant", "learner", "1"]);
    hosted.cluster.model.behave(Behaviour::Fail(401));
    run.send("/retry\n").expect("모델 제공 업체가 이 서버의 키를 거부했습니다.").succeed();
}

#[test]
fn a_crash_in_mid_answer_is_waited_out() {
    let mut hosted = Hosted::start("1");
    hosted.cluster.model.behave(Behaviour::Hold);
    let mut run = Run::piped(hosted.practice(&["databases"]));
    run.send("Before the crash\n\n").expect("Grading…");
    hosted.node.process.kill().unwrap();
    hosted.node.process.wait().unwrap();
    run.expect("Waiting for the server");
    hosted.cluster.model.behave(Behaviour::Grade);
    let _again = hosted.cluster.node(&["--listen", hosted.node.url.trim_start_matches("http://")]);
    run.expect("On: Before the crash").succeed();
    hosted.cluster.assert_audit_is_clean();
}

#[test]
fn no_text_can_steer_the_terminal_and_korean_fits_its_width() {
    let hosted = Hosted::start("5");
    let text = format!("\u{1b}]0;title\u{7}\u{9b}2J\r\u{202e}{}끝", "인덱스는 읽기를 빠르게 합니다 ".repeat(9));
    let verdict = json!({
        "rank": "D", "feedback": text, "strengths": [text], "gaps": [text], "strong_answer": text,
        "next_question": text, "next_question_hint": text, "summary": text,
    });
    hosted.cluster.model.behave(Behaviour::Say(verdict.to_string()));
    let mut command = hosted.practice(&["databases", "-n", "2"]);
    command.env("LANG", "ko_KR.UTF-8");
    let output = Run::piped(command).send("답\n\n/hint\n답\n\n").expect("질문 2 / 2").expect("리포트: D").succeed();
    assert!(output.matches("]0;title2J").count() >= 12);
    for line in output.split('\n') {
        let columns: usize = line.chars().map(|c| if ('가'..='힣').contains(&c) { 2 } else { 1 }).sum();
        assert!(columns <= 80 && !line.contains(char::is_control) && !line.contains('\u{202e}'), "{line:?}");
    }
}

#[test]
fn a_models_markdown_is_drawn_and_the_members_own_stays_as_typed() {
    let hosted = Hosted::start("5");
    let prose = "a * b * c, __init__, $5 and $10, <script>, List<T>";
    let text = format!("### Plan\n**굵게(b)**는 $O(\\log n)$, \\(n^2\\)\n- `one`\n```c\nint **p;\n```\n{prose}");
    let verdict = json!({
        "rank": "D", "feedback": text, "strengths": [text], "gaps": [text], "strong_answer": text,
        "next_question": text, "next_question_hint": text, "summary": text,
    });
    hosted.cluster.model.behave(Behaviour::Say(verdict.to_string()));
    let output = Run::piped(hosted.practice(&["databases", "-n", "2"])).send("One\n\n/hint\nTwo\n\n").succeed();
    assert!(
        output.contains(&format!("Plan\n굵게(b)는 O(log n), n²\n• `one`\n\n    int **p;\n\n{prose}\n")),
        "{output}"
    );
    // Four times in each grade, then the question, its hint, the summary, what to study and what to retake.
    assert_eq!([prose, "굵게(b)는 O(log n)", "###"].map(|text| output.matches(text).count()), [13, 13, 0]);

    let mut run = Run::on_terminal(hosted.practice(&["databases"]));
    run.expect("Question 1 of 5").ready().send("One\r\r").expect("\u{1b}[1m굵게(b)\u{1b}[0m는").expect("Question 2");
    hosted.cluster.model.behave(Behaviour::Fail(401));
    run.ready().send("**mine** $x^2$\r\r").expect("could not be graded");
    Run::piped(hosted.practice(&[])).send("1\n").expect("> **mine** $x^2$").succeed();
}

#[test]
fn a_resume_and_a_job_description_are_read_from_files() {
    let hosted = Hosted::start("1");
    let path = |name| hosted.cluster.dir.path().join(name).display().to_string();
    std::fs::write(path("cv.txt"), "\u{feff}Built billing in Erlang\r\n").unwrap();
    std::fs::write(path("job.md"), "결제 platform").unwrap();
    let (status, output) = Run::piped(hosted.practice(&["--cv", &path("missing.pdf")])).finish();
    assert!(!status.success() && output.contains("missing.pdf: there is no such file"), "{output}");
    Run::piped(hosted.practice(&["--cv", &path("cv.txt"), "--job", &path("job.md")])).send("Billing").succeed();
    let record = Model::record(&hosted.cluster.model.calls()[0]).to_string();
    assert!(record.contains("\"Built billing in Erlang\"") && record.contains("결제 platform"), "{record}");
}

#[test]
fn on_a_terminal_the_editor_takes_lines_corrections_and_a_paste() {
    let hosted = Hosted::start("1");
    let mut run = Run::on_terminal(hosted.practice(&["databases"]));
    run.expect("Question 1 of 5").ready().send("한굴\u{7f}글\r/hint\r").expect("Hint: ").ready();
    hosted.cluster.model.behave(Behaviour::Hold);
    run.send("\u{1b}[200~pasted\r\rparagraphs\u{1b}[201~\r\r").expect("Grading… ").expect("Grading… ");
    hosted.cluster.model.behave(Behaviour::Grade);
    run.expect("Question 2 of 5").ready().send("\u{4}").expect("to resume this interview").succeed();
    assert_eq!(hosted.answers(), json!(["한글\npasted\n\nparagraphs"]));
}

#[test]
fn a_follow_up_comes_before_its_answer_and_ticks_give_the_grade() {
    let cluster = Cluster::start();
    let (node, token) = (cluster.offline_node(&[]), cluster.output(&["admin", "add", "learner"]));
    let hosted = Hosted { node, token, cluster };
    let mut run = Run::piped(hosted.practice(&["databases", "-n", "2"]));

    run.send("/tick 1\n").expect("Only a graded question").send("banana\n\n").expect("No grade yet");
    run.expect("Question 2 of 2, a follow-up").send("banana\n\n").expect("Back to question 1").expect("/tick 1:");
    run.expect("2 answered · 0 skipped").send("/tick 2: 2\n").expect("from 1 to 1");
    let output = run.send("/tick 2: 1\n").expect("Grade A (+20)").expect("Report: A").succeed();

    let (before, after) = output.split_once("a follow-up").unwrap();
    let answer = hosted.cluster.value("select left(points->0->>'text', 20) from turns where n = 1");
    assert!(!before.contains(answer.as_str().unwrap()) && after.contains(answer.as_str().unwrap()));
    assert!(!before.contains("A strong answer") && after.contains("A strong answer"));
}

#[test]
fn a_design_round_gives_its_requirements_and_ends_with_a_grade_for_each_part() {
    let hosted = Hosted::start("5");
    let mut run = Run::piped(hosted.practice(&["design"]));
    run.expect("Question 1 of 4").send("/requirements\n").expect("  • ").send("How many users?\n\n");
    run.expect("Question 2 of 4").send("/end\n").expect("B Requirements").expect("- Estimates").succeed();
}

#[test]
fn remarks_and_written_questions_say_their_price_and_keep_the_draft() {
    let hosted = Hosted::start("9");
    let mut run = Run::piped(hosted.practice(&["Kafka", "-n", "3", "--write"]));
    run.expect("for one token").expect("Written 1?");
    run.send("So far\n/ask Which version?\n").expect("Interviewer: About: Which version?");
    run.send("and more\n\n").expect("Grade B").expect("Question 2 of 3");
    run.send("/why\n").expect("About: Why did I get this grade?");
    run.send("/write\n").expect("only an opening question");
    run.send("/skip\n").expect("Written 3?").succeed();
    assert_eq!(
        (hosted.answers(), hosted.cluster.value("select tokens from members")),
        (json!(["So far\nand more"]), json!(4))
    );
}

#[test]
fn a_timed_exam_of_mixed_topics_holds_its_grades_and_its_misses_are_offered_when_due() {
    let hosted = Hosted::start("9");
    let mut run = Run::piped(hosted.practice(&["security, Databases", "-n", "2", "--exam", "--time", "90s"]));
    let output = run.expect("Databases, Security").expect("You have 1:30").send("First\n\n/skip\n\n").succeed();
    let (during, after) = output.split_once("Question 2 of 2").unwrap();
    assert!(during.contains("of 1:30") && !during.contains("Grade B") && after.contains("On: First"), "{output}");

    hosted.cluster.sql().batch_execute("update turns set closed_at = closed_at - interval '2 days'").unwrap();
    Run::piped(hosted.practice(&[]))
        .expect("1  Review what you missed: 1 due")
        .send("\n")
        .expect("Question 1 of 1")
        .succeed();
}

#[test]
fn a_terminal_shows_feedback_as_it_is_written() {
    let hosted = Hosted::start("1");
    hosted.cluster.model.behave(Behaviour::Begin);
    let mut run = Run::on_terminal(hosted.practice(&["databases", "-n", "1"]));
    run.expect("Question 1 of 1").ready().send("An index.\r\r").expect("On:").expect("Grading");
    hosted.cluster.model.behave(Behaviour::Grade);
    run.expect("Grade B").expect("On: An index.").expect("Report");
}
