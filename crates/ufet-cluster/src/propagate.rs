//! The message passing of Frey and Dueck (2007).
//!
//! Availabilities are never positive, so an edge less similar than its point's second-best offer
//! is not among the best two, and its responsibility stays negative. Such an edge needs no
//! messages of its own: its availability is the one that its target offers to all, and its
//! responsibility is its similarity less a bar that its point sets for all. So each point holds
//! messages only for a prefix of its edges, which grows and shrinks with the need.

use fastrand::Rng;
use rayon::prelude::*;

use crate::Settings;
use crate::graph::Edge;

/// Rows are summed in this many fixed blocks, so that the threads' number cannot change a sum.
const BLOCKS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Messages {
    responsibility: f32,
    availability: f32,
}

struct Point<'a> {
    edges: &'a [Edge],
    preference: f32,
    own: Messages,
    /// For the first edges.
    messages: Vec<Messages>,
    /// The damped best offer.
    bar: f32,
}

/// What a candidate exemplar tells every point.
#[derive(Clone, Copy, Default)]
struct Offer {
    /// Its own responsibility plus the positive ones that it received.
    evidence: f32,
    /// Its availability to a point that has sent it nothing positive.
    availability: f32,
}

#[derive(Clone, Copy)]
struct Round {
    damping: f32,
    /// The total weight of earlier rounds in a damped message.
    warmth: f32,
    /// Messages this close to the shared ones are dropped.
    tolerance: f32,
}

impl Round {
    fn damp(self, old: f32, new: f32) -> f32 {
        self.damping * old + (1.0 - self.damping) * new
    }
}

impl Point<'_> {
    /// Takes the last round's availabilities, then adds new positive responsibilities to `support`.
    fn exchange(&mut self, offers: &[Offer], round: Round, support: &mut [f32]) {
        let mut best = (self.own.availability + self.preference, None);
        let mut second = f32::MIN;
        let mut rank = |index, value: f32, second: &mut f32| {
            if value > *second {
                *second = value.min(best.0);
                if value > best.0 {
                    best = (value, Some(index));
                }
            }
        };
        for (index, (held, edge)) in self.messages.iter_mut().zip(self.edges).enumerate() {
            let others = offers[edge.to as usize].evidence - positive(held.responsibility);
            held.availability = round.damp(held.availability, others - positive(others));
            rank(index, held.availability + edge.similarity, &mut second);
        }
        let shared = |edge: &Edge, warmth: f32, bar: f32| Messages {
            responsibility: warmth * edge.similarity - bar,
            availability: offers[edge.to as usize].availability,
        };
        while let Some(edge) = self.edges.get(self.messages.len()).filter(|e| e.similarity > second)
        {
            let held = shared(edge, round.warmth, self.bar);
            rank(self.messages.len(), held.availability + edge.similarity, &mut second);
            self.messages.push(held);
        }

        let (first, chosen) = best;
        // With no edge there is no second offer; the point is its own exemplar whatever is sent.
        let second = if self.edges.is_empty() { first } else { second };
        let rival = |index| if index == chosen { second } else { first };
        self.own.responsibility =
            round.damp(self.own.responsibility, self.preference - rival(None));
        for (index, (held, edge)) in self.messages.iter_mut().zip(self.edges).enumerate() {
            held.responsibility =
                round.damp(held.responsibility, edge.similarity - rival(Some(index)));
            support[edge.to as usize] += positive(held.responsibility);
        }
        self.bar = round.damp(self.bar, first);

        let warmth = round.damp(round.warmth, 1.0);
        while let Some(held) = self.messages.last() {
            let edge = &self.edges[self.messages.len() - 1];
            let shared = shared(edge, warmth, self.bar);
            let close = |a: f32, b: f32| (a - b).abs() <= round.tolerance;
            if edge.similarity >= second
                || held.responsibility.max(shared.responsibility) > 0.0
                || !close(held.responsibility, shared.responsibility)
                || !close(held.availability, shared.availability)
            {
                break;
            }
            self.messages.pop();
        }
    }
}

fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

pub(crate) struct Outcome {
    pub exemplars: Vec<bool>,
    pub rounds: usize,
    pub converged: bool,
}

pub(crate) fn propagate(
    rows: &[&[Edge]],
    preference: f32,
    damping: f32,
    settings: &Settings,
) -> Outcome {
    let count = rows.len();
    let nearest = rows.iter().filter_map(|row| row.first());
    let spread = nearest.map(|edge| edge.similarity - preference).fold(0.0, f32::max);
    let noise = 1e-6 * spread.max(preference.abs());
    let mut rng = Rng::with_seed(settings.seed);
    let point = |&edges| {
        let preference = preference - noise * rng.f32();
        Point { edges, preference, own: Messages::default(), messages: Vec::new(), bar: 0.0 }
    };
    let mut points: Vec<Point> = rows.iter().map(point).collect();
    let block = count.div_ceil(BLOCKS).max(1024);
    let mut supports = vec![vec![0.0; count]; count.div_ceil(block)];
    let mut offers = vec![Offer::default(); count];
    let mut round = Round { damping, warmth: 0.0, tolerance: noise };
    let mut outcome = Outcome { exemplars: vec![false; count], rounds: 0, converged: count == 0 };
    let mut stable = 0;

    while outcome.rounds < settings.max_rounds && !outcome.converged {
        points.par_chunks_mut(block).zip(&mut supports).with_max_len(1).for_each(
            |(points, support)| {
                support.fill(0.0);
                points.iter_mut().for_each(|point| point.exchange(&offers, round, support));
            },
        );
        let mut changed = false;
        for (at, (point, offer)) in points.iter_mut().zip(&mut offers).enumerate() {
            let support: f32 = supports.iter().map(|block| block[at]).sum();
            point.own.availability = round.damp(point.own.availability, support);
            offer.evidence = point.own.responsibility + support;
            offer.availability = round.damp(offer.availability, offer.evidence.min(0.0));
            // An exact tie hovers about 0 for ever, so it counts as an exemplar until assignment.
            let exemplar = point.own.availability + point.own.responsibility > -1000.0 * noise;
            let exemplar = exemplar || point.edges.is_empty();
            changed |= std::mem::replace(&mut outcome.exemplars[at], exemplar) != exemplar;
        }
        round.warmth = round.damp(round.warmth, 1.0);
        stable = if changed { 1 } else { stable + 1 };
        outcome.rounds += 1;
        // Under heavy damping the exemplars can stand still before the messages have grown.
        outcome.converged = stable >= settings.stable_rounds
            && round.warmth > 0.99
            && outcome.exemplars.contains(&true);
    }
    outcome
}
