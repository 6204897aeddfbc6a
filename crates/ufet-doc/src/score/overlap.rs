//! How the gold's entities and the system's share mentions, and their best alignment.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;
use petgraph::unionfind::UnionFind;

use crate::rufes::Row;

pub(super) struct Overlap<'a> {
    /// The gold's entities and then the system's, each as its mentions.
    pub sides: [Vec<Vec<&'a Row>>; 2],
    /// The mentions that a gold and a system entity share, where there are any.
    pub shared: BTreeMap<[usize; 2], usize>,
}

impl<'a> Overlap<'a> {
    /// Groups rows by `entity`. Two mentions are the same if their places and `detail` are.
    pub fn new<E: Hash + Eq, D: PartialEq>(
        gold: &[&'a Row],
        system: &[&'a Row],
        entity: impl Fn(&Row) -> E,
        detail: impl Fn(&Row) -> D,
    ) -> Self {
        let [(gold, in_gold), (system, in_system)] = [gold, system].map(|rows| {
            let (mut entities, mut numbers, mut places) =
                (Vec::new(), HashMap::new(), HashMap::new());
            for &row in rows {
                places.entry((&row.document, &row.span)).or_insert_with(|| {
                    let number =
                        *numbers.entry((&row.document, entity(row))).or_insert(entities.len());
                    entities.resize(entities.len().max(number + 1), Vec::new());
                    entities[number].push(row);
                    (number, detail(row))
                });
            }
            (entities, places)
        });
        let mut shared = BTreeMap::new();
        for (place, (ours, detail)) in &in_gold {
            if let Some((theirs, _)) = in_system.get(place).filter(|other| other.1 == *detail) {
                *shared.entry([*ours, *theirs]).or_default() += 1;
            }
        }
        Self { sides: [gold, system], shared }
    }

    pub fn size(&self, side: usize, entity: usize) -> f64 {
        self.sides[side][entity].len() as f64
    }

    /// The one-to-one pairs with the greatest total `worth`, each with its own.
    pub fn align(&self, worth: impl Fn([usize; 2], f64) -> f64) -> Vec<([usize; 2], f64)> {
        // Entities that no chain of shared mentions joins are aligned apart, which keeps it quick.
        let offset = self.sides[0].len();
        let mut joined = UnionFind::new(offset + self.sides[1].len());
        for [gold, system] in self.shared.keys() {
            joined.union(*gold, offset + system);
        }
        let mut groups = BTreeMap::<usize, BTreeMap<[usize; 2], f64>>::new();
        for (&pair, &count) in &self.shared {
            groups
                .entry(joined.find_mut(pair[0]))
                .or_default()
                .insert(pair, worth(pair, count as f64));
        }
        groups.values().flat_map(align_group).collect()
    }
}

fn align_group(worths: &BTreeMap<[usize; 2], f64>) -> Vec<([usize; 2], f64)> {
    let members = [0, 1].map(|side| {
        let mut members: Vec<usize> = worths.keys().map(|pair| pair[side]).collect();
        members.sort_unstable();
        members.dedup();
        members
    });
    // The solver wants integers, and no more rows than columns.
    let turned = members[0].len() > members[1].len();
    let [rows, columns] = [&members[usize::from(turned)], &members[usize::from(!turned)]];
    let pair = |(row, column): (usize, usize)| {
        if turned { [columns[column], rows[row]] } else { [rows[row], columns[column]] }
    };
    let weight = |cell| worths.get(&pair(cell)).map_or(0, |worth| (worth * 1e9) as i64);
    let (_, chosen) = kuhn_munkres(&Matrix::from_fn(rows.len(), columns.len(), weight));
    chosen
        .into_iter()
        .enumerate()
        .filter_map(|cell| Some((pair(cell), *worths.get(&pair(cell))?)))
        .collect()
}
