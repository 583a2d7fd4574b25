//! Predicting each centre's target from its nearest other rows, for sixteen candidates to a vector.
//!
//! No operation is fused and no sum crosses lanes, so every CPU gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::sample::Sample;
use crate::error::Result;
use crate::relation::bits;
use crate::run::Run;

const LANES: usize = 16;
const MOST_CENTRES: usize = 1536;
/// Neighbours under one more feature are sought among about this many nearest under the chosen ones.
const SHORTLIST: usize = 256;
const CENTRES_PER_TASK: usize = 32;

/// How well one subset predicts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Score {
    /// One minus the squared error as a share of that of always predicting the mean.
    pub skill: f64,
    /// How many standard errors the predictions agree with the target by.
    pub evidence: f64,
}

/// Sixteen candidates, row by row.
struct Block {
    rows: Vec<[f32; LANES]>,
    caps: [f32; LANES],
}

/// For each lane: the squared error, and the sum and the sum of squares of the agreement.
type Sums = [[f32; LANES]; 3];

pub struct Predictor<'a> {
    run: &'a Run<'a>,
    sample: &'a Sample,
    /// The effective numbers of neighbours whose errors are averaged, falling.
    sizes: [f32; 2],
    centres: usize,
    /// The error of predicting the mean, over the centres.
    baseline: f64,
}

impl<'a> Predictor<'a> {
    pub fn new(run: &'a Run<'a>, sample: &'a Sample) -> Self {
        let (rows, targets) = (sample.n_rows() as f64, &sample.targets);
        let size = (0.6 * rows.sqrt()).max(6.0).min(targets.class_size).max(1.5) as f32;
        let centres = sample.n_rows().min(MOST_CENTRES);
        let squares: f64 = targets.means.iter().map(|&mean| f64::from(mean).powi(2)).sum();
        let error =
            |&(slot, value): &(u32, f32)| f64::from(value * (value - 2.0 * targets.means[slot as usize]));
        let baseline = squares * centres as f64
            + targets.entries[..targets.starts[centres]].iter().map(error).sum::<f64>();
        Self { run, sample, sizes: [2.0 * size, 0.7 * size], centres, baseline: baseline.max(1e-9) }
    }

    /// About the standard error of a useless feature's skill.
    pub fn noise(&self) -> f64 {
        let slots = self.sample.targets.means.len().max(1) as f64;
        (f64::from(self.sizes[1]) * self.centres as f64 * slots).sqrt().recip()
    }

    /// The score of `chosen` alone.
    pub fn score(&self, chosen: &[usize]) -> Result<Score> {
        Ok(self.score_blocks(chosen, &[self.block(&[])])?[0])
    }

    /// The score of `chosen` with each of `candidates`.
    pub fn score_with(&self, chosen: &[usize], candidates: &[usize]) -> Result<Vec<Score>> {
        self.run.count_evaluations(candidates.len());
        let blocks = self.run.map(candidates.chunks(LANES), |candidates| Ok(self.block(candidates)))?;
        let mut scores = self.score_blocks(chosen, &blocks)?;
        scores.truncate(candidates.len());
        Ok(scores)
    }

    fn block(&self, candidates: &[usize]) -> Block {
        let mut block = Block { rows: vec![[0.0; LANES]; self.sample.n_rows()], caps: [0.0; LANES] };
        for (lane, feature) in
            candidates.iter().map(|&candidate| &self.sample.features[candidate]).enumerate()
        {
            block.rows.iter_mut().zip(&feature.values).for_each(|(row, &value)| row[lane] = value);
            block.caps[lane] = feature.cap;
        }
        block
    }

    fn score_blocks(&self, chosen: &[usize], blocks: &[Block]) -> Result<Vec<Score>> {
        let parts = self.run.map((0..self.centres).step_by(CENTRES_PER_TASK), |first| {
            let centres = first..(first + CENTRES_PER_TASK).min(self.centres);
            dispatch!(self.run.level, simd => self.sum_over(simd, centres, chosen, blocks))
        })?;
        let score = |at: usize| {
            let total = |sum: usize| {
                parts.iter().map(|part| f64::from(part[at / LANES][sum][at % LANES])).sum::<f64>()
            };
            // Each pair of neighbours agrees twice, once from either side.
            Score {
                skill: 1.0 - total(0) / self.baseline,
                evidence: total(1) / (2.0 * total(2)).sqrt().max(1e-9),
            }
        };
        Ok((0..blocks.len() * LANES).map(score).collect())
    }

    #[inline(always)]
    fn sum_over<S: Simd>(
        &self,
        simd: S,
        centres: std::ops::Range<usize>,
        chosen: &[usize],
        blocks: &[Block],
    ) -> Result<Vec<Sums>> {
        let (targets, zero) = (&self.sample.targets, f32x16::splat(simd, 0.0));
        let mut sums = vec![[[0.0; LANES]; 3]; blocks.len()];
        let (mut shortlist, mut distances) = (Shortlist::default(), Vec::new());
        let mut predictions = vec![[zero; 2]; targets.means.len()];
        let mut own = vec![0.0; targets.means.len()];
        for centre in centres {
            self.run.check()?;
            shortlist.fill(simd, self.sample, centre, chosen);
            targets.of(centre).iter().for_each(|&(slot, value)| own[slot as usize] = value);
            distances.resize(shortlist.rows.len(), zero);
            for (block, sums) in blocks.iter().zip(&mut sums) {
                let (ours, caps) =
                    (f32x16::load_array(simd, block.rows[centre]), f32x16::load_array(simd, block.caps));
                for (distance, &(row, base)) in distances.iter_mut().zip(&shortlist.rows) {
                    let gap = f32x16::load_array(simd, block.rows[row as usize]) - ours;
                    *distance = (gap * gap).min(caps) + base;
                }
                let wide = reach(simd, &distances, f32x16::splat(simd, f32::MAX), self.sizes[0], 4);
                let narrow = reach(simd, &distances, wide, self.sizes[1], 2);
                let mut totals = [zero; 2];
                predictions.fill([zero; 2]);
                for (&distance, &(row, _)) in distances.iter().zip(&shortlist.rows) {
                    let weights = [(wide - distance).max(zero), (narrow - distance).max(zero)];
                    totals = [totals[0] + weights[0], totals[1] + weights[1]];
                    for &(slot, value) in targets.of(row as usize) {
                        let sums = &mut predictions[slot as usize];
                        *sums = [sums[0] + weights[0] * value, sums[1] + weights[1] * value];
                    }
                }
                let shares = [totals[0].max(1e-20).recip(), totals[1].max(1e-20).recip()];
                let (mut error, mut agreement) = (zero, zero);
                for ((sums, &own), &mean) in predictions.iter().zip(&own).zip(&targets.means) {
                    let guesses = [sums[0] * shares[0], sums[1] * shares[1]];
                    error += ((guesses[0] - own) * (guesses[0] - own)
                        + (guesses[1] - own) * (guesses[1] - own))
                        * 0.5;
                    agreement += (guesses[0] - mean) * (own - mean);
                }
                for (sum, more) in sums.iter_mut().zip([error, agreement, agreement * agreement]) {
                    (f32x16::load_array(simd, *sum) + more).store_array(sum);
                }
            }
            targets.of(centre).iter().for_each(|&(slot, _)| own[slot as usize] = 0.0);
        }
        Ok(sums)
    }
}

/// The reach `h` at which the weights `max(0, h - distance)` are worth `size` equal neighbours.
/// Each step solves for the rows within the last reach, so it closes in from above. Tied rows weigh alike.
#[inline(always)]
fn reach<S: Simd>(
    simd: S,
    distances: &[f32x16<S>],
    mut reach: f32x16<S>,
    size: f32,
    steps: usize,
) -> f32x16<S> {
    let zero = f32x16::splat(simd, 0.0);
    for _ in 0..steps {
        let (mut count, mut sum, mut squares) = (zero, zero, zero);
        for &distance in distances {
            let within = distance.simd_lt(reach);
            count = within.select(count + 1.0, count);
            sum = within.select(sum + distance, sum);
            squares = within.select(squares + distance * distance, squares);
        }
        let mean = sum / count;
        let variance = (squares / count - mean * mean).max(zero);
        let next = mean * 1.001 + (variance * size / (count - size).max(0.5)).sqrt() + 1e-6;
        reach = next.min(reach);
    }
    reach
}

/// A centre's nearest other rows under the chosen features, with their distances.
#[derive(Default)]
struct Shortlist {
    rows: Vec<(u32, f32)>,
    distances: Vec<f32>,
    probes: Vec<u32>,
}

impl Shortlist {
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, sample: &Sample, centre: usize, chosen: &[usize]) {
        let rows = sample.n_rows();
        self.distances.clear();
        self.distances.resize(rows, 0.0);
        for feature in chosen.iter().map(|&feature| &sample.features[feature]) {
            let (ours, cap) = (feature.values[centre], feature.cap);
            for (distance, value) in self.distances.iter_mut().zip(&feature.values) {
                let square = (value - ours) * (value - ours);
                *distance += if square < cap { square } else { cap };
            }
        }
        self.distances[centre] = f32::INFINITY;
        // The rows are in random order, so the first few show where to cut.
        let probes = rows.min(2 * SHORTLIST);
        self.probes.clear();
        self.probes.extend(self.distances[..probes].iter().map(|distance| distance.to_bits()));
        let cut =
            f32::from_bits(*self.probes.select_nth_unstable((SHORTLIST * probes / rows).min(probes - 2)).1);
        self.distances.resize(rows.next_multiple_of(LANES), f32::INFINITY);
        self.rows.clear();
        let vectors = self.distances.as_chunks::<LANES>().0;
        for (at, vector) in vectors.iter().enumerate() {
            let nearer = f32x16::load_array(simd, *vector).simd_lt(cut).to_bitmask();
            self.rows.extend(bits(nearer).map(|lane| ((at * LANES + lane) as u32, vector[lane])));
        }
        // Rows tied at the cut fill what room is left, each centre taking its own.
        for at in (centre / LANES..vectors.len()).chain(0..centre / LANES) {
            let tied = f32x16::load_array(simd, vectors[at]).simd_eq(cut).to_bitmask();
            self.rows.extend(bits(tied).map(|lane| ((at * LANES + lane) as u32, cut)));
            if self.rows.len() > SHORTLIST {
                break;
            }
        }
    }
}
