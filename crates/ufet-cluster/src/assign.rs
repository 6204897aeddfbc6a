//! From the exemplars that propagation found to a cluster for every point.

use rayon::prelude::*;

use crate::Points;
use crate::graph::Edge;

/// Each point's exemplar: scikit-learn's assignment, re-election and assignment. Each assignment
/// also merges the exemplars that a tie kept apart.
pub(crate) fn assign(
    points: &Points,
    rows: &[&[Edge]],
    preference: f32,
    chosen: Vec<bool>,
) -> Vec<usize> {
    let settle = |mut chosen: Vec<bool>| {
        let clusters = members(&join(rows, &mut chosen));
        dissolve_needless(rows, preference, clusters, &mut chosen);
        join(rows, &mut chosen)
    };
    let elect = |members: &Vec<usize>| {
        let ranked = members.iter().zip(points.attraction(members)).rev();
        ranked.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(&member, _)| member)
    };
    let mut elected = vec![false; rows.len()];
    for point in members(&settle(chosen)).par_iter().filter_map(elect).collect::<Vec<_>>() {
        elected[point] = true;
    }
    settle(elected)
}

/// Rounds that never settle can stop with a whole group short of an exemplar. This gives each
/// cluster the one further exemplar that raises net similarity most, until none does.
pub(crate) fn repair(
    points: &Points,
    rows: &[&[Edge]],
    preference: f32,
    mut exemplars: Vec<usize>,
) -> Vec<usize> {
    const PASSES: usize = 8;
    for _ in 0..PASSES {
        let mut chosen: Vec<bool> = exemplars.iter().enumerate().map(|(p, &e)| p == e).collect();
        let mut gains = vec![0.0; rows.len()];
        for (point, row) in rows.iter().enumerate().filter(|&(point, _)| !chosen[point]) {
            let now = nearest(row, &chosen).map_or(preference, |edge| edge.similarity);
            gains[point] += preference - now;
            let better = row.iter().take_while(|edge| edge.similarity > now);
            better.for_each(|edge| gains[edge.to as usize] += edge.similarity - now);
        }
        let best = |cluster: Vec<usize>| {
            cluster.into_iter().max_by(|&a, &b| gains[a].total_cmp(&gains[b]))
        };
        let mut added: Vec<_> = members(&exemplars).into_iter().filter_map(best).collect();
        added.retain(|&point| gains[point] > 0.0);
        if added.is_empty() {
            break;
        }
        added.into_iter().for_each(|point| chosen[point] = true);
        exemplars = assign(points, rows, preference, chosen);
    }
    exemplars
}

/// The members of each point's cluster; none unless it is an exemplar.
pub(crate) fn members(exemplars: &[usize]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); exemplars.len()];
    exemplars.iter().enumerate().for_each(|(point, &exemplar)| members[exemplar].push(point));
    members
}

fn nearest<'a>(row: &'a [Edge], chosen: &[bool]) -> Option<&'a Edge> {
    row.iter().find(|edge| chosen[edge.to as usize])
}

/// Each point's most similar exemplar. One that has none in reach does best as its own.
fn join(rows: &[&[Edge]], chosen: &mut [bool]) -> Vec<usize> {
    for (point, row) in rows.iter().enumerate() {
        chosen[point] = chosen[point] || nearest(row, chosen).is_none();
    }
    let exemplar = |(point, row): (usize, &&[Edge])| {
        nearest(row, chosen).filter(|_| !chosen[point]).map_or(point, |edge| edge.to as usize)
    };
    rows.iter().enumerate().map(exemplar).collect()
}

/// Drops each exemplar whose cluster does as well among the others. Mutual nearest points send
/// each other equal messages for ever, and would otherwise both stay exemplars.
fn dissolve_needless(
    rows: &[&[Edge]],
    preference: f32,
    mut members: Vec<Vec<usize>>,
    chosen: &mut [bool],
) {
    for exemplar in 0..rows.len() {
        let cluster = members[exemplar].clone();
        if cluster.is_empty() {
            continue;
        }
        let worth =
            |point: usize| nearest(rows[point], chosen).map_or(preference, |e| e.similarity);
        let now = cluster.iter().map(|&p| if p == exemplar { preference } else { worth(p) });
        let now: f64 = now.map(f64::from).sum();
        chosen[exemplar] = false;
        let moves: Option<Vec<_>> = cluster.iter().map(|&p| nearest(rows[p], chosen)).collect();
        let total = |moves: &Vec<&Edge>| moves.iter().map(|e| f64::from(e.similarity)).sum::<f64>();
        match moves.filter(|moves| total(moves) >= now) {
            Some(moves) => {
                cluster.iter().zip(moves).for_each(|(&p, edge)| members[edge.to as usize].push(p));
            }
            None => chosen[exemplar] = true,
        }
    }
}
