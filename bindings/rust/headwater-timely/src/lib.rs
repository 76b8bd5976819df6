//! Provenance for a timely dataflow that you already have.
