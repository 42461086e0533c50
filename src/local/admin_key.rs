//! The generated admin key.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use tempfile::NamedTempFile;

use super::files::private_dir;

/// The admin key in the data directory, generated on first use with mode 0600.
pub fn admin_key(data_dir: &Path) -> Result<String> {
    let dir = private_dir(data_dir)?;
    let path = dir.join("admin-key");
    if !path.exists() {
        generate(&dir, &path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let key = text.trim_start_matches('\u{feff}').trim();
    ensure!(
        !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic()),
        "{} must hold one key of visible ASCII characters; delete it to get a new key",
        path.display()
    );
    Ok(key.to_owned())
}

/// The file appears whole or not at all, and of two simultaneous writers the first wins.
fn generate(dir: &Path, path: &Path) -> std::io::Result<()> {
    let mut file = NamedTempFile::new_in(dir)?;
    writeln!(file, "viva_admin_{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
