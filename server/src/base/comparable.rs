//! Equality for trait objects.

use std::any::Any;

/// Lets trait objects be compared. Two are equal if they have the same type and equal values.
pub trait Comparable: Any {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + PartialEq> Comparable for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}
