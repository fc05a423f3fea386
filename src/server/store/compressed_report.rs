//! Reports as the database stores them. They are JSON in gzip, because they take most of its space
//! and compress to a tenth.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rjudge_engine::report::Report;

use crate::error::{Context, Result};

#[derive(sqlx::Type)]
#[sqlx(transparent)]
pub struct PackedReport(Vec<u8>);

impl PackedReport {
    pub fn of(report: &Report) -> Result<Self> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(&serde_json::to_vec(report)?)
            .and_then(|()| gzip.finish())
            .map(Self)
            .doing("pack a report")
    }

    pub fn unpack(&self) -> Result<Report> {
        let mut json = Vec::new();
        GzDecoder::new(&self.0[..])
            .read_to_end(&mut json)
            .doing("unpack a report")?;
        Ok(serde_json::from_slice(&json)?)
    }
}
