//! Users' files are read as they were written, or refused.
