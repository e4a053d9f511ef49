//! Spells out the list of channel keys as types and functions.

macro_rules! channel_keys {
    (
        editable { $($(#[$editable_doc:meta])* $editable:ident: $editable_type:ty = $read_editable:expr,)* }
        limits { $($(#[$limit_doc:meta])* $limit:ident,)* }
        file_only { $($(#[$fixed_doc:meta])* $fixed:ident: $fixed_type:ty = $read_fixed:expr,)* }
        added { $($(#[$added_doc:meta])* $added:ident: $added_type:ty = $read_added:expr,)* }
    ) => {
        /// A channel's keys. `None` is a key that is not set.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct ChannelSettings {
            $($(#[$editable_doc])* pub $editable: Option<$editable_type>,)*
            /// The four limits.
            pub limits: Limits,
            $($(#[$fixed_doc])* pub $fixed: Option<$fixed_type>,)*
        }

        /// The values beyond which a channel warns or alarms.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
        pub struct Limits {
            $($(#[$limit_doc])* pub $limit: Option<f64>,)*
        }

        /// A channel's keys beside those of [`ChannelSettings`].
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct AddedSettings {
            $($(#[$added_doc])* pub $added: Option<$added_type>,)*
        }

        /// Every key.
        pub const NAMES: &[&str] = &[
            $(stringify!($editable),)*
            $(stringify!($limit),)*
            $(stringify!($fixed),)*
            $(stringify!($added),)*
        ];

        /// The keys that are one number or one text.
        pub fn editable() -> impl Iterator<Item = &'static str> {
            [$(stringify!($editable),)* $(stringify!($limit),)*].into_iter()
        }

        /// The keys that one `[[channel]]` sets.
        pub fn read(table: Table<'_>) -> Result<(ChannelSettings, AddedSettings)> {
            let settings = ChannelSettings {
                $($editable: unless_false(table, stringify!($editable), $read_editable)?,)*
                limits: Limits {
                    $($limit: unless_false(table, stringify!($limit), Field::number)?,)*
                },
                $($fixed: unless_false(table, stringify!($fixed), $read_fixed)?,)*
            };
            let added = AddedSettings {
                $($added: match is_unset(table, stringify!($added)) {
                    true => None,
                    false => table.get(stringify!($added), $read_added)?,
                },)*
            };
            Ok((settings, added))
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
            pub(super) fn apply_to(&self, merged: &mut (ChannelSettings, AddedSettings)) {
                let own = &self.settings;
                $(self.merge(stringify!($editable), &own.$editable, &mut merged.0.$editable);)*
                $(self.merge(stringify!($limit), &own.limits.$limit, &mut merged.0.limits.$limit);)*
                $(self.merge(stringify!($fixed), &own.$fixed, &mut merged.0.$fixed);)*
                $(self.merge(stringify!($added), &self.added.$added, &mut merged.1.$added);)*
            }
        }
    };
}

pub(super) use channel_keys;
