//! The macro that expands the list of channel keys into `ChannelSettings` and the code that reads
//! and merges it.

/// Gives a field's key in the bench file: the one stated after `as`, or else the field's name.
macro_rules! key {
    ($field:ident) => {
        stringify!($field)
    };
    ($field:ident $key:literal) => {
        $key
    };
}

macro_rules! channel_keys {
    (
        editable { $($(#[$editable_doc:meta])* $editable:ident: $editable_type:ty = $read_editable:expr,)* }
        limits { $($limit:ident,)* }
        advanced { $($(#[$fixed_doc:meta])* $fixed:ident $(as $key:literal)?: $fixed_type:ty = $read_fixed:expr,)* }
    ) => {
        /// A channel's keys. `None` is a key that is not set.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct ChannelSettings {
            $($(#[$editable_doc])* pub $editable: Option<$editable_type>,)*
            /// The four limits.
            pub limits: Limits,
            $($(#[$fixed_doc])* pub $fixed: Option<$fixed_type>,)*
        }

        /// Every key.
        pub const NAMES: &[&str] = &[
            $(stringify!($editable),)*
            $(stringify!($limit),)*
            $(key!($fixed $($key)?),)*
        ];

        /// The keys that are one number or one text.
        pub fn editable() -> impl Iterator<Item = &'static str> {
            [$(stringify!($editable),)* $(stringify!($limit),)*].into_iter()
        }

        /// The keys that one `[[channel]]` sets.
        pub fn read(table: Table<'_>) -> Result<ChannelSettings> {
            Ok(ChannelSettings {
                $($editable: unless_false(table, stringify!($editable), $read_editable)?,)*
                limits: Limits {
                    $($limit: unless_false(table, stringify!($limit), Field::number)?,)*
                },
                $($fixed: unless_false(table, key!($fixed $($key)?), $read_fixed)?,)*
            })
        }

        impl ChannelSettings {
            /// The keys that a viewer may change, each with its value or null.
            pub fn editable(&self) -> Map<String, Value> {
                let values = [$(json!(self.$editable),)* $(json!(self.limits.$limit),)*];
                editable().map(String::from).zip(values).collect()
            }
        }

        impl ChannelRule {
            /// Overrides in `merged` every key that this rule sets or takes back.
            pub(super) fn apply_to(&self, merged: &mut ChannelSettings) {
                let own = &self.settings;
                $(self.merge(stringify!($editable), &own.$editable, &mut merged.$editable);)*
                $(self.merge(stringify!($limit), &own.limits.$limit, &mut merged.limits.$limit);)*
                $(self.merge(key!($fixed $($key)?), &own.$fixed, &mut merged.$fixed);)*
            }
        }
    };
}

pub(super) use {channel_keys, key};
