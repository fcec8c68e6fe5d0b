//! Whether an excerpt may have colours.

use console::StyledObject;

/// Whether an excerpt may have colours and bold text.
#[derive(Clone, Copy)]
pub(crate) enum Colours {
    /// If stdout is a terminal that wants them.
    IfWanted,
    Never,
}

impl Colours {
    pub fn style<T>(self, text: T) -> StyledObject<T> {
        match self {
            Self::IfWanted => console::style(text),
            Self::Never => console::style(text).force_styling(false),
        }
    }
}
