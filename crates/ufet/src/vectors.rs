//! Label vectors that an encoder makes: from names, from definitions, or from a corpus.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use ndarray::{Array2, Axis};
use ufet_core::input::Lines;
use ufet_core::{LabelId, LabelSet, Mention, Progress, split_note};
use ufet_embed::LabelVectors;
use ufet_embed::similarity::normalised;
use ufet_model::{
    Backbone, ContrastiveTrainer, MaskEncoder, PooledEncoder, Runtime, TrainSettings, Weights,
};

use crate::corpus::Corpus;
use crate::stream::in_parts;
use crate::{Error, Result};

/// Reads lines of a label, a tab or ` <sep> `, and a text. Labels outside the set are passed over.
pub fn load_notes(path: &Path, labels: &LabelSet) -> Result<Vec<(LabelId, String)>> {
    let (mut lines, mut notes) = (Lines::open(path)?, Vec::new());
    while lines.advance_to_content()? {
        let (name, text) = split_note(lines.text()?);
        notes.extend(labels.id(name).filter(|_| !text.is_empty()).map(|id| (id, text.into())));
    }
    if notes.is_empty() {
        return Err(
            ufet_core::Error::file(path, "no line has a listed label, a tab and a text").into()
        );
    }
    Ok(notes)
}

/// Each label's pooled vector: of its name, followed by its definition if `definitions` or
/// the label set has one.
pub fn from_names(
    encoder: &PooledEncoder,
    labels: &LabelSet,
    definitions: &[(LabelId, String)],
    progress: &dyn Progress,
) -> Result<LabelVectors> {
    let mut texts = labels.phrases().to_vec();
    let own = labels.ids().filter_map(|id| Some((id, labels.definition(id)?)));
    for (id, definition) in own.chain(definitions.iter().map(|(id, text)| (*id, text.as_str()))) {
        texts[id.index()] = format!("{}: {definition}", labels.phrases()[id.index()]);
    }
    Ok(LabelVectors::new(labels, encoder.encode(&texts, progress)?)?)
}

/// AvgMASK: the mean of the mask's vector over each label's mentions. With an encoder from
/// [`train_concn`], these are ConCN vectors.
///
/// They are centred, since all masks' vectors otherwise point much the same way.
pub fn from_corpus(
    encoder: &MaskEncoder,
    corpus: &Corpus,
    progress: &dyn Progress,
) -> Result<LabelVectors> {
    let (labels, total) = (corpus.labels(), corpus.len() as u64);
    let owners = labels.ids().flat_map(|id| corpus.mentions(id).iter().map(move |_| id.index()));
    let mentions = labels.ids().flat_map(|id| corpus.mentions(id));
    let encoded = in_parts(mentions, |part| {
        Ok(encoder.encode(part, &())?.rows().into_iter().map(|row| row.to_owned()).collect())
    });
    let mut sums = None;
    for ((encoded, owner), done) in encoded.zip(owners).zip(1..) {
        let (_, vector) = encoded?;
        let sums = sums.get_or_insert_with(|| Array2::<f32>::zeros((labels.len(), vector.len())));
        sums.row_mut(owner).scaled_add(1.0, &vector);
        progress.report("embedding mentions", done, total);
    }
    let mut vectors = normalised(sums.unwrap_or_default());
    let uncentred = LabelVectors::new(labels, vectors.clone())?;
    let (covered, rows) = uncentred.covered();
    if let Some(mean) = rows.mean_axis(Axis(0)).filter(|_| covered.len() > 1) {
        covered.iter().for_each(|id| vectors.row_mut(id.index()).scaled_add(-1.0, &mean));
    }
    Ok(LabelVectors::new(labels, vectors)?)
}

/// ConCN's fine-tuning: draws together the masked mentions of labels that share a property.
///
/// A property is any text, such as a WordNet hypernym or a ConceptNet relation and its object.
pub fn train_concn(
    backbone: &Backbone,
    corpus: &Corpus,
    properties: &[(LabelId, String)],
    steps: usize,
    (settings, runtime): (&TrainSettings, &Runtime),
    progress: &dyn Progress,
) -> Result<Weights> {
    const PAIRS: usize = 32;
    let mut holders = BTreeMap::<&str, Vec<LabelId>>::new();
    for (id, property) in properties.iter().filter(|(id, _)| !corpus.mentions(*id).is_empty()) {
        holders.entry(property).or_default().push(*id);
    }
    let groups: Vec<_> = holders.into_values().filter(|holders| holders.len() > 1).collect();
    if groups.len() < 2 {
        return Err(Error::Invalid(
            "fewer than two properties are shared by labels of the corpus".into(),
        ));
    }
    let mut trainer = ContrastiveTrainer::new(backbone, settings, runtime, steps)?;
    let mut rng = Rng::with_seed(settings.seed);
    for step in 1..=steps {
        let mut pairs: Vec<[&Mention; 2]> = Vec::new();
        for group in rng.choose_multiple(&groups, PAIRS) {
            let two = rng.choose_multiple(group, 2);
            pairs.push(
                [two[0], two[1]]
                    .map(|&id| &corpus.mentions(id)[rng.usize(..corpus.mentions(id).len())]),
            );
        }
        trainer.step(&pairs)?;
        progress.report("fine-tuning", step as u64, steps as u64);
    }
    Ok(trainer.weights()?)
}
