//! How a stored type stands for a live one.
//!
//! [`record!`] and [`variants!`] define both conversions with the type. They name every field and variant of the live
//! type, so one that is new does not compile until it is listed.

use std::fmt::Display;
use std::sync::Arc;

pub fn damaged(cause: impl Display) -> Error {
    Error::Value(format!("the pickle is damaged: {cause}"))
}

/// Large arrays are borrowed when writing and owned when reading.
pub trait Store<'a, Live>: Sized {
    fn store(live: &'a Live, writer: &mut Writer<'a>) -> Result<Self>;
    fn load(self, tables: &Tables) -> Result<Live>;
}

/// Implements [`Store`] from the bodies of its two functions.
macro_rules! store {
    ($(<$($generic:ident$(: $bound:path)?),+>)? for $stored:ty => $live:ty,
        |$given:pat_param, $writer:pat_param| $store:expr, |$own:pat_param, $tables:pat_param| $load:expr $(,)?) => {
        impl<'a, $($($generic$(: $bound)?),+)?> Store<'a, $live> for $stored {
            fn store($given: &'a $live, $writer: &mut Writer<'a>) -> Result<Self> {
                $store
            }

            fn load(self, $tables: &Tables) -> Result<$live> {
                let $own = self;
                $load
            }
        }
    };
}

/// A stored struct with the fields of a live one.
macro_rules! record {
    ($name:ident$(<$life:lifetime>)? for $($live:ident)::+ { $($(#[$note:meta])* $field:ident: $stored:ty,)+ }) => {
        #[derive(Serialize, Deserialize)]
        pub struct $name$(<$life>)? { $($(#[$note])* pub $field: $stored),+ }

        store! {
            for $name$(<$life>)? => $($live)::+,
            |$($live)::+ { $($field),+ }, writer| Ok(Self { $($field: Store::store($field, writer)?),+ }),
            |own, tables| Ok($($live)::+ { $($field: own.$field.load(tables)?),+ }),
        }
    };
}

/// A stored enum with the variants of a live one, which may have them in any order.
macro_rules! variants {
    ($name:ident$(<$life:lifetime>)? for $live:ty { $(
        $(#[$note:meta])* $variant:ident $(($($item:ident: $of_item:ty),+))? $({$($field:ident: $of_field:ty),+})?
    ),+ $(,)? }) => {
        #[derive(Serialize, Deserialize)]
        pub enum $name$(<$life>)? { $($(#[$note])* $variant $(($($of_item),+))? $({$($field: $of_field),+})?),+ }

        const _: () = {
            type Live = $live;
            store! {
                for $name$(<$life>)? => Live,
                |live, _writer| Ok(match live { $(
                    Live::$variant $(($($item),+))? $({$($field),+})? => Self::$variant
                        $(($(Store::store($item, _writer)?),+))? $({$($field: Store::store($field, _writer)?),+})?
                ),+ }),
                |own, _tables| Ok(match own { $(
                    Self::$variant $(($($item),+))? $({$($field),+})? => Live::$variant
                        $(($($item.load(_tables)?),+))? $({$($field: $field.load(_tables)?),+})?
                ),+ }),
            }
        };
    };
}

pub(super) use {record, store, variants};

use super::tables::{Tables, Writer};
use crate::base::error::{Error, Result};

macro_rules! as_they_are {
    ($($plain:ty),+) => { $(store! { for $plain => $plain, |live, _| Ok(*live), |own, _| Ok(own) })+ };
}

as_they_are!(bool, usize, f64, [bool; 2], [f64; 2], [f64; 4]);

store! {
    <T: Store<'a, Live>, Live> for Option<T> => Option<Live>,
    |live, writer| live.as_ref().map(|live| T::store(live, writer)).transpose(),
    |own, tables| own.map(|own| own.load(tables)).transpose(),
}

store! {
    <T: Store<'a, Live>, Live> for Vec<T> => Vec<Live>,
    |live, writer| live.iter().map(|live| T::store(live, writer)).collect(),
    |own, tables| own.into_iter().map(|own| own.load(tables)).collect(),
}

store! {
    <T: Store<'a, Live>, Live> for Box<T> => Box<Live>,
    |live, writer| T::store(live, writer).map(Box::new),
    |own, tables| (*own).load(tables).map(Box::new),
}

store! {
    <T: Store<'a, Live>, Live> for Box<T> => Arc<Live>,
    |live, writer| T::store(live, writer).map(Box::new),
    |own, tables| (*own).load(tables).map(Arc::new),
}
