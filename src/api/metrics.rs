//! `/metrics`: what requests wait for.

use std::sync::atomic::Ordering::Relaxed;

use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::{Call, Handled, Resources};
use crate::error::Result;
use crate::http::Response;
use crate::logging;
use crate::pool::Budget;

pub const MEDIA_TYPE: &str = prometheus_text::CONTENT_TYPE;

type Label = [(&'static str, &'static str); 1];
type Float = std::sync::atomic::AtomicU64;

pub fn scrape(call: &Call) -> Result<Handled> {
    let mut scrape = Scrape(Registry::with_prefix("viva"));
    scrape.threads(call.app);
    scrape.database(call.app);
    scrape.requests(call.app);
    scrape.answers(call.app);
    let mut text = String::new();
    prometheus_text::encode(&mut text, &scrape.0).expect("writing to memory cannot fail");
    Ok(Handled::Now(Response::new(200, MEDIA_TYPE, text.into_bytes())))
}

struct Scrape(Registry);

impl Scrape {
    fn threads(&mut self, app: &Resources) {
        let pools = [
            ("http", app.http_pool.stats()),
            ("llm", app.jobs.stats().pool),
            ("password", app.passwords.stats()),
            ("file", app.files.stats()),
            ("export", app.exports.stats()),
            ("speech", app.recordings.stats()),
        ];
        let by = ("pool", &pools[..]);
        self.gauges("pool_workers", "The most threads that the pool may have", by, |pool| pool.workers);
        self.gauges("pool_threads", "Threads started", by, |pool| pool.threads);
        self.gauges("pool_busy", "Threads running a task", by, |pool| pool.busy);
        self.gauges("pool_queued", "Tasks waiting for a thread", by, |pool| pool.queued);
        self.counters("pool_tasks", "Tasks started", by, |pool| pool.started as f64);
        self.counters("pool_wait_seconds", "Time that tasks waited for a thread", by, |pool| pool.waited.as_secs_f64());
        self.counters("pool_refused", "Tasks that found the pool full", by, |pool| pool.refused as f64);
        self.counters("pool_panics", "Tasks that panicked", by, |pool| pool.panics as f64);
    }

    fn database(&mut self, app: &Resources) {
        let pools = &app.pools;
        let pools = [
            ("requests", pools.requests.stats()),
            ("results", pools.results.stats()),
            ("leases", pools.leases.stats()),
        ];
        let by = ("pool", &pools[..]);
        self.gauges("db_connections", "Open Postgres connections", by, |db| db.connections as usize);
        self.gauges("db_in_use", "Postgres connections in use", by, |db| db.in_use as usize);
        self.counters("db_checkouts", "Times that a connection was asked for", by, |db| db.checkouts as f64);
        self.counters("db_wait_seconds", "Time spent waiting for a connection", by, |db| db.waited.as_secs_f64());
        self.counters("db_refused", "Times that no connection came", by, |db| db.refusals as f64);
    }

    fn requests(&mut self, app: &Resources) {
        let counters = &app.http_counters;
        let classes: Vec<_> = ["1xx", "2xx", "3xx", "4xx", "5xx"].into_iter().zip(&counters.replies).collect();
        self.counters("http_replies", "Replies sent", ("status", &classes), |count| count.load(Relaxed) as f64);
        self.counter(
            "http_expired",
            "Requests dropped after waiting past their deadline",
            counters.expired.load(Relaxed),
        );
        self.counter("http_abandoned", "Requests dropped because their client left", counters.abandoned.load(Relaxed));
        let unsent = counters.unsent.get().map_or(0, Budget::taken);
        self.gauge("http_unsent_bytes", "Memory for replies that clients have yet to read", unsent);
        self.gauge("http_connections", "Open connections, on the poller", counters.connections.load(Relaxed) as usize);
        self.counter("log_dropped", "Log lines lost because nothing read them", logging::dropped_lines());
    }

    fn answers(&mut self, app: &Resources) {
        let (stats, statuses) = (app.jobs.stats(), app.jobs.statuses());
        let queues: Vec<_> = stats.queues.into_iter().chain([("me", app.lookups.queued())]).collect();
        self.gauges("batch_queued", "Items waiting for the next resources statement", ("batch", &queues), |&queued| {
            queued
        });
        self.gauge("answers_pending", "Answers that this node holds", stats.held);
        self.gauge("watchers", "Parked long polls and event streams", statuses.watchers());
        self.gauge("redis_up", "Whether Redis is in use", statuses.cache().is_up().into());
        let outcomes = [("completed", stats.completed), ("failed", stats.failed)];
        self.counters("answers", "Answers that this node finished", ("state", &outcomes), |&count| count as f64);
        self.counter("takeovers", "Answers taken over from a lease that ended", stats.takeovers);
        let meters = app.practice.grader.model().map(|model| model.meters.clone()).unwrap_or_default();
        self.0.register("llm_call_seconds", "Time for a call, retries included", meters.call_seconds);
        self.0.register("llm_input_tokens", "Prompt tokens, as the provider counts", meters.input_tokens);
        self.0.register("llm_output_tokens", "Handled tokens, as the provider counts", meters.output_tokens);
        self.0.register("llm_failures", "Calls that gave no verdict", meters.failures);
    }

    fn gauge(&mut self, name: &str, help: &str, value: usize) {
        self.0.register(name, help, ConstGauge::new(value as i64));
    }

    fn counter(&mut self, name: &str, help: &str, value: u64) {
        self.0.register(name, help, prometheus_client::metrics::counter::ConstCounter::new(value));
    }

    fn gauges<T>(&mut self, name: &str, help: &str, (label, rows): Rows<T>, value: impl Fn(&T) -> usize) {
        let family = Family::<Label, Gauge>::default();
        for (key, row) in rows {
            family.get_or_create(&[(label, key)]).set(value(row) as i64);
        }
        self.0.register(name, help, family);
    }

    fn counters<T>(&mut self, name: &str, help: &str, (label, rows): Rows<T>, value: impl Fn(&T) -> f64) {
        let family = Family::<Label, Counter<f64, Float>>::default();
        for (key, row) in rows {
            family.get_or_create(&[(label, key)]).inc_by(value(row));
        }
        self.0.register(name, help, family);
    }
}

/// A label's name, and a row for each of its values.
type Rows<'a, T> = (&'static str, &'a [(&'static str, T)]);
