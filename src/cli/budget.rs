//! Checks at start that the pools fit the process's limits, rather than finding out under load.

use anyhow::{Context, ensure};
use rlimit::Resource;

use super::serve::Args;

/// A socket, and the four of the client's own runtime.
const DESCRIPTORS_A_DB_CONNECTION: u64 = 5;
/// Redis, the listener, pipes, PDF readers and the private servers' locks.
const OTHER_DESCRIPTORS: u64 = 64;
/// The poller keeps this many past `--max-connections`, to tell them 503.
const REFUSED_CONNECTIONS: u64 = 64;
const FEWEST_CONNECTIONS: u64 = 64;
/// Housekeeping, batches, r2d2 and the small pools.
const OTHER_THREADS: u64 = 40;
/// A stack and a signal stack, each with a guard page.
const MAPPINGS_A_THREAD: u64 = 4;

/// Raises the descriptor limit, and lowers `--max-connections` to what is left of it.
pub fn fit(args: &mut Args) -> anyhow::Result<()> {
    let limit = rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;
    let calls = args.llm.llm_workers as u64;
    let reserved =
        calls + u64::from(args.db_pool) * DESCRIPTORS_A_DB_CONNECTION + OTHER_DESCRIPTORS + REFUSED_CONNECTIONS;
    ensure!(
        limit >= reserved + FEWEST_CONNECTIONS,
        "these pools need {} file descriptors, but the limit is {limit}: \
         raise it (ulimit -n, or LimitNOFILE), or lower --llm-workers or --db-pool",
        reserved + FEWEST_CONNECTIONS
    );
    if limit - reserved < args.http.max_connections as u64 {
        args.http.max_connections = (limit - reserved) as usize;
        log::info!("a limit of {limit} file descriptors leaves room for {} connections", limit - reserved);
    }

    let threads = calls + args.http.http_workers as u64 + OTHER_THREADS;
    for (name, most) in thread_limits() {
        ensure!(
            threads <= most,
            "these pools need {threads} threads, but {name} allows {most}: raise it, or lower --llm-workers or --http-workers"
        );
    }
    Ok(())
}

/// Those of the limits that this system has.
fn thread_limits() -> impl Iterator<Item = (&'static str, u64)> {
    let number = |path: &str| std::fs::read_to_string(path).ok()?.trim().parse::<u64>().ok();
    let cgroup = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let cgroup = cgroup.lines().find_map(|line| line.strip_prefix("0::")).unwrap_or_default();
    // Only Linux counts threads as processes, and it exempts root.
    let counts_threads = cfg!(target_os = "linux") && !nix::unistd::geteuid().is_root();
    let limits = [
        ("ulimit -u", Resource::NPROC.get_soft().ok().filter(|_| counts_threads)),
        ("vm.max_map_count", number("/proc/sys/vm/max_map_count").map(|mappings| mappings / MAPPINGS_A_THREAD)),
        ("kernel.pid_max", number("/proc/sys/kernel/pid_max")),
        ("the cgroup's pids.max (TasksMax)", number(&format!("/sys/fs/cgroup{cgroup}/pids.max"))),
    ];
    limits.into_iter().filter_map(|(name, most)| Some((name, most?)))
}
