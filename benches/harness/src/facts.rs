//! What a reader needs in order to repeat a run.

use std::process::Command;

use crate::results::metric::number;
use crate::rig::{Precedence, Rig, procfs};

pub async fn gather(rig: &Rig<'_>, seed: u64) -> anyhow::Result<Vec<(String, String)>> {
    let system = nix::sys::utsname::uname()?;
    let cores = std::thread::available_parallelism()?;
    let processor = procfs::field(&procfs::read("cpuinfo"), "model name")
        .map_or(system.machine().display().to_string(), Into::into);
    let memory =
        procfs::number(&procfs::read("meminfo"), "MemTotal").map_or("n/a".into(), |kib| number(kib / 1024.0 / 1024.0));
    let version = Command::new(rig.programs.join("viva")).arg("--version").output()?.stdout;
    let profile = if cfg!(debug_assertions) { ", measured by a debug build of the harness" } else { "" };
    let options = rig.options;
    let size = |given: Option<std::num::NonZeroUsize>| given.map_or("default".into(), |size| size.to_string());
    let priority = match Precedence::take(rig.mock.id()) {
        Some(_) => "the generator and the mock run first while calls wait",
        None => "the same for all: the system does not allow raising it",
    };
    let facts = [
        ("Started", jiff::Timestamp::now().strftime("%F %R UTC").to_string()),
        ("Rounds", format!("{} {}, seed {seed}", options.rounds(), options.pick("quick", "usual", "full"))),
        (
            "Machine",
            format!("{cores} cores ({processor}), {memory} GiB; generator, mock, stores and server share them"),
        ),
        ("Priority", priority.into()),
        ("System", format!("{} {}", system.sysname().display(), system.release().display())),
        ("Descriptors", format!("{} a process", number(rlimit::Resource::NOFILE.get_soft()? as f64))),
        ("Server", format!("{}{profile}", String::from_utf8_lossy(&version).trim())),
        ("Stores", format!("{}, over TCP", rig.stores.versions().await?)),
        (
            "Pools",
            format!(
                "HTTP {}, LLM {}, database {}",
                size(options.http_workers),
                size(options.llm_workers),
                size(options.db_pool)
            ),
        ),
        ("Model", format!("a mock, over {}", if options.plain_http { "plain HTTP" } else { "HTTPS" })),
        ("Generator to mock", format!("{} calls a second, with no server between", number(rig.mock.ceiling))),
    ];
    Ok(facts.map(|(name, value)| (name.into(), value)).into())
}
