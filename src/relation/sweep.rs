//! Neighbourhoods on one feature: a sort and a sliding window, with no pair of rows.

use std::cell::OnceCell;
use std::hint::select_unpredictable;

use super::difference::MARGIN;
use super::tally::{Hood, Need, Tally, Totals};
use crate::error::Result;
use crate::run::{Run, reserve};
use crate::table::{Cell, Classes, Column, columns_per_task, sorted};

/// What a column takes while it is sorted and swept.
const BYTES_PER_ROW: usize = 28;
/// Long columns are swept fewer at a time, to stay near this.
const BYTES_AT_ONCE: usize = 600 << 20;

/// For each radius, the totals of each of `count` columns on its own. Only a few columns exist at a time.
pub fn single_features(
    run: &Run,
    classes: &Classes,
    count: usize,
    column: impl Fn(usize) -> Column + Sync,
    radii: &[f64],
    tally: &impl Tally,
) -> Result<Vec<Totals>> {
    let rows: Vec<u32> = (0..classes.of_row.len() as u32).collect();
    let at_once = (BYTES_AT_ONCE / (BYTES_PER_ROW * rows.len())).max(1);
    let results = count.saturating_mul(radii.len() * tally.slots() * 32);
    reserve(
        "sorting the columns",
        results.saturating_add(at_once.min(run.threads()) * BYTES_PER_ROW * rows.len()),
    )?;
    let features: Vec<usize> = (0..count).collect();
    let mut parts = Vec::new();
    for wave in features.chunks(if at_once < run.threads() { at_once } else { count.max(1) }) {
        parts.extend(run.map(wave.chunks(columns_per_task(rows.len())), |features| {
            let mut totals = vec![Totals::new(features.len(), tally.slots()); radii.len()];
            let mut inside = vec![0; classes.count()];
            for (at, &feature) in features.iter().enumerate() {
                let column = column(feature);
                run.check()?;
                let sweep = Sweep::new(column, &rows, classes);
                for (totals, &radius) in totals.iter_mut().zip(radii) {
                    run.check()?;
                    let sums = totals.of_mut(at);
                    sweep.visit(radius, tally.need(), &mut inside, |hood| tally.add(sums, hood));
                }
            }
            Ok(totals.into_iter())
        })?);
    }
    run.count_evaluations(count * radii.len());
    Ok(radii
        .iter()
        .map(|_| Totals::concat(tally.slots(), parts.iter_mut().filter_map(Iterator::next)))
        .collect())
}

/// One column in order, ready for any radius.
pub struct Sweep<'a> {
    /// Widths and cap are still needed; the values only for intervals.
    column: Column,
    rows: &'a [u32],
    classes: &'a Classes,
    known: Vec<Cell>,
    missing: Vec<u32>,
    /// For each known cell, how far the nearest of another class is.
    margins: OnceCell<Vec<f64>>,
}

impl<'a> Sweep<'a> {
    /// `column` holds the cells of `rows`.
    pub fn new(mut column: Column, rows: &'a [u32], classes: &'a Classes) -> Self {
        let origin = |at: usize| (rows[at], classes.of_row[rows[at] as usize]);
        let known = if column.traits.wide { Vec::new() } else { sorted(&column.values, origin) };
        let cells = column.values.iter().zip(rows).take_while(|_| column.traits.gaps);
        let missing = cells.filter(|(value, _)| value.is_nan()).map(|(_, &row)| row).collect();
        if !column.traits.wide {
            column.values = Vec::new();
        }
        Self { column, rows, classes, known, missing, margins: OnceCell::new() }
    }

    /// Reports every row's neighbourhood. `inside` is scratch, a zero for each class, and is left so.
    #[inline(always)]
    pub fn visit(&self, radius: f64, need: Need, inside: &mut [u32], mut report: impl FnMut(Hood)) {
        let reach = if radius * MARGIN >= self.column.traits.cap { f64::INFINITY } else { radius * MARGIN };
        let class = |row: u32| self.classes.of_row[row as usize];
        let mut present = Vec::new();
        let list = |inside: &[u32], present: &mut Vec<(u32, u32)>| {
            if need == Need::Classes {
                present.clear();
                present.extend((0..).zip(inside.iter().copied()).filter(|&(_, count)| count > 0));
            }
        };
        // A row with a gap is every row's neighbour.
        if !self.missing.is_empty() || reach.is_infinite() {
            self.rows.iter().for_each(|&row| inside[class(row) as usize] += 1);
            list(inside, &mut present);
            for &row in if reach.is_infinite() { self.rows } else { &self.missing } {
                let hood = Hood::counts(row, class(row), inside[class(row) as usize], self.rows.len() as u32);
                report(Hood { classes: &present, ..hood });
            }
            self.rows.iter().for_each(|&row| inside[class(row) as usize] = 0);
            if reach.is_infinite() {
                return;
            }
        }
        self.missing.iter().for_each(|&row| inside[class(row) as usize] += 1);
        if self.column.traits.wide {
            self.visit_intervals(reach, inside, report);
            return self.rows.iter().for_each(|&row| inside[class(row) as usize] = 0);
        }
        if need == Need::Witness && self.missing.is_empty() {
            for (cell, &margin) in self.known.iter().zip(self.margins.get_or_init(|| margins(&self.known))) {
                report(Hood::counts(cell.row, cell.class, 1, 1 + u32::from(margin <= reach)));
            }
            return;
        }
        let (known, mut low, mut high) = (&self.known[..], 0, 0);
        let mut previous = f64::NAN;
        for cell in known {
            if cell.value != previous {
                previous = cell.value;
                while high < known.len() && known[high].value - cell.value <= reach {
                    inside[known[high].class as usize] += 1;
                    high += 1;
                }
                while cell.value - known[low].value > reach {
                    inside[known[low].class as usize] -= 1;
                    low += 1;
                }
                list(inside, &mut present);
            }
            let total = (high - low + self.missing.len()) as u32;
            report(Hood {
                classes: &present,
                ..Hood::counts(cell.row, cell.class, inside[cell.class as usize], total)
            });
        }
        known[low..].iter().for_each(|cell| inside[cell.class as usize] = 0);
        self.missing.iter().for_each(|&row| inside[class(row) as usize] = 0);
    }

    /// Two intervals are neighbours when they overlap after shrinking by the radius, so a row's
    /// neighbours are those that begin before it ends, less those that end before it begins.
    fn visit_intervals(&self, reach: f64, inside: &mut [u32], mut report: impl FnMut(Hood)) {
        let ends = |sign: f64| {
            let cells = self.column.values.iter().zip(&self.column.widths);
            let ends: Vec<f64> = cells.map(|(centre, width)| centre + sign * reach * width).collect();
            sorted(&ends, |at| (at as u32, self.classes.of_row[self.rows[at] as usize]))
        };
        let (lowers, uppers) = (ends(-1.0), ends(1.0));
        let mut begun = vec![(0, 0); self.rows.len()];
        let mut count = 0;
        for upper in &uppers {
            while let Some(lower) = lowers.get(count).filter(|lower| lower.value <= upper.value) {
                inside[lower.class as usize] += 1;
                count += 1;
            }
            begun[upper.row as usize] = (inside[upper.class as usize], count + self.missing.len());
        }
        lowers.iter().for_each(|lower| inside[lower.class as usize] = 0);
        count = 0;
        for lower in &lowers {
            while uppers[count].value < lower.value {
                inside[uppers[count].class as usize] += 1;
                count += 1;
            }
            let (same, total) = begun[lower.row as usize];
            let (same, total) = (same - inside[lower.class as usize], (total - count) as u32);
            report(Hood::counts(self.rows[lower.row as usize], lower.class, same, total));
        }
    }
}

/// How far each of the sorted `cells` is from the nearest of another class.
fn margins(cells: &[Cell]) -> Vec<f64> {
    let (mut margins, mut before, mut after) =
        (vec![f64::INFINITY; cells.len()], f64::NEG_INFINITY, f64::INFINITY);
    for (margin, pair) in margins.iter_mut().skip(1).zip(cells.windows(2)) {
        before = select_unpredictable(pair[0].class == pair[1].class, before, pair[0].value);
        *margin = pair[1].value - before;
    }
    for (margin, pair) in margins.iter_mut().zip(cells.windows(2)).rev() {
        after = select_unpredictable(pair[0].class == pair[1].class, after, pair[1].value);
        *margin = margin.min(after - pair[0].value);
    }
    margins
}
