//! A SPARQL endpoint, asked politely and with a cache.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use oxrdf::Term;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sparesults::{QueryResultsFormat, QueryResultsParser, SliceQueryResultsParserOutput};
use ufet_core::Progress;
use ufet_core::saved::Saved;
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::{Answer, Schema, Source};
use crate::{Error, Result};

/// A little over the minute after which Wikidata cuts a query off.
const TIMEOUT: Duration = Duration::from_secs(70);
const TRIES: u32 = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const MAX_REPLY: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
struct Reply {
    values: Vec<String>,
}

impl Saved for Reply {
    const KIND: &'static str = "cached reply";
    const VERSION: u32 = 1;
}

/// A SPARQL endpoint. It gets one request at a time, and is left alone for as long as it asks.
pub struct Endpoint {
    address: Uri,
    schema: Schema,
    cache: Option<PathBuf>,
    agent: Agent,
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The wait that `Retry-After` gives, in seconds or as a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = header(response, "retry-after")?;
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    value
        .parse()
        .map(Duration::from_secs)
        .or_else(|_| httpdate::parse_http_date(value).map(until))
        .ok()
}

/// The values of a reply, and whether it is whole. Wikidata breaks one off when time runs out.
fn values(reply: &[u8]) -> Option<(Vec<String>, bool)> {
    let parsed = QueryResultsParser::from_format(QueryResultsFormat::Json).for_slice(reply).ok()?;
    let SliceQueryResultsParserOutput::Solutions(rows) = parsed else { return None };
    let mut values = Vec::new();
    for row in rows {
        match row.as_ref().map(|row| row.get("value")) {
            Ok(Some(Term::NamedNode(iri))) => values.push(iri.as_str().into()),
            Ok(Some(Term::Literal(text))) => values.push(text.value().into()),
            Ok(_) => {}
            Err(_) => return Some((values, false)),
        }
    }
    Some((values, true))
}

impl Endpoint {
    /// The endpoint at `address`. `contact` is an address of yours for its operators, or "".
    pub fn new(address: &str, schema: Schema, contact: &str) -> Result<Self> {
        let parsed = address
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let agent = format!(
            "ufet/{} (gathers examples of entity types; {contact})",
            env!("CARGO_PKG_VERSION")
        );
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(agent.replace("; )", ")"))
            .timeout_global(Some(TIMEOUT))
            .http_status_as_error(false);
        Ok(Self {
            address: parsed
                .ok_or_else(|| Error::Invalid("an endpoint is an http or https address".into()))?,
            schema,
            cache: None,
            agent: config.build().new_agent(),
        })
    }

    /// Keeps whole replies in this folder, so that no question is asked twice.
    pub fn with_cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    fn fail(&self, cause: impl ToString) -> Error {
        Error::Endpoint { endpoint: self.name(), cause: cause.to_string() }
    }

    fn ask(&self, query: &str, progress: &dyn Progress) -> Result<Answer> {
        let Some(folder) = &self.cache else { return self.send(query, progress) };
        let path =
            folder.join(format!("{:x}.json", Sha256::digest(format!("{}\n{query}", self.address))));
        if let Ok(Reply { values }) = Reply::load(&path) {
            return Ok(Answer { values, incomplete: None });
        }
        let answer = self.send(query, progress)?;
        if answer.incomplete.is_none() {
            std::fs::create_dir_all(folder).map_err(ufet_core::Error::io(folder))?;
            Reply { values: answer.values.clone() }.save(path)?;
        }
        Ok(answer)
    }

    fn send(&self, query: &str, progress: &dyn Progress) -> Result<Answer> {
        let gave_up = |why: String| Ok(Answer { values: Vec::new(), incomplete: Some(why) });
        for attempt in 1..=TRIES {
            let request = self.agent.get(&self.address).query("query", query);
            let response = match request.header("accept", "application/sparql-results+json").call()
            {
                Err(ureq::Error::Timeout(_)) => return gave_up("no reply in time".into()),
                response => response.map_err(|cause| self.fail(cause))?,
            };
            match response.status().as_u16() {
                200 | 206 => return self.read(response),
                429 | 502 | 503 => {}
                status @ (500 | 504) => return gave_up(format!("HTTP {status}")),
                status => return Err(self.fail(format!("HTTP {status}"))),
            }
            let wait = retry_after(&response).unwrap_or(Duration::from_secs(1 << attempt));
            if wait > LONGEST_WAIT {
                return Err(
                    self.fail(format!("it asks for a pause of {} s; go on later", wait.as_secs()))
                );
            } else if attempt < TRIES {
                progress.report("waiting, as the endpoint asks (s)", 0, wait.as_secs());
                std::thread::sleep(wait);
            }
        }
        Err(self.fail(format!("it is still busy after {TRIES} tries; go on later")))
    }

    fn read(&self, mut response: Response<Body>) -> Result<Answer> {
        let body = response.body_mut().with_config().limit(MAX_REPLY).read_to_vec();
        let (values, whole) = values(&body.map_err(|cause| self.fail(cause))?)
            .ok_or_else(|| self.fail("the reply is not SPARQL results in JSON"))?;
        // DBpedia answers 200 with what it has when time or its row limit runs out.
        let cap = header(&response, "x-sparql-maxrows").and_then(|rows| rows.parse().ok());
        let incomplete = match cap.filter(|&cap| values.len() >= cap) {
            Some(cap) => Some(format!("capped at {cap} rows")),
            None => {
                (!whole || header(&response, "x-sql-state").is_some()).then(|| "timed out".into())
            }
        };
        Ok(Answer { values, incomplete })
    }

    fn ask_all(
        &self,
        queries: Vec<String>,
        stage: &str,
        progress: &dyn Progress,
    ) -> Result<Vec<Answer>> {
        let ask = |(query, done): (&String, u64)| {
            self.ask(query, progress)
                .inspect(|_| progress.report(stage, done, queries.len() as u64))
        };
        queries.iter().zip(1..).map(ask).collect()
    }
}

impl Source for Endpoint {
    /// Its address, without any password or key.
    fn name(&self) -> String {
        let port = self.address.port().map(|port| format!(":{port}")).unwrap_or_default();
        [self.address.host().unwrap_or_default(), &port, self.address.path()].concat()
    }

    fn classes(&self, labels: &[Vec<String>], progress: &dyn Progress) -> Result<Vec<Answer>> {
        let queries = labels.iter().map(|labels| self.schema.classes(labels)).collect();
        self.ask_all(queries, "matching types to classes", progress)
    }

    fn members(
        &self,
        classes: &[&str],
        limit: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Answer>> {
        let queries: Result<_> =
            classes.iter().map(|class| self.schema.members(class, limit)).collect();
        self.ask_all(queries?, "gathering examples", progress)
    }
}
