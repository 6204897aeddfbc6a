//! Files from the Hugging Face hub, kept in the cache that its other clients use.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use sha2::{Digest, Sha256};
use ufet_core::Progress;
use ufet_core::output::{self, Output};
use ureq::tls::{RootCerts, TlsConfig};

use crate::{Error, Result};

const MAIN: &str = "main";

/// Where models come from, and where they are kept.
#[derive(Clone)]
pub struct Hub {
    /// The hub's address.
    pub endpoint: String,
    /// The cache folder.
    pub cache: PathBuf,
    /// An access token. It is sent to `endpoint` alone, and never follows a redirect elsewhere.
    pub token: Option<String>,
    /// Whether to use only what is in the cache.
    pub offline: bool,
}

fn is_name(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_alphanumeric())
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

impl Hub {
    /// Follows `HF_ENDPOINT`, `HF_HOME`, `HF_HUB_CACHE`, `HF_TOKEN` and `HF_HUB_OFFLINE`.
    pub fn from_env() -> Self {
        let var = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let path = |name| var(name).map(PathBuf::from);
        let caches = || env::home_dir().unwrap_or_default().join(".cache");
        let home = || path("XDG_CACHE_HOME").unwrap_or_else(caches).join("huggingface");
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        Self {
            endpoint: var("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            cache: path("HF_HUB_CACHE")
                .unwrap_or_else(|| path("HF_HOME").unwrap_or_else(home).join("hub")),
            token: var("HF_TOKEN"),
            offline: var("HF_HUB_OFFLINE").is_some_and(is_on),
        }
    }

    /// The cached copy of one of a model's files, downloaded if need be.
    ///
    /// `revision` is preferred, but a mirror may serve only the main branch.
    pub(crate) fn file(
        &self,
        model: &str,
        revision: Option<&str>,
        name: &str,
        progress: &dyn Progress,
    ) -> Result<PathBuf> {
        let fail = |cause: String| Error::Hub { model: model.into(), cause };
        if model.split('/').count() > 2 || !model.split('/').chain(revision).all(is_name) {
            return Err(fail("it is neither a folder nor a hub name such as owner/model".into()));
        }
        let repository = self.cache.join(format!("models--{}", model.replace('/', "--")));
        let reference = repository.join("refs").join(MAIN);
        let head = fs::read_to_string(&reference).ok().filter(|commit| is_name(commit));
        let revision = revision.or(head.as_deref()).unwrap_or(MAIN);
        let snapshot = |revision: &str| repository.join("snapshots").join(revision).join(name);
        if let Some(path) = [revision, MAIN].map(snapshot).into_iter().find(|path| path.is_file()) {
            return Ok(path);
        }
        if self.offline {
            return Err(fail(format!("{name} is not in the cache, and HF_HUB_OFFLINE is set")));
        }

        let (response, served) = match self.request(model, revision, name) {
            Err(ureq::Error::StatusCode(_)) if revision != MAIN => {
                (self.request(model, MAIN, name), MAIN)
            }
            response => (response, revision),
        };
        let response = response.map_err(|error| {
            fail(match error {
                ureq::Error::StatusCode(code @ (401 | 403 | 404)) => format!(
                    "it is not a folder, and the hub has no {name} for it (HTTP {code}); \
                     check the name, or set HF_TOKEN for a private model"
                ),
                other => format!("{name}: {other}"),
            })
        })?;
        let commit = response.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
        // Only a first download may name the head: other clients' snapshots hang on it.
        let path = match commit.filter(|commit| is_name(commit) && revision == MAIN) {
            Some(commit) => {
                output::write(with_folder(&reference)?, commit.as_bytes())?;
                snapshot(commit)
            }
            None => snapshot(served),
        };
        save(response.into_body(), with_folder(&path)?, &format!("{model} {name}"), progress)?;
        Ok(path)
    }

    fn request(
        &self,
        model: &str,
        revision: &str,
        name: &str,
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let agent = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .redirect_auth_headers(ureq::config::RedirectAuthHeaders::Never)
            .user_agent(concat!("ufet/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(Duration::from_secs(30)))
            .build()
            .new_agent();
        let endpoint = self.endpoint.trim_end_matches('/');
        let request = agent.get(format!("{endpoint}/{model}/resolve/{revision}/{name}"));
        match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {}", token.trim())),
            None => request,
        }
        .call()
    }

    /// The SHA-256 of a file, remembered in the cache for as long as the file stays the same.
    pub(crate) fn sha256(&self, path: &Path) -> Result<String> {
        let io = ufet_core::Error::io(path);
        let real = fs::canonicalize(path).map_err(&io)?;
        let found = fs::metadata(&real).map_err(&io)?;
        let key = Sha256::digest(format!("{real:?} {} {:?}", found.len(), found.modified().ok()));
        let note = self.cache.with_file_name("ufet-sha256").join(format!("{key:x}"));
        if let Ok(digest) = fs::read_to_string(&note) {
            return Ok(digest);
        }
        let mut hasher = Sha256::new();
        std::io::copy(&mut fs::File::open(&real).map_err(&io)?, &mut hasher).map_err(&io)?;
        let digest = format!("{:x}", hasher.finalize());
        // A read-only cache costs only the time to hash again.
        let _ = with_folder(&note).map(|note| output::write(note, digest.as_bytes()));
        Ok(digest)
    }
}

fn with_folder(file: &Path) -> Result<&Path> {
    file.parent().map_or(Ok(()), fs::create_dir_all).map_err(ufet_core::Error::io(file))?;
    Ok(file)
}

fn save(body: ureq::Body, path: &Path, what: &str, progress: &dyn Progress) -> Result<()> {
    let (stage, total) = (format!("downloading {what} (MB)"), body.content_length().unwrap_or(0));
    let (mut reader, mut output) = (body.into_reader(), Output::create(path)?);
    for megabytes in 0.. {
        progress.report(&stage, megabytes, total / 1_000_000);
        let copied = std::io::copy(&mut reader.by_ref().take(1_000_000), &mut output);
        if copied.map_err(|e| Error::file(path, format!("the download failed: {e}")))? == 0 {
            break;
        }
    }
    Ok(output.commit()?)
}
