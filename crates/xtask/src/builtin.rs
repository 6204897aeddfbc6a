//! The built-in model's recipe: three teachers, and an adapter that learns from their mean.

use anyhow::Result;

use crate::lab::{Lab, Options};
use crate::lexical::Kind;
use crate::mentions;
use crate::shell::root;

/// The flags that name UFET's data. No test file is among them.
pub const UFET: &str = "--train @ufet/train.json --dev @ufet/dev.json --labels @ufet/types.txt";

/// Each teacher's name and flags.
const TEACHERS: [(&str, &str); 3] = [
    (
        "modernbert-large",
        "--backbone answerdotai/ModernBERT-large --adapter 16 --fixed-prototypes --epochs 3",
    ),
    (
        "roberta-large",
        "--backbone FacebookAI/roberta-large --adapter 16 --fixed-prototypes --epochs 3",
    ),
    ("base-0", "--seed 0"),
];
const TAUGHT_MENTIONS: usize = 12_000;
const STUDENT: &str =
    "--backbone answerdotai/ModernBERT-base --adapter 12 --fixed-prototypes --epochs 2";

#[derive(clap::Args)]
pub struct Args {
    /// Copy the result over the shipped model
    #[arg(long)]
    ship: bool,
    #[command(flatten)]
    options: Options,
}

/// Trains the student, and returns its name and then its teachers'.
pub fn train(lab: &Lab) -> Result<Vec<&'static str>> {
    lab.ensure("vocabulary.txt", |path| Kind::Vocabulary.write(path))?;
    lab.ensure("unlabelled.jsonl", |path| mentions::write(&lab.data, TAUGHT_MENTIONS, path))?;
    let mut files = Vec::new();
    for (name, flags) in TEACHERS {
        lab.make(name, &format!("train {UFET} --no-domains --no-rescoring {flags}"))?;
        let file = format!("{name}.unlabelled.jsonl");
        lab.make(
            &file,
            &format!("type --model {name} --input unlabelled.jsonl --plain --top 100"),
        )?;
        files.push(file);
    }
    let scores = files.join(" ");
    lab.make(
        "taught.jsonl",
        &format!("post --scores {scores} --labels @ufet/types.txt --top 150"),
    )?;
    let taught = "--teacher-mentions unlabelled.jsonl --teacher-scores taught.jsonl";
    let own = "--vocabulary vocabulary.txt --all-neighbours";
    lab.make("student", &format!("train {UFET} {STUDENT} {taught} {own}"))?;
    Ok(["student"].into_iter().chain(TEACHERS.map(|(name, _)| name)).collect())
}

impl Args {
    pub fn run(self) -> Result<()> {
        let lab = Lab::new(&self.options)?;
        train(&lab)?;
        eprintln!("the model is in {}", lab.work.join("student").display());
        for file in std::fs::read_dir(lab.work.join("student"))?.filter(|_| self.ship) {
            let file = file?;
            std::fs::copy(
                file.path(),
                root().join("crates/ufet-builtin/model").join(file.file_name()),
            )?;
        }
        Ok(())
    }
}
