//! AWS's region and keys, from the environment or a profile, and Signature Version 4.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, anyhow, bail, ensure};
use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4;
use ini::{Ini, ParseOption, Properties};

use super::Variables;
use crate::text;

pub struct Signer {
    credentials: Credentials,
    region: String,
}

impl Signer {
    /// `None` if there are no keys. It never asks the network for any.
    pub fn find(variables: Variables) -> anyhow::Result<Option<Self>> {
        let mut credentials = keys(&|name| variables(&name.to_uppercase()))?;
        if credentials.is_none() {
            let profile = Profile::read(variables)?;
            credentials = keys(&|name| profile.get(name))?;
            if let (None, Some(name)) = (&credentials, variables("AWS_PROFILE")) {
                bail!(
                    "the AWS profile {name} is missing or holds no keys. For single sign-on or a role, \
                     export the output of `aws configure export-credentials --format env`"
                );
            }
        }
        credentials.map(|credentials| Ok(Self { credentials, region: region(variables)? })).transpose()
    }

    /// Adds `x-amz-date`, `authorization` and any session token.
    pub fn sign(&self, request: &mut http::Request<Vec<u8>>, now: SystemTime) {
        let identity = self.credentials.clone().into();
        let params = v4::SigningParams::builder().identity(&identity).region(&self.region).name("bedrock").time(now);
        let params = params.settings(SigningSettings::default()).build().expect("every parameter is set").into();
        let headers = std::iter::once(("content-type", "application/json"));
        let signed =
            SignableRequest::new("POST", request.uri().to_string(), headers, SignableBody::Bytes(request.body()))
                .and_then(|signable| sign(signable, &params))
                .expect("the URL and the keys were checked at start");
        signed.into_parts().0.apply_to_request_http1x(request);
    }

    /// What a provider's message must not show.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        [self.credentials.secret_access_key()].into_iter().chain(self.credentials.session_token())
    }
}

pub fn region(variables: Variables) -> anyhow::Result<String> {
    let region = match variables("AWS_REGION").or_else(|| variables("AWS_DEFAULT_REGION")) {
        Some(region) => region,
        None => Profile::read(variables)?.get("region").context("--llm bedrock needs a region: set AWS_REGION")?,
    };
    // It becomes part of the host name that receives the key.
    let is_name = region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && region.split('-').count() >= 3
        && region.ends_with(|last: char| last.is_ascii_digit());
    ensure!(is_name, "{region:?} is not an AWS region such as us-east-1");
    Ok(region.to_lowercase())
}

fn keys(source: Variables) -> anyhow::Result<Option<Credentials>> {
    let found = ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"].map(source);
    let is_plain = found.iter().flatten().all(|value| value.bytes().all(|byte| byte.is_ascii_graphic()));
    ensure!(is_plain, "an AWS key or session token holds a space or a character outside ASCII");
    match found {
        [Some(id), Some(secret), token] => Ok(Some(Credentials::new(id, secret, token, None, "viva"))),
        [None, None, _] => Ok(None),
        _ => bail!("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY go together, in the environment or in a profile"),
    }
}

/// The profile's section of the credentials file, then its section of the config file.
struct Profile([Properties; 2]);

impl Profile {
    fn read(variables: Variables) -> anyhow::Result<Self> {
        let name = variables("AWS_PROFILE").unwrap_or_else(|| "default".into());
        let section = |variable: &str, file: &str, titles: &[&str]| {
            let in_home = || variables("HOME").map(|home| Path::new(&home).join(".aws").join(file));
            let Some(path) = variables(variable).map(PathBuf::from).or_else(in_home).filter(|path| path.exists())
            else {
                return Ok(Properties::new());
            };
            let literally = ParseOption { enabled_quote: false, enabled_escape: false, ..Default::default() };
            let ini = Ini::load_from_str_opt(&text::read_file(&path)?, literally)
                .map_err(|error| anyhow!("cannot parse {}, at line {}", path.display(), error.line))?;
            anyhow::Ok(titles.iter().find_map(|&title| ini.section(Some(title))).cloned().unwrap_or_default())
        };
        Ok(Self([
            section("AWS_SHARED_CREDENTIALS_FILE", "credentials", &[&name])?,
            section("AWS_CONFIG_FILE", "config", &[&format!("profile {name}"), &name])?,
        ]))
    }

    fn get(&self, name: &str) -> Option<String> {
        let mut entries = self.0.iter().flat_map(Properties::iter);
        entries.find(|(key, value)| key.eq_ignore_ascii_case(name) && !value.is_empty()).map(|(_, value)| value.into())
    }
}
