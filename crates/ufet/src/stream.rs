//! Streams, worked through a part at a time.

use ufet_core::Mention;

use crate::Result;

/// The most items that are held at once. A part of mentions is sorted by length into batches.
const PART: usize = 1024;
const MENTION_BYTES: usize = 64 << 20;

/// Groups `items` into parts, each of which ends once their `size`s reach `bytes`.
pub(crate) fn parts<T>(
    items: impl IntoIterator<Item = T>,
    size: impl Fn(&T) -> usize,
    bytes: usize,
) -> impl Iterator<Item = Vec<T>> {
    let mut items = items.into_iter().fuse();
    std::iter::from_fn(move || {
        let (mut part, mut held) = (Vec::new(), 0);
        while part.len() < PART
            && held < bytes
            && let Some(item) = items.next()
        {
            held += size(&item);
            part.push(item);
        }
        Some(part).filter(|part| !part.is_empty())
    })
}

/// A part's results one by one, or its error.
pub(crate) fn spread<T>(results: Result<impl IntoIterator<Item = T>>) -> Vec<Result<T>> {
    results.map_or_else(|error| vec![Err(error)], |all| all.into_iter().map(Ok).collect())
}

/// Applies `work` to a stream of mentions. Each comes back with its result.
pub(crate) fn in_parts<M: AsRef<Mention>, T>(
    mentions: impl IntoIterator<Item = M>,
    work: impl Fn(&[M]) -> Result<Vec<T>>,
) -> impl Iterator<Item = Result<(M, T)>> {
    parts(mentions, |mention| mention.as_ref().text().len(), MENTION_BYTES)
        .flat_map(move |part| spread(work(&part).map(|results| part.into_iter().zip(results))))
}
