//! Documents with their mentions marked.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use askama::Template;
use ufet::doc::{Annotation, Entity};

/// A stretch of text, and the innermost mention's entity, numbered from 1.
struct Stretch<'a> {
    text: &'a str,
    entity: Option<(usize, &'a Entity)>,
}

#[derive(Template)]
#[template(path = "article.html")]
struct Article<'a> {
    id: &'a str,
    text: &'a str,
    stretches: Vec<Stretch<'a>>,
    /// The most mentioned first.
    entities: Vec<(usize, &'a Entity)>,
}

impl Article<'_> {
    /// Entities of one class share a colour, and so do others with the same first type.
    fn hue(&self, entity: &Entity) -> u32 {
        let label = entity.types.first().map_or("", |first| &first.label);
        match entity
            .types
            .iter()
            .take(4)
            .find_map(|kept| ufet::core::Class::containing(&kept.label))
        {
            Some(class) => [210, 28, 135][class as usize],
            None => 250 + label.bytes().fold(0, |hue, byte| (hue * 31 + u32::from(byte)) % 110),
        }
    }

    fn labels(&self, entity: &Entity) -> String {
        Vec::from_iter(entity.types.iter().map(|kept| &*kept.label)).join(", ")
    }

    /// The different words that it is mentioned by.
    fn wordings(&self, entity: &Entity) -> String {
        let mut seen = BTreeSet::new();
        let all = entity.mentions.iter().map(|mention| &self.text[mention.span.clone()]);
        Vec::from_iter(all.filter(|words| seen.insert(words.to_lowercase()))).join(" · ")
    }
}

/// What stands before the articles, and after them.
pub fn frame() -> Result<(String, String)> {
    #[derive(Template)]
    #[template(path = "documents.html")]
    struct Frame;
    let page = Frame.render()?;
    let (head, tail) =
        page.split_once("<!-- articles -->").context("the page has no place for articles")?;
    Ok((head.into(), tail.into()))
}

pub fn article(Annotation { document, entities }: &Annotation) -> Result<String> {
    let mut entities = Vec::from_iter((1..).zip(entities));
    let mut mentions = Vec::from_iter(
        entities
            .iter()
            .flat_map(|&entity| entity.1.mentions.iter().map(move |m| (&m.span, entity))),
    );
    mentions.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let edges = BTreeSet::from_iter(
        mentions
            .iter()
            .flat_map(|(span, _)| [span.start, span.end])
            .chain([0, document.text.len()]),
    );
    let (mut ahead, mut open, mut stretches) =
        (mentions.into_iter().peekable(), Vec::new(), Vec::new());
    for (&start, &end) in edges.iter().zip(edges.iter().skip(1)) {
        open.extend(std::iter::from_fn(|| ahead.next_if(|(span, _)| span.start == start)));
        open.retain(|(span, _)| span.end > start);
        stretches.push(Stretch {
            text: &document.text[start..end],
            entity: open.last().map(|&(_, entity)| entity),
        });
    }
    entities.sort_by_key(|(_, entity)| std::cmp::Reverse(entity.mentions.len()));
    Ok(Article { id: &document.id, text: &document.text, stretches, entities }.render()?)
}
