//! Downloads the public data sets from their homes, into the layout that `UFET_DATA` expects.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use ufet_core::input;
use ufet_core::output::{self, Output};
use ureq::tls::{RootCerts, TlsConfig};

/// A gzipped tar archive, and where each wanted member goes. A member that ends in `/` stands for
/// the files in it. Members are named without the archive's own top folder.
struct Set {
    name: &'static str,
    address: &'static str,
    members: &'static [(&'static str, &'static str)],
}

const SETS: [Set; 6] = [
    Set {
        name: "ufet",
        address: "nlp.cs.washington.edu/entity_type/data/ultrafine_acl18.tar.gz",
        members: &[
            ("crowd/train.json", "ufet/train.json"),
            ("crowd/dev.json", "ufet/dev.json"),
            ("crowd/test.json", "ufet/test.json"),
            ("ontology/types.txt", "ufet/types.txt"),
            ("ontonotes/augmented_train.json", "ontonotes/train.json"),
            ("ontonotes/g_dev.json", "ontonotes/dev.json"),
            ("ontonotes/g_test.json", "ontonotes/test.json"),
            ("ontology/onto_ontology.txt", "ontonotes/types.txt"),
        ],
    },
    Set {
        name: "figer",
        address: "github.com/abhipec/HAnDS/archive/ff9658d.tar.gz",
        members: &[
            ("datasets/figer_gold.json", "figer/test.json"),
            ("datasets/1k-WFB-g/fner_dev.json", "figer/wfb-dev.json"),
        ],
    },
    Set {
        name: "word-pairs",
        address: "github.com/vered1986/LexNET/archive/4beb381.tar.gz",
        members: &[
            ("datasets/BLESS/", "word-pairs/BLESS/"),
            ("datasets/K&H+N/", "word-pairs/KHN/"),
            ("datasets/ROOT09/", "word-pairs/ROOT09/"),
            ("datasets/EVALution/", "word-pairs/EVALution/"),
        ],
    },
    Set {
        name: "rufes",
        address: "github.com/shahraj81/rufes/archive/9818619.tar.gz",
        members: &[
            (
                "input/AUX-data/TAC_KBP_RUFES2020/TAC_KBP_RUFES2020_Ontology_Types.txt",
                "rufes/ontology-types.txt",
            ),
            ("input/demo/gold.tab", "rufes/gold.tab"),
            ("input/demo/system_output.tab", "rufes/system_output.tab"),
            ("input/demo/scores/", "rufes/expected/"),
        ],
    },
    Set {
        name: "ewt",
        address: "github.com/UniversalDependencies/UD_English-EWT/archive/15d613d.tar.gz",
        members: &[
            ("en_ewt-ud-train.conllu", "ewt/train.conllu.gz"),
            ("en_ewt-ud-dev.conllu", "ewt/dev.conllu.gz"),
            ("LICENSE.txt", "ewt/LICENSE.txt"),
        ],
    },
    Set {
        name: "litbank",
        address: "github.com/dbamman/litbank/archive/3e50db0.tar.gz",
        members: &[("coref/tsv/", "litbank/")],
    },
];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to fill
    folder: PathBuf,
    /// Which sets [default: all]
    #[arg(value_parser = SETS.map(|set| set.name))]
    sets: Vec<String>,
    /// What stands before each home's host and path
    #[arg(long, default_value = "https://", value_name = "URL")]
    mirror: String,
}

impl Set {
    /// Which of the wanted members `path` is, and where it goes.
    fn place(&self, path: &Path) -> Option<(usize, PathBuf)> {
        let inner: PathBuf = path.iter().skip(1).collect();
        self.members.iter().enumerate().find_map(|(at, &(member, place))| {
            match member.ends_with('/') {
                true => Some((
                    at,
                    Path::new(place).join(
                        inner.file_name().filter(|_| inner.parent() == Some(member.as_ref()))?,
                    ),
                )),
                false => (inner == Path::new(member)).then(|| (at, place.into())),
            }
        })
    }

    fn fetch(&self, mirror: &str, folder: &Path) -> Result<()> {
        let stamp = folder.join(format!(".{}.fetched", self.name));
        if stamp.exists() {
            return Ok(());
        }
        eprintln!("fetching {}", self.address);
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        let agent = ureq::Agent::config_builder().tls_config(tls).build().new_agent();
        let body = agent.get(format!("{mirror}{}", self.address)).call()?.into_body();
        let mut archive = tar::Archive::new(input::decode(Box::new(body.into_reader()))?);
        let mut missing = Vec::from_iter(self.members.iter().map(|(member, _)| Some(member)));
        for entry in archive.entries()? {
            let mut entry = entry?;
            let wanted =
                self.place(&entry.path()?).filter(|_| entry.header().entry_type().is_file());
            let Some((at, place)) = wanted.map(|(at, place)| (at, folder.join(place))) else {
                continue;
            };
            missing[at] = None;
            // A file that is there is whole, or is the user's own.
            if !place.exists() {
                fs::create_dir_all(place.parent().unwrap_or(folder))?;
                let mut output = Output::create(&place)?;
                ensure!(
                    io::copy(&mut entry, &mut output)? == entry.size(),
                    "the archive is cut short"
                );
                output.commit()?;
            }
        }
        let missing = Vec::from_iter(missing.into_iter().flatten());
        ensure!(missing.is_empty(), "the archive lacks {missing:?}");
        Ok(output::write(&stamp, self.address.as_bytes())?)
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let wanted = SETS
            .iter()
            .filter(|set| self.sets.is_empty() || self.sets.iter().any(|name| name == set.name));
        let faults =
            wanted.filter_map(|set| set.fetch(&self.mirror, &self.folder).context(set.name).err());
        let faults = Vec::from_iter(faults.map(|fault| format!("{fault:#}")));
        ensure!(faults.is_empty(), "{}", faults.join("; "));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    fn archive(files: &[&str]) -> Vec<u8> {
        let mut builder = tar::Builder::new(Vec::new());
        for name in files {
            let (mut header, text) = (tar::Header::new_gnu(), name.repeat(100));
            header.set_size(text.len() as u64);
            builder.append_data(&mut header, format!("top/{name}"), text.as_bytes()).unwrap();
        }
        builder.into_inner().unwrap()
    }

    /// Fetches one set from a loopback server that has `body`. Returns the paths that were asked for.
    fn fetch(set: &str, body: Vec<u8>, folder: &Path) -> Result<Vec<String>> {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (mirror, shared) = (format!("http://{}/", server.server_addr()), server.clone());
        let answer = move |request: tiny_http::Request| {
            let path = request.url().to_owned();
            request.respond(tiny_http::Response::from_data(body.clone())).map(|()| path).unwrap()
        };
        let asked = std::thread::spawn(move || shared.incoming_requests().map(answer).collect());
        let outcome = Args { folder: folder.into(), sets: vec![set.into()], mirror }.run();
        server.unblock();
        outcome.map(|()| asked.join().unwrap())
    }

    #[test]
    fn members_land_in_their_places_once_and_whole() {
        let temporary = tempfile::tempdir().unwrap();
        let (folder, ewt) = (
            temporary.path(),
            ["en_ewt-ud-train.conllu", "en_ewt-ud-dev.conllu", "LICENSE.txt", "other"],
        );
        assert!(
            fetch("ewt", archive(&ewt)[..1500].into(), folder)
                .unwrap_err()
                .to_string()
                .contains("cut short")
        );
        assert!(!folder.join("ewt/train.conllu.gz").exists());
        assert!(
            fetch("ewt", archive(&ewt[..2]), folder)
                .unwrap_err()
                .to_string()
                .contains("LICENSE.txt")
        );
        assert_eq!(fetch("ewt", archive(&ewt), folder).unwrap(), [format!("/{}", SETS[4].address)]);
        assert!(fetch("ewt", archive(&ewt), folder).unwrap().is_empty());
        let train = io::read_to_string(input::open(&folder.join("ewt/train.conllu.gz")).unwrap());
        assert_eq!(train.unwrap(), ewt[0].repeat(100));

        fetch("litbank", archive(&["coref/tsv/a.ann", "coref/tsv/deeper/b.ann", "c.ann"]), folder)
            .unwrap();
        let names =
            fs::read_dir(folder.join("litbank")).unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(Vec::from_iter(names), ["a.ann"]);
    }
}
