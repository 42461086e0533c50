//! viva, with its calls on one event loop and their results on 20 callback threads.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tokio::task::block_in_place;
use viva::cli::serve::{self, Args};
use viva::jobs::{Narrator, Runner, Running};
use viva::llm::Audience as _;
use viva::pool::Pool;
use viva::practice::Practice;

use crate::model::{Audience, Model};

const CALLBACK_THREADS: usize = 20;

struct Hybrid {
    event_loop: tokio::runtime::Handle,
    shared: Arc<Shared>,
}

struct Shared {
    model: Model,
    practice: Practice,
    callbacks: Pool,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let model = Model::new(&args.llm)?;
    // viva's LLM pool only passes each job to the event loop, which one thread can do.
    let capacity = args.llm.llm_workers + args.llm.llm_queue;
    (args.llm.llm_workers, args.llm.llm_queue) = (1, capacity);
    let callbacks = Pool::new("callback", CALLBACK_THREADS, usize::MAX / 2);
    let runner = |practice| -> Box<dyn Runner> {
        Box::new(Hybrid {
            event_loop: runtime.handle().clone(),
            shared: Arc::new(Shared { model, practice, callbacks }),
        })
    };
    serve::run_with(args, runner, |api| Arc::new(api))
}

impl Runner for Hybrid {
    fn run(&self, running: Running) {
        let shared = self.shared.clone();
        self.event_loop.spawn(async move {
            let audience = running.narrator().map(|narrator| Narrated { narrator, has_begun: false.into() });
            let ending = shared.model.grade(&shared.practice, running.job(), audience).await;
            let place = shared.callbacks.reserve().expect("the callback queue has no practical bound");
            place.run(move |_| running.finish(ending));
        });
    }
}

/// viva's narrator waits for Postgres before its first text, and for Redis with its last.
struct Narrated<'a> {
    narrator: Narrator<'a>,
    has_begun: AtomicBool,
}

impl Audience for Narrated<'_> {
    async fn show(&self, text: &str) -> bool {
        let show = || self.narrator.show(text);
        if self.has_begun.swap(true, Relaxed) {
            show()
        } else {
            block_in_place(show)
        }
        !self.narrator.departure().load(Relaxed)
    }

    async fn conclude(&self, whole: &str) {
        block_in_place(|| self.narrator.conclude(whole));
    }
}
