//! `viva mock-llm`.

use std::net::SocketAddr;

use anyhow::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::http;
use crate::llm::mock::{Behaviour, Mock};

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on. Port 0 takes any free port
    #[arg(long, env = "VIVA_LISTEN", default_value = "127.0.0.1:8081", value_name = "ADDR")]
    listen: SocketAddr,
    #[command(flatten)]
    behaviour: Behaviour,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let listener = http::listen(args.listen).with_context(|| format!("cannot listen on {}", args.listen))?;
    let address = listener.local_addr()?;
    let mock = Mock::start(listener, args.behaviour)?;
    println!("listening on http://{address}");
    signals.forever().next();
    mock.stop();
    Ok(())
}
