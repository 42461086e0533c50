//! Four ways to run the same tasks.

use std::{io, thread};

use viva::pool::Pool;

use crate::task::Work;

const POOL_THREADS: usize = 200;
/// The same for threads and coroutines. Only the pages that a task touches are resident.
const STACK_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Model {
    /// viva's pool, with 200 threads
    Pool,
    /// An OS thread for each task
    Threads,
    /// A stackful coroutine for each task
    May,
    /// A future for each task
    Tokio,
}

impl Model {
    /// Returns once every task has finished.
    pub fn run(self, work: &'static Work, tasks: usize) -> io::Result<()> {
        match self {
            Self::Pool => on_pool(work, tasks),
            Self::Threads => on_threads(work, tasks)?,
            Self::May => on_coroutines(work, tasks),
            Self::Tokio => on_tokio(work, tasks)?,
        }
        Ok(())
    }
}

fn on_pool(work: &'static Work, tasks: usize) {
    let pool = Pool::new("task", POOL_THREADS, tasks);
    let (done, finished) = std::sync::mpsc::channel();
    for id in 0..tasks {
        let done = done.clone();
        pool.reserve().expect("the queue has room for every task").run(move |_| {
            work.run(id, thread::sleep);
            done.send(()).expect("the receiver waits for every task");
        });
    }
    finished.iter().take(tasks).for_each(drop);
}

fn on_threads(work: &'static Work, tasks: usize) -> io::Result<()> {
    let spawn = |id| thread::Builder::new().stack_size(STACK_BYTES).spawn(move || work.run(id, thread::sleep));
    for thread in (0..tasks).map(spawn).collect::<io::Result<Vec<_>>>()? {
        thread.join().expect("a task does not panic");
    }
    Ok(())
}

fn on_coroutines(work: &'static Work, tasks: usize) {
    may::config().set_stack_size(STACK_BYTES / size_of::<usize>());
    // `go!` needs that no reference to a thread-local lives across a suspension: see `Work::begin`.
    let coroutines: Vec<_> = (0..tasks).map(|id| may::go!(move || work.run(id, may::coroutine::sleep))).collect();
    for coroutine in coroutines {
        coroutine.join().expect("a task does not panic");
    }
}

fn on_tokio(work: &'static Work, tasks: usize) -> io::Result<()> {
    let task = move |id| async move {
        if let Some(wait) = work.begin(id) {
            tokio::time::sleep(wait).await;
        }
        work.end(id);
    };
    tokio::runtime::Builder::new_multi_thread().enable_time().build()?.block_on(async {
        (0..tasks).map(task).collect::<tokio::task::JoinSet<_>>().join_all().await;
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;
    use std::time::Duration;

    use super::*;
    use crate::task::Scenario;

    const TASKS: usize = 300;

    fn run(model: Model, scenario: Scenario) -> &'static Work {
        let work = Work::leaked(scenario, Duration::from_millis(1));
        model.run(work, TASKS).unwrap();
        work
    }

    #[test]
    fn every_model_finishes_every_task_even_when_some_pin_their_carrier() {
        for model in [Model::Pool, Model::Threads, Model::May, Model::Tokio] {
            assert_eq!(run(model, Scenario::Pinned).finished.load(Relaxed), TASKS);
        }
    }

    #[test]
    fn a_cache_is_built_once_for_each_thread() {
        assert_eq!(run(Model::Threads, Scenario::Cache).cache_builds.load(Relaxed), TASKS);
        assert!((1..=POOL_THREADS).contains(&run(Model::Pool, Scenario::Cache).cache_builds.load(Relaxed)));
    }

    #[test]
    fn an_unscoped_id_leaks_on_a_pool_but_not_with_a_thread_for_each_task() {
        let pooled = run(Model::Pool, Scenario::RequestId);
        assert!(pooled.leaked_ids.load(Relaxed) >= TASKS - POOL_THREADS);
        assert_eq!(pooled.lost_ids.load(Relaxed), 0);
        assert_eq!(run(Model::Threads, Scenario::RequestId).leaked_ids.load(Relaxed), 0);
    }
}
