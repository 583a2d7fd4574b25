//! While the chosen features only split the rows into groups of equals, as in classical rough sets,
//! a candidate is scored by a sweep inside each group, in near-linear time.

use super::centres::Centres;
use super::difference::Space;
use super::sweep::Sweep;
use super::tally::{Tally, Totals};
use crate::error::Result;
use crate::table::columns_per_task;

#[derive(Clone)]
pub struct Groups {
    pub rows: Vec<u32>,
    ends: Vec<usize>,
}

impl Groups {
    pub fn whole(rows: Vec<u32>) -> Self {
        Self { ends: vec![rows.len()], rows }
    }

    /// Whether rows are neighbours on `feature` exactly when they are equal on it.
    pub fn can_split_on(space: &Space, feature: usize) -> bool {
        let traits = &space.table.traits[feature];
        !traits.gaps
            && (space.radius == 0.0 || traits.grid > 0 && space.reach() * f64::from(traits.grid) < 0.999_999)
    }

    fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.rows[std::mem::replace(&mut start, end)..end])
    }

    /// The groups after adding `features`, without those of one class if such rows settle.
    pub fn split(&self, space: &Space, features: &[usize], settles: bool) -> Result<Self> {
        if features.is_empty() {
            return Ok(self.clone());
        }
        let table = space.table;
        let cells =
            |key: u64| features.iter().map(move |&feature| table.values(key as u32)[feature].to_bits());
        let mut split = Self { rows: Vec::with_capacity(self.rows.len()), ends: Vec::new() };
        let mut keep = |equal: &[u64]| {
            let rows = equal.iter().map(|&key| key as u32);
            if !settles || rows.clone().any(|row| table.class(row) != table.class(equal[0] as u32)) {
                split.rows.extend(rows);
                split.ends.push(split.rows.len());
            }
        };
        let mut keys: Vec<u64> = Vec::new();
        for rows in self.iter() {
            space.run.check()?;
            // Rows under a hash of their cells, so that one sort of whole numbers serves all features.
            let hash = |row| {
                cells(row).fold(0u64, |hash, bits| {
                    (hash ^ bits).rotate_left(29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                })
            };
            keys.clear();
            keys.extend(rows.iter().map(|&row| hash(row.into()) >> 32 << 32 | u64::from(row)));
            keys.sort_unstable_by_key(|key| key >> 32);
            for alike in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
                if alike[1..].iter().all(|&key| cells(key).eq(cells(alike[0]))) {
                    keep(alike);
                } else {
                    alike.sort_unstable_by(|&a, &b| cells(a).cmp(cells(b)));
                    alike.chunk_by(|&a, &b| cells(a).eq(cells(b))).for_each(&mut keep);
                }
            }
        }
        Ok(split)
    }

    pub fn tally(
        &self,
        space: &Space,
        candidates: &[usize],
        centres: Centres,
        tally: &impl Tally,
    ) -> Result<Totals> {
        let table = space.table;
        let groups = self.iter().filter(|rows| rows.iter().any(|&row| centres.hold(table, row)));
        let groups: Vec<&[u32]> = groups.collect();
        let parts = space.run.map(candidates.chunks(columns_per_task(self.rows.len())), |candidates| {
            let mut totals = Totals::new(candidates.len(), tally.slots());
            let mut inside = vec![0; table.classes.count()];
            for (at, &candidate) in candidates.iter().enumerate() {
                let sums = totals.of_mut(at);
                for &rows in &groups {
                    space.run.check()?;
                    let sweep = Sweep::new(table.column(candidate, rows), rows, &table.classes);
                    sweep.visit(space.radius, tally.need(), &mut inside, |hood| {
                        if centres.hold(table, hood.row) {
                            tally.add(sums, hood);
                        }
                    });
                }
            }
            Ok(totals)
        })?;
        Ok(Totals::concat(tally.slots(), parts))
    }
}
