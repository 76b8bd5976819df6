//! Why not, what stands out, and what if. `docs/questions.md` explains the answers.

mod outline;
mod progress;
mod sample;
mod summary;
mod what_if;
mod why_not;

pub use outline::{Definition, TestedColumn};
pub use sample::Sample;
pub use summary::{ColumnSummary, Deciding, Summary, TableSummary, Trait};
pub use what_if::{Comparison, Difference};
pub use why_not::{Finding, FindingKind};
