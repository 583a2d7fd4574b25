//! While the chosen features only split the rows into groups of equals, as in classical rough sets,
//! a candidate is scored by a sweep inside each group, in near-linear time.

use super::difference::Space;
use super::frontier::Centres;
use super::sweep::Sweep;
use super::tally::{Tally, Totals};
use crate::error::Result;
use crate::table::{columns_per_task, sorted};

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

    /// The groups after adding `feature`, without those of one class if such rows settle.
    pub fn split(&self, space: &Space, feature: usize, settles: bool) -> Self {
        let mut split = Self { rows: Vec::with_capacity(self.rows.len()), ends: Vec::new() };
        for rows in self.iter() {
            let values = space.table.column(feature, rows).values;
            let cells = sorted(&values, |at| (rows[at], space.table.class(rows[at])));
            for equal in cells.chunk_by(|a, b| a.value == b.value) {
                if !settles || equal.iter().any(|cell| cell.class != equal[0].class) {
                    split.rows.extend(equal.iter().map(|cell| cell.row));
                    split.ends.push(split.rows.len());
                }
            }
        }
        split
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
