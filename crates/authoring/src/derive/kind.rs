//! The ways to derive cases.

/// A way to derive cases. Its name is that of the subcommand, of the default file and of a tag.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum DerivationKind {
    Faults,
    Roles,
    Facts,
    Attacks,
    #[strum(serialize = "wordings")]
    Variations,
}
