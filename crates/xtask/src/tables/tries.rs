//! Other ways to use prior knowledge about labels. Each goes on from the trained base model for
//! one epoch, as the paper's authors do, and is judged on dev.

use std::fs;

use anyhow::{Result, bail};
use serde_json::Value;
use ufet_core::output;

use super::system::headline;
use super::{heading, row};
use crate::builtin::UFET;
use crate::lab::Lab;
use crate::lexical::Kind;

const TRIES: [(&str, &str); 8] = [
    ("control", "no prior knowledge"),
    ("names", "domains of MiniLM vectors of the names"),
    ("definitions", "domains of names with WordNet definitions"),
    ("glove", "domains of GloVe vectors"),
    ("avgmask", "domains of AvgMASK vectors"),
    ("concn", "domains of ConCN vectors, with WordNet hypernyms as properties"),
    ("lle", "the LLE regulariser in place of domains"),
    ("denoised", "DenoiseFET's corrected labels, no domains"),
];

/// The flags of one try, after making what they name.
fn flags(lab: &Lab, name: &str) -> Result<String> {
    let labels = || lab.data.join("ufet/types.txt");
    let vectors = |flags: &str| {
        let file = format!("{name}.npy");
        lab.make(&file, &format!("embed --labels @ufet/types.txt {flags}"))?;
        anyhow::Ok(format!("--vectors {file}"))
    };
    let given = |file: &str| lab.needs(file).map(|()| format!("--vectors @{file}"));
    let corpus = |flags: &str| {
        lab.ensure("corpus.txt", |path| Kind::Corpus.write(path))?;
        vectors(&format!(
            "--encoder google-bert/bert-base-cased --corpus corpus.txt --mentions 4 {flags}"
        ))
    };
    Ok(match name {
        "control" | "denoised" => "--no-domains".into(),
        "names" => String::new(),
        "lle" => "--lle 0.01".into(),
        "definitions" => {
            lab.ensure("definitions.tsv", |path| {
                Kind::Definitions { labels: labels() }.write(path)
            })?;
            vectors(
                "--encoder sentence-transformers/all-MiniLM-L6-v2 --definitions definitions.tsv",
            )?
        }
        "avgmask" => corpus("")?,
        "concn" => {
            lab.ensure("properties.tsv", |path| Kind::Properties { labels: labels() }.write(path))?;
            corpus("--properties properties.tsv --steps 60")?
        }
        "glove" => given("vectors/glove.6B.50d.ufet-words.txt")?,
        "skip-gram" => given("vectors/skip-gram.bin")?,
        "numberbatch" => given("vectors/numberbatch.txt.gz")?,
        "authors-concn" => given("vectors/concn.npy")?,
        _ => bail!("there is no try {name}"),
    })
}

/// Trains one try, and returns the model's name.
pub fn train(lab: &Lab, name: &str) -> Result<String> {
    lab.make("base-0", &format!("train {UFET} --no-domains --no-rescoring"))?;
    let (flags, mut data) = (flags(lab, name)?, UFET.to_owned());
    if name == "denoised" {
        lab.make("denoised.jsonl", "denoise --train @ufet/train.json --labels @ufet/types.txt")?;
        data = data.replace("@ufet/train.json", "denoised.jsonl");
    }
    let model = format!("try-{name}");
    let more = "--from base-0 --epochs 1 --learning-rate 2e-5 --no-neighbours --no-rescoring";
    lab.make(&model, &format!("train {data} {more} {flags}")).map(|()| model)
}

fn dev(lab: &Lab, model: &str) -> Result<Vec<f64>> {
    let record: Value =
        serde_json::from_slice(&fs::read(lab.work.join(model).join("model.json"))?)?;
    Ok(headline(&record["dev"]))
}

pub fn table(lab: &Lab) {
    heading(
        "UFET dev, one more epoch from the base model",
        &["Try", "Macro-F1", "Micro-F1", "Example-F1"],
    );
    for (name, description) in TRIES {
        row(description, train(lab, name).and_then(|model| dev(lab, &model)));
    }
}

/// Writes equally many of a public set's co-hyponyms (1) and of its synonyms and hypernyms (0).
fn word_pairs(lab: &Lab, set: &str) -> Result<String> {
    const EACH: usize = 200;
    let file = format!("{set}.tsv");
    lab.ensure(&file, |path| {
        let text = fs::read_to_string(lab.data.join(format!("word-pairs/{set}/test.tsv")))?;
        let class = |relations: &'static [&str], score: u8| {
            let rows = text.lines().filter_map(|line| line.trim_end().rsplit_once('\t'));
            let rows =
                rows.filter(move |(_, relation)| relations.contains(&&*relation.to_lowercase()));
            rows.take(EACH).map(move |(pair, _)| format!("{pair}\t{score}\n"))
        };
        let both = class(&["coord", "sibl", "antonym"], 1)
            .chain(class(&["hyper", "hypo", "isa", "synonym"], 0));
        Ok(output::write(path, both.collect::<String>().as_bytes())?)
    })?;
    Ok(file)
}

pub fn nli(lab: &Lab) -> Result<()> {
    lab.ensure("pairs.tsv", |path| Kind::Pairs { held_out: false }.write(path))?;
    lab.ensure("held-out.tsv", |path| Kind::Pairs { held_out: true }.write(path))?;
    let sets = ["BLESS", "KHN", "ROOT09", "EVALution"].map(|set| word_pairs(lab, set));
    let sets = sets.into_iter().collect::<Result<Vec<_>>>()?.join(" ");
    let line = "train-nli --pairs pairs.tsv --adapter 8 --batch-size 32 --out nli.safetensors";
    println!("\n{}", lab.printed("nli.txt", &format!("{line} --held-out held-out.tsv {sets}"))?);

    lab.make("full-0", &format!("train {UFET}"))?;
    let again = "--from full-0 --epochs 0 --domains full-0/domains.json --no-rescoring";
    heading(
        "UFET dev, the method with each NLI model",
        &["NLI", "Macro-F1", "Micro-F1", "Example-F1"],
    );
    let graphs = [
        ("plain", "--neighbours full-0/neighbours.json"),
        ("tuned", "--nli-weights nli.safetensors"),
    ];
    for (name, graph) in graphs {
        let model = format!("nli-{name}");
        row(
            name,
            lab.make(&model, &format!("train {UFET} {again} {graph}"))
                .and_then(|()| dev(lab, &model)),
        );
    }
    Ok(())
}
