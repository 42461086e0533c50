//! The command line.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{bail, ensure};
use clap::{Parser, Subcommand, ValueEnum, value_parser};
use viva::llm::mock::Latency;

use crate::builds::{self, Build, TOMCAT, TOMCAT_UNCACHED, TOMCAT_VIRTUAL};
use crate::distinct::distinct;
use crate::load::request_file::RequestFile;

const DEFAULT_OUT: &str = "target/bench";

/// Compares blocking and async servers on the same work.
#[derive(Parser)]
#[command(name = "scripts/bench", bin_name = "scripts/bench", args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    pub action: Option<Action>,

    /// One short round, to see that everything works
    #[arg(long, conflicts_with = "full")]
    pub quick: bool,
    /// Ten longer rounds and more cases, for figures to publish
    #[arg(long)]
    pub full: bool,
    /// How many times each build runs each case. Some have fewer unless --experiments or --full is given [default: 3]
    #[arg(long, value_parser = value_parser!(u32).range(1..=1000))]
    rounds: Option<u32>,
    /// Run only these experiments
    #[arg(long, value_delimiter = ',', ignore_case = true, value_name = "NAMES")]
    experiments: Vec<Experiment>,
    /// Run only these of viva's and Tomcat's builds, or `none`
    #[arg(long, value_delimiter = ',', value_parser = builds::known_name, value_name = "NAMES")]
    pub builds: Vec<&'static str>,
    /// Where to write results.json, report.html, the plots and the servers' logs
    #[arg(long, default_value = DEFAULT_OUT, value_name = "DIR")]
    pub out: PathBuf,
    /// Repeats an earlier run's order of builds, and its model's latencies
    #[arg(long)]
    pub seed: Option<u64>,
    /// Call the mock model without TLS
    #[arg(long)]
    pub plain_http: bool,

    /// Also measure the same service on Tomcat. Installs Java and its libraries if they are missing
    #[arg(long, help_heading = "Other servers")]
    tomcat: bool,
    /// Also measure the server that this shell command starts. May be repeated
    #[arg(long, value_parser = Build::command, value_name = "NAME=CMD", help_heading = "Other servers")]
    pub command: Vec<Build>,
    /// Also measure a server that is already running. May be repeated
    #[arg(long, value_parser = Build::url, value_name = "NAME=URL", requires = "mock_listen", help_heading = "Other servers")]
    pub url: Vec<Build>,
    /// Where the mock model listens, so that a running server can be pointed at it
    #[arg(long, value_name = "ADDR", help_heading = "Other servers")]
    pub mock_listen: Option<SocketAddr>,
    /// How long such a server runs under load before it is first measured [default: 60s, or 3s with --quick]
    #[arg(long, value_parser = viva::flags::duration, value_name = "DURATION", help_heading = "Other servers")]
    warm_up: Option<Duration>,
    /// Drive those servers with the requests in this file, in place of viva's API
    #[arg(long, value_name = "FILE", conflicts_with_all = ["builds", "tomcat"], help_heading = "Other servers")]
    pub requests: Option<PathBuf>,

    /// How long your model takes [default: 8s]
    #[arg(long, value_name = "P50,P99", help_heading = "Your workload")]
    pub latency: Option<Latency>,
    /// How many calls wait at once [default: 100]
    #[arg(long, value_parser = value_parser!(u32).range(1..=5000), help_heading = "Your workload")]
    pub concurrency: Option<u32>,
    /// For every build [default: 30]
    #[arg(long, help_heading = "Your workload")]
    pub http_workers: Option<NonZeroUsize>,
    /// For every build [default: 100, or as many as your workload needs]
    #[arg(long, help_heading = "Your workload")]
    pub llm_workers: Option<NonZeroUsize>,
    /// For every build [default: 10]
    #[arg(long, help_heading = "Your workload")]
    pub db_pool: Option<NonZeroUsize>,

    /// Where viva and the benchmarks' other programs are [default: beside this program]
    #[arg(long, env = "VIVA_BENCH_PROGRAMS", value_name = "DIR")]
    pub programs: Option<PathBuf>,
    /// Holds the local grader's weights, for `mixed` [default: where `viva models fetch` puts them]
    #[arg(long, env = "VIVA_MODELS", value_name = "DIR")]
    pub models: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Action {
    /// Compare two saved runs
    Compare { before: PathBuf, after: PathBuf },
    /// Print a saved run's tables, and write its report and plots again
    Report { dir: PathBuf },
    /// Print the path of the certificate that a server given by --url must trust, making it if need be
    Ca {
        /// The --out of the runs to come
        #[arg(default_value = DEFAULT_OUT)]
        dir: PathBuf,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Experiment {
    Starvation,
    Waiting,
    Streaming,
    Mixed,
    Throughput,
    Overload,
    Delivery,
    Suspension,
    Resilience,
    Endurance,
    Workload,
}

impl Experiment {
    const STANDARD: [Self; 9] = [
        Self::Starvation,
        Self::Waiting,
        Self::Streaming,
        Self::Mixed,
        Self::Throughput,
        Self::Overload,
        Self::Delivery,
        Self::Suspension,
        Self::Resilience,
    ];
    /// Those that a request file can drive.
    const OF_ANY_SERVICE: [Self; 4] = [Self::Starvation, Self::Waiting, Self::Overload, Self::Streaming];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Options {
    pub fn pick<T>(&self, quick: T, usual: T, full: T) -> T {
        match (self.quick, self.full) {
            (true, _) => quick,
            (_, true) => full,
            _ => usual,
        }
    }

    pub fn millis(&self, quick: u64, usual: u64, full: u64) -> Duration {
        Duration::from_millis(self.pick(quick, usual, full))
    }

    pub fn rounds(&self) -> u32 {
        self.rounds.unwrap_or(self.pick(1, 3, 10))
    }

    /// Whether this is the usual run of everything, where the slowest cases that tell least get fewer rounds.
    pub fn is_survey(&self) -> bool {
        self.experiments.is_empty() && !self.full
    }

    pub fn rounds_of(&self, experiment: Experiment) -> u32 {
        use Experiment::*;
        match experiment {
            Endurance => self.rounds.unwrap_or(1),
            Overload | Delivery | Suspension | Resilience if self.is_survey() => self.rounds().min(2),
            _ => self.rounds(),
        }
    }

    pub fn warm_up(&self) -> Duration {
        self.warm_up.unwrap_or(self.millis(3000, 60_000, 60_000))
    }

    /// For a server that is started again for one experiment, which measures no rate.
    pub fn short_warm_up(&self) -> Duration {
        self.warm_up() / 3
    }

    /// The model's latency, and how many calls wait at once.
    pub fn workload(&self) -> (Latency, usize) {
        (self.latency.unwrap_or(Latency::fixed(Duration::from_secs(8))), self.concurrency.unwrap_or(100) as usize)
    }

    pub fn log(&self, name: &str) -> PathBuf {
        self.out.join("logs").join(format!("{name}.log"))
    }

    /// The builds for a case: `usual`, and with --full or --builds also `more`.
    pub fn choose<'a>(&self, usual: &[&'a str], more: &[&'a str]) -> Vec<&'a str> {
        [usual, if self.full || !self.builds.is_empty() { more } else { &[] }].concat()
    }

    /// Those of viva's builds in `names` that the command line allows.
    pub fn own_builds(&self, names: &[&str]) -> Vec<Build> {
        builds::own(|name| self.allows(names, name))
    }

    /// The same, then those of Tomcat's, and then the servers from outside.
    pub fn all_builds(&self, names: &[&str]) -> Vec<Build> {
        let tomcats = builds::tomcats(|name| self.tomcat && self.allows(names, name));
        [self.own_builds(names), tomcats, self.command.clone(), self.url.clone()].concat()
    }

    fn allows(&self, names: &[&str], name: &str) -> bool {
        self.requests.is_none() && names.contains(&name) && (self.builds.is_empty() || self.builds.contains(&name))
    }

    pub fn experiments(&self) -> Vec<Experiment> {
        if !self.experiments.is_empty() {
            distinct(self.experiments.iter().copied())
        } else if self.requests.is_some() {
            vec![Experiment::Starvation]
        } else if self.latency.is_some() || self.concurrency.is_some() {
            vec![Experiment::Workload]
        } else {
            Experiment::STANDARD.into_iter().chain(self.full.then_some(Experiment::Endurance)).collect()
        }
    }

    /// Refuses flags that do not go together, before anything is started.
    pub fn check(&self, requests: Option<&RequestFile>) -> anyhow::Result<()> {
        if let Some(build) = builds::tomcats(|name| !self.tomcat && self.builds.contains(&name)).first() {
            bail!("--builds {} needs --tomcat", build.name);
        }
        let others = self.all_builds(&[TOMCAT, TOMCAT_VIRTUAL, TOMCAT_UNCACHED]);
        let names = distinct(others.iter().map(|build| &build.name));
        ensure!(names.len() == others.len(), "each --command and --url needs a name of its own");
        let Some(requests) = requests else { return Ok(()) };
        ensure!(!others.is_empty(), "--requests needs a server to drive: add --command or --url");
        for experiment in self.experiments() {
            let (name, possible) = (experiment.name(), Experiment::OF_ANY_SERVICE.map(Experiment::name));
            ensure!(possible.contains(&name), "{name} needs viva's API; --requests drives {}", possible.join(", "));
            let lacks_stream = experiment == Experiment::Streaming && requests.stream.is_none();
            ensure!(!lacks_stream, "streaming needs a [stream] request in the request file");
        }
        Ok(())
    }
}
