//! Whole documents: our defaults and the second paper's configuration, on GUM.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use serde_json::Value;
use ufet_core::output;
use ufet_core::table::Table;

use super::{heading, row};
use crate::lab::Lab;

/// Writes the DBpedia and YAGO tables of entities and their classes as N-Triples.
fn knowledge_base(lab: &Lab) -> Result<()> {
    lab.ensure("kb.nt", |path| {
        let (folder, mut triples) = (lab.data.join("knowledge-bases"), String::new());
        let mut add = |entity: &str, class: &str| {
            let entity = entity.replace(['"', '<', '>', '\\', '^', '`', '{', '}', '|', ' '], "_");
            writeln!(triples, "<http://kb.example/{entity}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{class}> .")
        };
        let mut table = Table::open(&folder.join("dbpedia50_entity_classes.csv"))?;
        while let Some([entity, classes]) = table.next_row()?.as_deref() {
            for class in classes.split('\'').skip(1).step_by(2) {
                add(entity, &format!("http://dbpedia.org/ontology/{class}"))?;
            }
        }
        for (entity, class) in fs::read_to_string(folder.join("YAGO4ET20-test.txt"))?.lines().filter_map(|line| line.split_once('\t')) {
            add(entity, class)?;
        }
        Ok(output::write(path, triples.as_bytes())?)
    })
}

pub fn table(lab: &Lab) -> Result<()> {
    lab.ensure("three.txt", |path| Ok(output::write(path, b"PER\nORG\nLOC\n")?))?;
    knowledge_base(lab)?;
    let sources =
        "--rdf kb.nt --limit 300 --vectors @vectors/glove.6B.50d.ufet-words.txt --nearest 50";
    lab.make("enriched.tsv", &format!("enrich --ontology three.txt {sources}"))?;
    let corpus = "index --ontology enriched.tsv --corpus @gum/train/rsd";
    lab.make("mean.index", corpus)?;
    lab.make("fitted.index", &format!("{corpus} --gold @gum/train/gold.tab"))?;

    heading("GUM dev, F1 in percent", &["System", "Strong mention match", "Typed", "Mention CEAF"]);
    let systems = [
        ("default", "the default", "--ontology three.txt"),
        (
            "ner",
            "with names from dslim/bert-base-NER",
            "--ontology three.txt --ner dslim/bert-base-NER",
        ),
        ("both", "the default, with the enriched ontology", "--ontology enriched.tsv"),
        (
            "paper",
            "the paper's configuration",
            "--ontology enriched.tsv --method examples --index mean.index",
        ),
        (
            "fitted",
            "the same with a cut for each type",
            "--ontology enriched.tsv --method examples --index fitted.index",
        ),
    ];
    for (name, description, flags) in systems {
        let measure = || {
            let file = format!("gum-{name}.tab");
            lab.make(&file, &format!("annotate @gum/dev/rsd {flags}"))?;
            let scores = lab.printed(
                &format!("{file}.score"),
                &format!("score --json --gold @gum/dev/gold.tab --system {file}"),
            )?;
            let scores: Value = serde_json::from_str(&scores)?;
            let names = ["strong_mention_match", "strong_typed_mention_match", "mention_ceaf"];
            Ok(names.map(|name| 100.0 * scores[name]["f1"].as_f64().unwrap_or(f64::NAN)).into())
        };
        row(description, measure());
    }
    Ok(())
}
