use std::path::Path;

use serde::{Deserialize, Serialize};
use ufet_cn::NeighbourGraph;
use ufet_core::metrics::Measures;
use ufet_core::saved::Saved;
use ufet_core::{Domains, LabelSet, Progress};
use ufet_model::{Backbone, Hub, Pin, TrainSettings, Weights};
use ufet_post::Tuning;

use crate::{Result, folder};

const CARD: &str = "model.json";
const WEIGHTS: &str = "weights.safetensors";
const LABELS: &str = "labels.txt";
const DOMAINS: &str = "domains.json";
const NEIGHBOURS: &str = "neighbours.json";
const SETTINGS: &str = "settings.json";
const BACKBONE: &str = "backbone";
const FILES: [&str; 7] = [CARD, WEIGHTS, LABELS, DOMAINS, NEIGHBOURS, SETTINGS, BACKBONE];

/// How a model was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The backbone.
    pub backbone: Pin,
    /// The name of the training file, and of the dev file.
    pub data: [String; 2],
    /// The training mentions that were used.
    pub mentions: usize,
    /// The training mentions that were left out, having no label of the list.
    pub unlabelled_mentions: usize,
    /// The gold labels of the training file that are not in the list.
    pub unlisted_labels: usize,
    /// The mentions that a teacher labelled.
    pub teacher_mentions: usize,
    /// Where the domains came from.
    pub domains: String,
    /// The labels that had no vector, and so joined no domain.
    pub labels_without_vectors: Vec<String>,
    /// The mentions in a batch.
    pub batch_size: usize,
    /// The other settings.
    pub training: TrainSettings,
    /// The dev scores after each epoch, with a plain threshold. The best by example-F1 was kept.
    pub epochs: Vec<Measures>,
    /// The dev scores with the tuned post-processor.
    pub dev: Measures,
}

impl Saved for Record {
    const KIND: &'static str = "model";
    const VERSION: u32 = 1;
}

/// The contents of `model.json`.
#[derive(Serialize, Deserialize)]
struct Card {
    #[serde(flatten)]
    record: Record,
    /// A list of labels that has lost its end looks like any other.
    labels_crc32: Option<u32>,
}

impl Saved for Card {
    const KIND: &'static str = Record::KIND;
    const VERSION: u32 = Record::VERSION;
}

/// Everything that typing needs, beyond the backbone.
#[derive(Clone)]
pub struct Model {
    /// How it was made.
    pub record: Record,
    /// What training learned.
    pub weights: Weights,
    /// The labels that it answers with, unless it is given others.
    pub labels: LabelSet,
    /// Their domains.
    pub domains: Domains,
    /// Their conceptual neighbours.
    pub neighbours: NeighbourGraph,
    /// The post-processor's settings.
    pub tuning: Tuning,
    /// The backbone, if the model carries its own copy.
    pub(crate) bundled: Option<String>,
}

impl Model {
    /// The model that ships with ufet.
    pub fn builtin() -> Result<Self> {
        Ok(Self {
            record: Record::from_json(ufet_builtin::CARD)?,
            weights: Weights::from_bytes(ufet_builtin::WEIGHTS)?,
            labels: ufet_builtin::labels()?,
            domains: ufet_builtin::domains()?,
            neighbours: ufet_builtin::neighbours()?,
            tuning: ufet_builtin::tuning()?,
            bundled: None,
        })
    }

    /// Reads a model folder.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let file = |name| folder.as_ref().join(name);
        if !file(CARD).is_file() {
            let cause = format!("not a model folder of ufet: it has no {CARD}");
            return Err(ufet_core::Error::file(folder.as_ref(), cause).into());
        }
        let (Card { record, labels_crc32 }, labels) =
            (Card::load(file(CARD))?, LabelSet::load(file(LABELS))?);
        if labels_crc32.is_some_and(|saved| saved != labels.checksum()) {
            let cause = "these are not the labels that the model was saved with; restore the file, and give other labels by --labels";
            return Err(ufet_core::Error::file(&file(LABELS), cause).into());
        }
        Ok(Self {
            record,
            weights: Weights::load(&file(WEIGHTS))?,
            labels,
            domains: Domains::load(file(DOMAINS))?,
            neighbours: NeighbourGraph::load(file(NEIGHBOURS))?,
            tuning: Tuning::load(file(SETTINGS))?,
            bundled: Some(file(BACKBONE))
                .filter(|f| f.is_dir())
                .map(|f| f.to_string_lossy().into()),
        })
    }

    /// Loads the backbone, checked against its recorded SHA-256.
    pub fn backbone(&self, hub: &Hub, progress: &dyn Progress) -> Result<Backbone> {
        let mut pin = self.record.backbone.clone();
        pin.source = self.bundled.clone().unwrap_or(pin.source);
        Ok(Backbone::load_pinned(&pin, hub, progress)?)
    }

    /// Fails if [`Self::save`] would refuse `folder`, so that long work need not be lost to that.
    pub fn check_destination(folder: &Path) -> Result<()> {
        folder::check::<Record>(folder, &FILES)?;
        folder::beside(folder).map(drop)
    }

    /// Writes a model folder, atomically. It replaces only an empty folder or an earlier model.
    ///
    /// A backbone that came from a folder is copied in, so that the model stands alone.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let hub = Hub { offline: true, ..Hub::from_env() };
        let backbone = self.bundled.as_ref().map(|_| self.backbone(&hub, &())).transpose()?;
        self.save_with(folder, backbone.as_ref())
    }

    /// As [`Self::save`], with a copy of `backbone` inside, for machines with no network.
    pub fn save_with(&self, folder: impl AsRef<Path>, backbone: Option<&Backbone>) -> Result<()> {
        folder::replace::<Record>(folder.as_ref(), &FILES, |fresh| {
            Card { record: self.record.clone(), labels_crc32: Some(self.labels.checksum()) }
                .save(fresh.join(CARD))?;
            self.weights.save(&fresh.join(WEIGHTS))?;
            self.labels.save(fresh.join(LABELS))?;
            self.domains.save(fresh.join(DOMAINS))?;
            self.neighbours.save(fresh.join(NEIGHBOURS))?;
            self.tuning.save(fresh.join(SETTINGS))?;
            Ok(backbone.map_or(Ok(()), |backbone| backbone.copy_to(&fresh.join(BACKBONE)))?)
        })
    }
}
