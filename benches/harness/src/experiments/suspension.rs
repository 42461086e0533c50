//! Four ways to suspend a task, with no server around them.

use anyhow::{Context, ensure};

use super::lab::Lab;
use crate::builds::{Build, Launch};
use crate::results::{Metric, Sample};

const PROGRAM: &str = "viva-bench-suspension";
const MODELS: [(&str, &[&str]); 4] =
    [("pool-of-200", &["pool"]), ("threads", &["threads"]), ("may", &["may"]), ("tokio", &["tokio"])];
const COUNTERS: [Metric; 3] = [Metric::CacheBuilds, Metric::LeakedIds, Metric::LostIds];

pub async fn run(lab: &mut Lab<'_>) -> anyhow::Result<()> {
    let rig = lab.rig;
    let (long, short) = (rig.options.millis(50, 100, 500), rig.options.millis(10, 10, 50));
    let method = format!(
        "10,000 tasks each wait once: on viva's pool with 200 threads, on an OS thread each, on stackful coroutines \
         (may) and on tokio. They wait {long:?} in the first case and {short:?} in the others. There, one task in 50 waits \
         in a call that cannot suspend; or each uses a table that is built once for each thread; or each keeps its id in \
         a thread-local that it never clears."
    );
    lab.describe("Suspension", method);
    let cases: [(_, _, _, &[Metric]); 4] = [
        ("waiting", "wait", long, &[Metric::Elapsed, Metric::PeakMemory]),
        ("a call that pins its carrier", "pinned", short, &[Metric::Elapsed]),
        ("a per-thread cache", "cache", short, &[Metric::CacheBuilds]),
        ("a per-thread request id", "request-id", short, &[Metric::LeakedIds, Metric::LostIds]),
    ];
    let models = MODELS.map(|(name, args)| Build { name: name.into(), launch: Launch::Own { program: PROGRAM, args } });
    for (case, scenario, wait, headline) in cases {
        lab.rounds(models.to_vec(), async |build| {
            let Launch::Own { program, args } = build.launch else { unreachable!("the models are all ours") };
            let mut command = tokio::process::Command::new(rig.programs.join(program));
            command.args(args).args([scenario, "--wait", &format!("{}ms", wait.as_millis())]).kill_on_drop(true);
            let output = command.output().await.with_context(|| format!("cannot start {program}"))?;
            ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
            let mut sample = Sample { figures: serde_json::from_slice(&output.stdout)?, ..Sample::new(case, headline) };
            sample.figures.retain(|metric, _| !COUNTERS.contains(metric) || headline.contains(metric));
            Ok(vec![sample])
        })
        .await?;
    }
    Ok(())
}
