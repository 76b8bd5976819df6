use std::ops::Deref;

use headwater_sys::*;

use crate::ffi::{self, Owned};
use crate::{Handle, Result, Traced, Tracker};

/// An open window, pane or session: a running value, and the ancestry of all that went into it.
#[derive(Debug)]
pub struct Group<A> {
    value: A,
    // Every call on it needs `&mut self`.
    raw: Owned<headwater_group>,
}

impl<A> Group<A> {
    /// An empty group, whose value starts as this.
    pub fn new(value: A) -> Result<Self> {
        // SAFETY: the call makes a group.
        let raw = unsafe { Owned::new(headwater_group_free, |made| headwater_group_new(made)) }?;
        Ok(Self { value, raw })
    }

    /// Folds a member into the value, and keeps its ancestry. All must be of one tracker.
    pub fn add<T>(&mut self, member: Traced<T>, fold: impl FnOnce(&mut A, T)) -> Result<()> {
        let (member, handle) = member.into_parts();
        // SAFETY: the group is ours alone, and takes the handle even if it fails.
        unsafe { ffi::check(headwater_group_collect(self.raw.get(), handle.into_raw())) }?;
        fold(&mut self.value, member);
        Ok(())
    }

    /// Takes in another group, as when two sessions meet.
    pub fn merge<B>(&mut self, other: Group<B>, fold: impl FnOnce(&mut A, B)) -> Result<()> {
        // SAFETY: both groups are ours alone.
        unsafe { ffi::check(headwater_group_merge(self.raw.get(), other.raw.get())) }?;
        fold(&mut self.value, other.value);
        Ok(())
    }
}

impl<A> Deref for Group<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.value
    }
}

impl Tracker {
    /// Closes a group. Any number of overlapping windows can have the answer as a parent.
    pub fn seal<A>(&self, group: Group<A>) -> Result<Traced<A>> {
        let (tracker, members) = (self.raw.get(), group.raw.get());
        // SAFETY: the group is ours alone.
        let handle =
            unsafe { Handle::make(|made| headwater_tracker_seal(tracker, members, made)) }?;
        Ok(Traced::new(group.value, handle))
    }
}
