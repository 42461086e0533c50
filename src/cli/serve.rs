//! `viva serve`: start the parts, wait for a signal, and stop them in stages.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::{budget, questions, stores};
use crate::accounts::{Accounts, MOST_TOKENS};
use crate::api::{AdminKey, Api, App, Site};
use crate::bank::LiveBank;
use crate::cache::Cache;
use crate::graders::Grader;
use crate::group::Group;
use crate::http::{self, Handler, Server};
use crate::jobs::{Jobs, Parts, Runner};
use crate::practice::{KINDS, Practice};
use crate::store::Pools;
use crate::store::jobs::Holder;
use crate::{flags, llm, speech, weights};

/// For the replies that are still owed once the answers are drained.
const REPLY_GRACE: Duration = Duration::from_secs(2);
/// Past the drain, stopping takes this long only if Postgres is frozen.
const STOP_GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, clap::Args)]
pub struct Args {
    /// The address to listen on
    #[arg(long, env = "VIVA_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDR", value_parser = address)]
    pub listen: SocketAddr,
    #[command(flatten)]
    pub stores: stores::Settings,
    #[command(flatten)]
    pub questions: questions::Settings,
    /// Once a UTC day, top each member up to this many tokens [default: off]
    #[arg(long, env = "VIVA_DAILY_TOKENS", value_name = "N", value_parser = 1..=MOST_TOKENS)]
    daily_tokens: Option<i64>,
    /// How many MiB of interviews a member may have stored
    #[arg(long, env = "VIVA_MEMBER_QUOTA", default_value_t = 160, value_name = "MIB", value_parser = 1..=1_000_000)]
    member_quota: i64,
    /// Print a link that signs the owner in [default: on a terminal, with the private Postgres]
    #[arg(long, env = "VIVA_WELCOME", value_parser = clap::builder::BoolishValueParser::new())]
    welcome: bool,
    /// Postgres connections, for requests and jobs together
    #[arg(long, env = "VIVA_DB_POOL", default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub db_pool: u32,
    /// How long a dead node keeps its answers. Use the same on every node
    #[arg(long, env = "VIVA_LEASE", default_value = "15s", value_name = "DURATION", value_parser = flags::at_least::<1000>)]
    pub lease: Duration,
    /// After SIGTERM, how long calls under way may take before they are handed over
    #[arg(long, env = "VIVA_DRAIN", default_value = "10s", value_name = "DURATION", value_parser = flags::duration)]
    drain: Duration,
    #[command(flatten, next_help_heading = "Model")]
    pub llm: llm::Settings,
    #[command(flatten)]
    pub weights: weights::Settings,
    #[command(flatten, next_help_heading = "Speech")]
    pub speech: speech::Settings,
    #[command(flatten, next_help_heading = "HTTP")]
    pub http: http::Settings,
}

impl Args {
    pub fn practice(&self) -> anyhow::Result<Practice> {
        Ok(Practice {
            bank: LiveBank::new(self.questions.bank(&self.stores)?).into(),
            grader: Grader::choose(&self.llm, &self.weights)?,
        })
    }

    pub fn holder(&self, grader: &Grader) -> Holder {
        let (node, quota) = (uuid::Uuid::new_v4(), self.member_quota << 20);
        Holder { node, lease: self.lease, abilities: grader.abilities(), quota }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    run_with(args, |practice| Box::new(practice), |api| Arc::new(api))
}

/// The benchmarks and the tests of faults put their own parts around viva's.
pub fn run_with(
    mut args: Args,
    runner: impl FnOnce(Practice) -> Box<dyn Runner>,
    handler: impl FnOnce(Api) -> Arc<dyn Handler>,
) -> anyhow::Result<()> {
    let (practice, speech) = (args.practice()?, speech::listener(&args.speech, &args.weights)?);
    args.llm.llm_workers = practice.grader.workers(args.llm.llm_workers);
    budget::fit(&mut args)?;
    args.http.has_public_url = args.stores.public_url.is_some();
    let admin_key = AdminKey::new(&args.stores.admin_key()?);
    let signals = signals()?;
    let open = args.stores.start()?;
    let listener =
        http::listen(args.listen).with_context(|| format!("cannot listen on {}; try --listen", args.listen))?;
    let address = listener.local_addr()?;

    let (pools, cache) = (Pools::open(&open.database, args.db_pool)?, Cache::new(&open.stores.redis_url, &KINDS)?);
    log::info!("viva {} uses {}, {cache} and {}", env!("CARGO_PKG_VERSION"), open.database, practice.grader);
    log::info!("speech to text: {speech}");
    args.questions.unread(&args.stores)?.iter().for_each(|file| log::warn!("{file}"));
    // Before any job is taken over, which may need an imported topic and must heed the budget.
    let group = Arc::new(Group::open(pools.requests.clone(), open.database.clone(), practice.bank.clone())?);
    group.keep_in_step(practice.tab())?;
    let holder = args.holder(&practice.grader);
    let (pool, runner) = (args.llm.pool(), runner(practice.clone()));
    let jobs = Jobs::start(Parts { kinds: &KINDS, holder, pools: pools.clone(), cache, pool, runner })?;
    let app = App {
        accounts: Accounts::new(pools.requests.clone(), args.daily_tokens),
        pools,
        jobs: jobs.clone(),
        practice: practice.clone(),
        group: group.clone(),
        speech,
        quota: holder.quota,
        admin_key,
        site: Site::new(args.stores.public_url.clone(), address),
        http_pool: args.http.pool(),
        http_counters: Arc::default(),
    };
    args.stores.remember_url(&app.site.url)?;
    let wants_welcome = args.welcome || (args.stores.is_private() && std::io::stdout().is_terminal());
    let welcome = if wants_welcome { welcome(&app)? } else { String::new() };
    let (workers, counters) = (app.http_pool.clone(), app.http_counters.clone());
    let server = Server::start(listener, &args.http, workers, counters, handler(Api::start(app)?))?;
    super::print(&format!("listening on http://{address}\n{welcome}"));

    signals.recv()?;
    log::info!("draining for at most {:?}; signal again to hand over at once", args.drain);
    let ((done, stopped), (hurry, hurried)) = (crossbeam_channel::bounded(1), crossbeam_channel::bounded(1));
    std::thread::Builder::new().name("stop".into()).spawn(move || {
        jobs.drain(|| hurried.is_empty());
        server.stop(REPLY_GRACE);
        // An answer that was being stored as the drain began.
        jobs.drain(|| false);
        // A failure is logged.
        let _ = group.keep_in_step(practice.tab());
        done.send(())
    })?;
    let is_drained = crossbeam_channel::select! {
        recv(stopped) -> _ => true,
        recv(signals) -> _ => false,
        default(args.drain) => false,
    };
    if !is_drained && hurry.send(()).is_ok() && stopped.recv_timeout(STOP_GRACE).is_err() {
        log::warn!("stopping without Postgres; the leases of unfinished answers will expire");
    }
    // The private servers stop next, which the threads that are still running would report as a fault.
    log::set_max_level(log::max_level().min(log::LevelFilter::Error));
    Ok(())
}

fn signals() -> std::io::Result<crossbeam_channel::Receiver<i32>> {
    let (mut signals, (sender, receiver)) = (Signals::new([SIGINT, SIGTERM])?, crossbeam_channel::bounded(2));
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(move || signals.forever().try_for_each(|signal| sender.send(signal)))?;
    Ok(receiver)
}

fn welcome(app: &App) -> anyhow::Result<String> {
    let owner = app.accounts.owner()?;
    let link = app.accounts.sign_in_link(&app.site.url, owner.id)?;
    let program = std::env::args().next().map_or("viva".into(), |path| shortest(PathBuf::from(path)));
    let model = match app.practice.grader.model() {
        Some(_) => format!("Try the model:      {program} check, with the same --llm flags"),
        None => "Grade with a model: add --llm openai --llm-model NAME (also anthropic and bedrock)".into(),
    };
    Ok(format!(
        "
Open this link to practise. It signs you in, once, and you have {} tokens:

  {link}

Another link:       {program} admin sign-in
In the terminal:    {program} practice
Invite a friend:    {program} admin invite
Add tokens:         {program} admin grant owner 100
{model}
",
        owner.tokens
    ))
}

fn shortest(program: PathBuf) -> String {
    let relative =
        std::env::current_dir().ok().and_then(|here| Some(PathBuf::from(".").join(program.strip_prefix(here).ok()?)));
    relative.unwrap_or(program).display().to_string()
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found =
        std::net::ToSocketAddrs::to_socket_addrs(text.trim()).ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected a host and a port, such as 127.0.0.1:8080")
}
