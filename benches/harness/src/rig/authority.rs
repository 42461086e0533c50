//! The certificate authority that servers trust for the mock. It is kept from run to run, for those that stay up.

use std::fs::{self, File};
use std::io::Write;
use std::net::{IpAddr, Ipv4Addr};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
};

pub struct Authority {
    /// In PEM, by its absolute path.
    pub certificate: PathBuf,
    issuer: Issuer<'static, KeyPair>,
}

impl Authority {
    /// The one under `out`, or a new one.
    pub fn in_dir(out: &Path) -> anyhow::Result<Self> {
        let dir = std::path::absolute(out.join("tls"))?;
        fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))?;
        let (certificate, key_file) = (dir.join("ca.pem"), dir.join("ca-key.pem"));
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "viva benchmark authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        if !certificate.exists() || !key_file.exists() {
            let key = KeyPair::generate()?;
            write_secret(&key_file, &key.serialize_pem())?;
            fs::write(&certificate, params.self_signed(&key)?.pem())?;
        }
        let key = KeyPair::from_pem(&viva::text::read_file(&key_file)?)
            .with_context(|| format!("{} is not a key: remove it for a new authority", key_file.display()))?;
        Ok(Self { certificate, issuer: Issuer::new(params, key) })
    }

    /// Writes an ECDSA P-256 certificate and its key, for loopback and `address`, and says where.
    pub fn issue(&self, address: IpAddr) -> anyhow::Result<PathBuf> {
        let names =
            crate::distinct::distinct([Ipv4Addr::LOCALHOST.to_string(), address.to_string(), "localhost".into()]);
        let (mut params, key) = (CertificateParams::new(names)?, KeyPair::generate()?);
        params.distinguished_name.push(DnType::CommonName, "viva benchmark mock");
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let file = self.certificate.with_file_name("mock.pem");
        write_secret(&file, &(params.signed_by(&key, &self.issuer)?.pem() + &key.serialize_pem()))?;
        Ok(file)
    }
}

fn write_secret(path: &Path, text: &str) -> anyhow::Result<()> {
    let file = File::options().write(true).create(true).truncate(true).mode(0o600).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_run_has_the_same_authority() {
        let out = tempfile::tempdir().unwrap();
        let open = || {
            let authority = Authority::in_dir(out.path()).unwrap();
            (fs::read(authority.certificate).unwrap(), authority.issuer.key().public_key_pem())
        };
        assert_eq!(open(), open());
    }
}
