//! The private Postgres.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use nix::unistd::{User, geteuid};

use super::files::private_dir;
use super::home::{Account, Home};
use super::process::Process;
use super::programs;
use super::server::{Options, Program, START_LIMIT, Server};
use super::sockets::is_socket_dir;

pub type Postgres = Server<PostgresProgram>;

const DATA: &str = "data";
/// initdb works here, and the result is renamed once it is whole. So `DATA` is never half made.
const UNFINISHED: &str = "data.unfinished";
const PID_FILE: &str = "data/postmaster.pid";
/// Without TCP, the port is only part of the socket's name.
const DEFAULT_PORT: u16 = 5432;

const SETTINGS: [&str; 6] = [
    "fsync=on",
    "max_connections=200",
    "unix_socket_permissions=0700",
    "log_checkpoints=off",
    // A failed statement and its DETAIL can quote an answer.
    "log_error_verbosity=terse",
    "log_min_error_statement=panic",
];

pub struct PostgresProgram {
    bin: PathBuf,
}

impl Program for PostgresProgram {
    const NAME: &str = "Postgres";

    fn prepare(home: &mut Home) -> Result<Self> {
        let data = home.path.join(DATA);
        let version = data_version(&data)?;
        if geteuid().is_root() {
            home.admit(if version.is_some() { owner(&data)? } else { service_account()? })?;
        }
        let bin = programs::postgres(version.as_deref(), &data, home.account)?;
        if version.is_none() {
            initialise(home, &bin)?;
        }
        Ok(Self { bin })
    }

    fn command(&self, home: &Home, sockets: &Path, options: &Options) -> Result<Command> {
        let mut command = home.command(&self.bin.join("postgres"))?;
        remove_stale_pid_file(home)?;
        command.arg("-D").arg(home.inside(DATA)).arg("-k").arg(sockets);
        command.args(["-h", if options.tcp_port.is_some() { "127.0.0.1" } else { "" }]);
        command.args(["-p", &options.tcp_port.unwrap_or(DEFAULT_PORT).to_string()]);
        let given = options.settings.iter().map(|(name, value)| format!("{name}={value}"));
        for setting in SETTINGS.map(String::from).into_iter().chain(given) {
            command.arg("-c").arg(setting);
        }
        Ok(command)
    }

    /// Reads the status line of the pid file, as pg_ctl does.
    fn is_ready(home: &Home, _: &str) -> bool {
        let text = fs::read_to_string(home.path.join(PID_FILE)).unwrap_or_default();
        is_ours(&text) && text.lines().nth(7).is_some_and(|status| status.trim() == "ready")
    }

    fn url(sockets: &Path, options: &Options) -> String {
        let port = options.tcp_port.unwrap_or(DEFAULT_PORT);
        format!("postgresql:///postgres?host={}&port={port}&user=viva&sslmode=disable", sockets.display())
    }

    fn tcp_url(port: u16) -> String {
        format!("postgresql://viva@127.0.0.1:{port}/postgres?sslmode=disable")
    }
}

/// The major version that made `data`, or `None` if there is nothing there.
fn data_version(data: &Path) -> Result<Option<String>> {
    match fs::read_dir(data).map(|mut entries| entries.next()) {
        Ok(Some(_)) => {}
        Ok(None) => return Ok(None),
        Err(error) if error.kind() == ErrorKind::NotFound && !data.is_symlink() => return Ok(None),
        Err(error) => bail!("cannot read {}: {error}. Run viva as the user who made it", data.display()),
    }
    let version = fs::read_to_string(data.join("PG_VERSION")).unwrap_or_default();
    ensure!(
        version.trim().parse::<f32>().is_ok(),
        "{} is not empty, but has no valid PG_VERSION file. Restore it from a backup, or move it away to start afresh",
        data.display()
    );
    Ok(Some(version.trim().to_owned()))
}

/// Postgres refuses to run as root, or as anyone but the owner of its data.
fn owner(data: &Path) -> Result<Account> {
    let found = fs::metadata(data)?;
    ensure!(
        found.uid() != 0,
        "{0} belongs to root, which Postgres refuses. Hand it over with `chown -R postgres: {0}`",
        data.display()
    );
    Ok(Account { uid: found.uid(), gid: found.gid() })
}

fn service_account() -> Result<Account> {
    let user = ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok().flatten());
    let user =
        user.context("Postgres refuses to run as root. Run viva as another user, or `useradd --system postgres`")?;
    Ok(Account { uid: user.uid.as_raw(), gid: user.gid.as_raw() })
}

fn initialise(home: &Home, bin: &Path) -> Result<()> {
    log::info!("creating a database in {}", home.path.display());
    let mut initdb = home.command(&bin.join("initdb"))?;
    let unfinished = home.path.join(UNFINISHED);
    if unfinished.exists() {
        fs::remove_dir_all(&unfinished).with_context(|| format!("cannot remove {}", unfinished.display()))?;
    }
    private_dir(&unfinished)?;
    if let Some(Account { uid, gid }) = home.account {
        chown(&unfinished, Some(uid), Some(gid)).with_context(|| format!("cannot chown {}", unfinished.display()))?;
    }
    // The socket directory's mode is the authentication. The C locale exists everywhere, and no system update
    // changes its order under an index.
    initdb
        .args(["--username=viva", "--auth=trust", "--encoding=UTF8", "--locale=C", "-D"])
        .arg(home.inside(UNFINISHED));
    let status = Process::spawn(initdb)?.wait(START_LIMIT)?;
    ensure!(status.is_some_and(|status| status.success()), "initdb failed. {}", home.log_tail());
    fs::rename(&unfinished, home.path.join(DATA))?;
    for dir in home.path.ancestors().take(2) {
        File::open(dir)?.sync_all()?;
    }
    Ok(())
}

/// Postgres would take a reused pid for a live server. The caller holds the lock that proves ours gone.
fn remove_stale_pid_file(home: &Home) -> Result<()> {
    let path = home.path.join(PID_FILE);
    if fs::read(&path).is_ok_and(|text| is_ours(&String::from_utf8_lossy(&text))) {
        fs::remove_file(&path)?;
    }
    Ok(())
}

/// False for the pid file of a server started by hand, which has another socket directory (line 5) or only a TCP
/// address (line 6). Postgres itself judges whether that one still runs.
fn is_ours(pid_file: &str) -> bool {
    let address = pid_file.lines().skip(4).take(2).find(|line| !line.is_empty());
    address.is_none_or(|address| is_socket_dir(Path::new(address)))
}
