use std::path::{Path, PathBuf};

use anyhow::Result;
use ndarray::Array2;
use ufet::core::npy;
use ufet::embed::LabelVectors;
use ufet::model::{MaskEncoder, PooledEncoder, TrainSettings, Weights};
use ufet::{Corpus, LabelSet, vectors};

use super::Context;
use crate::files;
use crate::flags::Hardware;
use crate::terminal::{say, warn_of};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("source").required(true)))]
pub struct Args {
    /// The labels, one a line
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    /// GloVe, Numberbatch, word2vec or fastText vectors, or a matrix in label order
    #[arg(long, value_name = "FILE", group = "source")]
    vectors: Option<PathBuf>,
    /// An encoder, such as sentence-transformers/all-MiniLM-L6-v2
    #[arg(long, value_name = "ID", group = "source")]
    encoder: Option<String>,
    /// Encode each name with its definition: a label, a tab and a text on each line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["vectors", "corpus"])]
    definitions: Option<PathBuf>,
    /// Average the encoder's mask over each label's mentions in this text (AvgMASK)
    #[arg(long, value_name = "FILE", conflicts_with = "vectors")]
    corpus: Option<PathBuf>,
    /// The most mentions of a label to average
    #[arg(long, default_value_t = 500, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    mentions: u32,
    /// First fine-tune on these (ConCN): a label, a tab and one of its properties on each line
    #[arg(long, value_name = "FILE", requires = "corpus")]
    properties: Option<PathBuf>,
    /// The steps of that fine-tuning
    #[arg(long, default_value_t = 1000, value_name = "N")]
    steps: usize,
    /// Keep this many principal components (needs a build with the linalg feature)
    #[arg(long, value_name = "N")]
    pca: Option<usize>,
    /// The .npy to write: an f32 row for each label, of zeros if it has no vector
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    hardware: Hardware,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        let inputs = [&self.vectors, &self.definitions, &self.corpus, &self.properties];
        files::check(&self.out, inputs.into_iter().flatten().chain([&self.labels]))?;
        let labels = files::labels(&self.labels)?;
        let vectors = match &self.vectors {
            Some(path) => files::vectors(path, &labels)?,
            None => self.encode(self.encoder.as_deref().unwrap_or_default(), &labels, context)?,
        };
        let reduced = self.pca.map(|components| pca(&vectors, components)).transpose()?;
        npy::write(&self.out, reduced.as_ref().map_or(vectors.matrix(), |rows| rows.view()))?;
        let coverage = vectors.coverage();
        let (whole, parts, none) = (coverage.whole, coverage.from_words, coverage.missing.len());
        say(
            "coverage",
            format_args!("{whole} labels whole, {parts} from their words, {none} missing"),
        );
        Ok(())
    }

    fn encode(&self, encoder: &str, labels: &LabelSet, context: &Context) -> Result<LabelVectors> {
        let notes =
            |path: Option<&Path>| path.map(|path| vectors::load_notes(path, labels)).transpose();
        let (backbone, runtime) = (context.backbone(encoder)?, self.hardware.runtime(context));
        let Some(path) = &self.corpus else {
            let definitions = notes(self.definitions.as_deref())?.unwrap_or_default();
            let encoder = PooledEncoder::new(&backbone, &runtime)?;
            return Ok(vectors::from_names(&encoder, labels, &definitions, &context.bars)?);
        };
        let corpus = Corpus::sample(path, labels, self.mentions as usize, &context.bars)?;
        let how = (&TrainSettings::default(), &runtime);
        let weights = match notes(self.properties.as_deref())? {
            Some(known) => {
                vectors::train_concn(&backbone, &corpus, &known, self.steps, how, &context.bars)?
            }
            None => Weights::default(),
        };
        let encoder = MaskEncoder::new(&backbone, &weights, &runtime)?;
        let vectors = vectors::from_corpus(&encoder, &corpus, &context.bars)?;
        warn_of("labels that the corpus does not mention", &vectors.coverage().missing);
        Ok(vectors)
    }
}

#[cfg(feature = "linalg")]
fn pca(vectors: &LabelVectors, components: usize) -> Result<Array2<f32>> {
    let (covered, rows) = vectors.covered();
    let projected = ufet::embed::pca(rows.view(), components)?;
    let mut all = Array2::zeros((vectors.matrix().nrows(), components));
    covered.iter().zip(projected.rows()).for_each(|(id, row)| all.row_mut(id.index()).assign(&row));
    Ok(all)
}

#[cfg(not(feature = "linalg"))]
fn pca(_: &LabelVectors, _: usize) -> Result<Array2<f32>> {
    anyhow::bail!("--pca needs a build with the linalg feature")
}
