//! What a window of work cost each process, and whether the harness kept up.

use std::collections::HashMap;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::mock::Mock;
use super::procfs::{self, Footprint, Machine, Processes};
use super::stores::Stores;
use crate::load::Client;
use crate::results::void::Evidence;
use crate::results::{Metric, Sample};

const SAMPLE_EVERY: Duration = Duration::from_millis(50);

/// What a meter reads.
pub struct Subject<'a> {
    /// The server's process, unless it was already running.
    pub id: Option<u32>,
    pub client: &'a Client,
    pub mock: &'a Mock,
    pub stores: &'a Stores,
}

pub struct Meter {
    started: Instant,
    processes: Processes,
    switches: HashMap<u32, [f64; 2]>,
    machine: Option<Machine>,
    before: Option<Footprint>,
    sampler: (Sender<()>, JoinHandle<Option<Footprint>>),
}

/// The figures of one window.
pub struct Usage {
    figures: Sample,
    growth: Option<Footprint>,
}

impl Meter {
    pub async fn start(subject: &Subject<'_>) -> anyhow::Result<Self> {
        subject.mock.reset_report().await?;
        subject.client.send_lag.take();
        let family = Processes::now().family(subject.id);
        let (switches, before) = (procfs::switches(&family), Footprint::of(&family));
        let (stop, stopped) = channel();
        let sampling = std::thread::spawn(move || {
            let mut peak = before?;
            while stopped.recv_timeout(SAMPLE_EVERY) == Err(RecvTimeoutError::Timeout) {
                peak = peak.max(Footprint::of(&family)?);
            }
            Some(peak)
        });
        let (processes, machine) = (Processes::now(), Machine::now());
        Ok(Self { started: Instant::now(), processes, switches, machine, before, sampler: (stop, sampling) })
    }

    pub async fn stop(self, subject: &Subject<'_>) -> anyhow::Result<Usage> {
        let window = self.started.elapsed().as_secs_f64();
        let (machine, processes) = (self.machine.zip(Machine::now()), Processes::now());
        let family = processes.family(subject.id);
        let mut figures = Sample::default();

        let (stop, sampling) = self.sampler;
        drop(stop);
        let after = Footprint::of(&family);
        let peak = sampling.join().expect("the sampler does not panic").zip(after).map(|(peak, after)| peak.max(after));
        for (metric, footprint) in
            [(Metric::IdleMemory, self.before), (Metric::PeakMemory, peak), (Metric::AfterMemory, after)]
        {
            figures.set(metric, footprint.map(|footprint| footprint.resident_kib / 1024.0));
        }
        figures.set(Metric::PeakThreads, peak.map(|peak| peak.threads));

        let of_family = |all: &Processes, root| all.cpu_ms(&all.family(root));
        let used = |root| Some(of_family(&processes, root)? - of_family(&self.processes, root)?);
        figures.set(Metric::ServerCpu, used(subject.id));
        figures.set(Metric::MockCpu, used(subject.mock.id()));
        // A server that was already running has stores of its own.
        figures.set(Metric::PostgresCpu, used(subject.id.and(subject.stores.postgres.pid())));
        figures.set(Metric::RedisCpu, used(subject.id.and(subject.stores.redis.pid())));
        let own = [std::process::id()];
        figures.set(Metric::GeneratorCpu, processes.cpu_ms(&own).zip(self.processes.cpu_ms(&own)).map(|(b, a)| b - a));

        let switches = procfs::switches(&family);
        for (kind, metric) in [Metric::VoluntarySwitches, Metric::InvoluntarySwitches].into_iter().enumerate() {
            let added = switches
                .iter()
                .map(|(thread, now)| now[kind] - self.switches.get(thread).map_or(0.0, |then| then[kind]));
            figures.set(metric, added.reduce(|sum, count| sum + count));
        }
        let machine = machine.as_ref();
        figures.set(Metric::MachineSwitches, machine.map(|(a, b)| b.switches - a.switches));
        figures
            .set(Metric::Steal, machine.map(|(a, b)| 100.0 * (b.stolen_ticks - a.stolen_ticks) / (b.ticks - a.ticks)));
        figures.set(Metric::LoadAverage, machine.map(|(_, b)| b.load));

        let report = subject.mock.report().await?;
        let mock = report.stats;
        if subject.mock.authority.is_some() && report.calls_without_tls > 0 {
            figures.set(Metric::CallsWithoutTls, report.calls_without_tls as f64);
        }
        let send_lag = subject.client.send_lag.take().quantile(0.99);
        if send_lag.is_some() {
            figures.set(Metric::SendLag, send_lag);
        }
        if !subject.mock.median.get().is_zero() {
            figures.set(Metric::MockLag, mock.timer_lag_p99_ms);
            figures.set(Metric::PeakCalls, mock.peak as f64);
            figures.set(Metric::Handshakes, report.handshakes as f64);
        }
        let share_of_core = |metric| figures.get(metric).map_or(0.0, |ms| ms / 1e3 / window);
        let evidence = Evidence {
            generator_cpu: share_of_core(Metric::GeneratorCpu),
            mock_cpu: share_of_core(Metric::MockCpu),
            send_lag_p99_ms: send_lag.unwrap_or_default(),
            mock_lag_p99_ms: mock.timer_lag_p99_ms,
            call_ms: (subject.mock.median.get() + report.held / mock.calls.max(1) as u32).as_secs_f64() * 1e3,
            exhausted: subject.client.exhausted.take(),
            share_of_ceiling: mock.calls as f64 / window / subject.mock.ceiling,
        };
        figures.void = evidence.void_because();
        let growth = peak.zip(self.before).map(|(peak, before)| Footprint {
            resident_kib: peak.resident_kib - before.resident_kib,
            threads: peak.threads - before.threads,
            kernel_kib: peak.kernel_kib - before.kernel_kib,
        });
        Ok(Usage { figures, growth })
    }
}

impl Usage {
    /// Adds the costs to a sample that already has its outcomes.
    pub fn add_to(&self, sample: &mut Sample) {
        self.judge(sample);
        sample.figures.extend(&self.figures.figures);
        if let Some(successes) = sample.get(Metric::Succeeded) {
            sample.set(Metric::CpuPerSuccess, self.figures.get(Metric::ServerCpu).map(|ms| ms * 1e3 / successes));
        }
    }

    /// For a sample that is one part of the window: voids it if the window is void.
    pub fn judge(&self, sample: &mut Sample) {
        sample.void.clone_from(&self.figures.void);
    }

    /// How much memory grew, for each call that was waiting at the peak.
    pub fn add_per_call(&self, sample: &mut Sample) {
        let known = self.growth.zip(self.figures.get(Metric::PeakCalls));
        sample.set(Metric::MemoryPerCall, known.map(|(growth, calls)| growth.resident_kib / calls));
        sample.set(Metric::KernelPerCall, known.map(|(growth, calls)| growth.kernel_kib / calls));
    }

    pub fn added_threads(&self) -> Option<f64> {
        self.growth.map(|growth| growth.threads)
    }
}
