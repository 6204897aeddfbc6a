//! Whole documents: find the mentions, link them, and type each entity.

mod builder;
mod chooser;
mod examples;
mod indexing;
mod prototypes;

use std::ops::Range;

use ufet_core::{Class, Progress, Scores};
use ufet_doc::rufes::Kind;
use ufet_doc::{Annotation, Document, Entity, Linker, Reference, Sentence, segment};
use ufet_retrieve::Vote;

pub use self::builder::{AnnotatorBuilder, Method};
use self::examples::ByExample;
use self::prototypes::ByPrototype;
use crate::tagger::{self, Found, Tagger};
use crate::{Error, Model, Result};

/// The words on each side of a mention that the typer is shown. A noun says much by itself.
fn context_words(kind: Kind) -> usize {
    if kind == Kind::Nominal { 6 } else { 12 }
}

/// What is kept of a mention once its sentence has been read. Ranges are of bytes.
struct Sighting {
    reference: Reference,
    head: Range<usize>,
    phrase: Range<usize>,
    context: Range<usize>,
    modifier: bool,
    classes: [f32; 3],
    class: Option<Class>,
    /// The tagger's own scores for the labels.
    scores: Option<Scores<'static>>,
    vote: Option<Vote>,
}

/// The mentions of one entity, with their text.
struct Cluster<'a> {
    text: &'a str,
    all: Vec<&'a Sighting>,
}

impl Cluster<'_> {
    /// The mentions that say what it is: a pronoun does so only for want of any other.
    fn telling(&self) -> Vec<&Sighting> {
        let is_pronoun = |sighting: &Sighting| sighting.reference.kind == Kind::Pronoun;
        let only_pronouns = self.all.iter().all(|sighting| is_pronoun(sighting));
        self.all.iter().copied().filter(|sighting| only_pronouns || !is_pronoun(sighting)).collect()
    }
}

/// Finds, links and types the entities of plain texts. It is `Send + Sync`: load one and share it.
///
/// ```
/// let annotator = ufet::Annotator::builtin()?;
/// let text = "Amara Obi runs a bakery in Leeds. She opened it in 2019.";
/// let entities = annotator.annotate(text)?;
/// assert_eq!((entities[0].name(text), entities[0].mentions.len()), ("Amara Obi", 2));
/// assert_eq!(entities[0].types[0].label, "person");
/// # Ok::<(), ufet::Error>(())
/// ```
pub struct Annotator {
    tagger: Tagger,
    prototypes: Option<ByPrototype>,
    examples: Option<ByExample>,
}

impl Annotator {
    /// The built-in model, which gives every entity its ultra-fine types.
    pub fn builtin() -> Result<Self> {
        Self::builder(Model::builtin()?).build()
    }

    /// Starts from `model`, with no ontology, on the fastest device and precision at hand.
    pub fn builder(model: Model) -> AnnotatorBuilder {
        AnnotatorBuilder::new(model)
    }

    /// A text's entities, in the order of their first mentions. Spans count its bytes.
    pub fn annotate(&self, text: &str) -> Result<Vec<Entity>> {
        Ok(self.entities(&[text], &())?.swap_remove(0))
    }

    /// Annotates several documents, which is faster for short ones than one at a time.
    pub fn annotate_batch(
        &self,
        documents: Vec<Document>,
        progress: &dyn Progress,
    ) -> Result<Vec<Annotation>> {
        let entities =
            self.entities(&Vec::from_iter(documents.iter().map(|d| &*d.text)), progress)?;
        Ok(documents
            .into_iter()
            .zip(entities)
            .map(|(document, entities)| Annotation { document, entities })
            .collect())
    }

    /// Annotates a stream of any length, a few documents at a time.
    pub fn annotate_stream(
        &self,
        documents: impl IntoIterator<Item = Document>,
        progress: &dyn Progress,
    ) -> impl Iterator<Item = Result<Annotation>> {
        const PART_BYTES: usize = 32_000;
        let parts = crate::stream::parts(documents, |document| document.text.len(), PART_BYTES);
        parts.flat_map(|part| crate::stream::spread(self.annotate_batch(part, progress)))
    }

    /// Each text's mentions, and which of them belong together.
    fn read(
        &self,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<Vec<(Vec<Sighting>, Linker)>> {
        if texts.iter().any(|text| text.len() > Document::MAX_BYTES) {
            return Err(Error::Invalid(format!(
                "a document is over {} MiB",
                Document::MAX_BYTES >> 20
            )));
        }
        let (total, mut done) = (texts.iter().map(|text| text.len() as u64).sum::<u64>() / 1000, 0);
        let mut read = Vec::from_iter(texts.iter().map(|_| (Vec::new(), Linker::default())));
        let mut all = texts
            .iter()
            .zip(0..)
            .flat_map(|(text, at)| segment(text).map(move |s| (at, s)))
            .peekable();
        while all.peek().is_some() {
            let (owners, mut sentences): (Vec<usize>, Vec<_>) =
                all.by_ref().take(tagger::PART).unzip();
            let found = self.tagger.find(&mut sentences)?;
            let mut sightings = self.sight(&sentences, &found)?.into_iter();
            for ((owner, sentence), found) in owners.into_iter().zip(&sentences).zip(found) {
                read[owner].0.extend(sightings.by_ref().take(found.len()));
                read[owner].1.add(sentence, found.into_iter().map(|f| (f.candidate, f.traits)));
                done += sentence.span().len() as u64;
            }
            progress.report("finding mentions (kB)", done / 1000, total);
        }
        Ok(read)
    }

    fn sight(&self, sentences: &[Sentence], found: &[Vec<Found>]) -> Result<Vec<Sighting>> {
        let all = Vec::from_iter(found.iter().flatten());
        let scores = self.prototypes.as_ref().map(|typer| typer.glance(&self.tagger, &all));
        let mut scores = scores.transpose()?.into_iter().flatten();
        let mut votes =
            self.examples.as_ref().map(|voter| voter.vote(&all)).transpose()?.into_iter().flatten();
        let placed = sentences
            .iter()
            .zip(found)
            .flat_map(|(sentence, found)| found.iter().map(move |f| (sentence, f)));
        let sighting = |(sentence, Found { candidate, traits, .. }): (&Sentence, &Found)| {
            let (Range { start, end }, reach) =
                (candidate.phrase.clone(), context_words(candidate.kind));
            Sighting {
                reference: Reference {
                    span: sentence.bytes(candidate.words.clone()),
                    kind: candidate.kind,
                },
                head: sentence.words[candidate.head].span.clone(),
                phrase: sentence.bytes(start..end),
                context: sentence
                    .bytes(start.saturating_sub(reach)..sentence.words.len().min(end + reach)),
                modifier: candidate.modifier,
                classes: traits.classes,
                class: traits.class(),
                scores: scores.next(),
                vote: votes.next(),
            }
        };
        Ok(placed.map(sighting).collect())
    }

    fn entities(&self, texts: &[&str], progress: &dyn Progress) -> Result<Vec<Vec<Entity>>> {
        let (sightings, linkers): (Vec<_>, Vec<_>) =
            self.read(texts, progress)?.into_iter().unzip();
        let (mut owners, mut clusters) = (Vec::new(), Vec::new());
        for (owner, linker) in linkers.into_iter().enumerate() {
            for mentions in linker.entities() {
                let all = mentions.into_iter().map(|at| &sightings[owner][at]).collect();
                owners.push(owner);
                clusters.push(Cluster { text: texts[owner], all });
            }
        }
        let mut types = match &self.prototypes {
            Some(typer) => typer.types(&clusters, progress)?,
            None => vec![Vec::new(); clusters.len()],
        };
        if let Some(voter) = &self.examples {
            clusters
                .iter()
                .zip(&mut types)
                .for_each(|(cluster, types)| voter.revise(cluster, types));
        }
        let mut entities = vec![Vec::new(); texts.len()];
        for ((owner, cluster), types) in
            owners.into_iter().zip(clusters).zip(types).filter(|(_, types)| !types.is_empty())
        {
            let mentions = cluster.all.iter().map(|sighting| sighting.reference.clone()).collect();
            entities[owner].push(Entity { mentions, types });
        }
        Ok(entities)
    }
}
