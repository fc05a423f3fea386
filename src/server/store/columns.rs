//! Stores enums, records and points in columns.

use crate::grading::Points;
use crate::server::common::sql::kept_as;

/// Keeps values as the strings that they are in JSON, without the quotes.
macro_rules! kept_as_text {
    ($($name:ty),*) => {$(
        kept_as!(
            $name,
            String,
            |value| Ok(serde_json::from_value(serde_json::to_value(value)?)?),
            |text| Ok(serde_json::from_value(text.into())?)
        );
    )*};
}

macro_rules! kept_as_json {
    ($($name:ty),*) => {$(
        kept_as!(
            $name,
            String,
            |value| Ok(serde_json::to_string(value)?),
            |json| Ok(serde_json::from_str(&json)?)
        );
    )*};
}

kept_as_text!(
    crate::problem::Verdict,
    crate::server::remote::address::Address,
    crate::server::remote::address::Sites,
    super::CredentialKind,
    super::Delivery,
    super::GradeState,
    super::JobState,
    super::Origin,
    super::Role
);

kept_as_json!(
    crate::grading::Adjustment,
    super::Action,
    super::users::Names
);

// Points are kept in hundredths.
kept_as!(
    Points,
    i64,
    |points| Ok((f64::from(*points) * 100.0).round() as i64),
    |hundredths| Ok(Points::from(hundredths as f64 / 100.0))
);
