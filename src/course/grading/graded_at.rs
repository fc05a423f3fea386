//! The time with which a grade is uploaded to Moodle.
//!
//! Moodle skips a grade that is older than the one that it holds. So a grade that has moved must
//! carry a new time. One that has not moved keeps its time, so that it does not undo what an
//! assistant has since entered in Moodle.

use jiff::Timestamp;

use super::results::StudentResult;

/// When Moodle's worksheet says that a grade last changed.
#[derive(Clone)]
pub struct WorksheetTime {
    pub time: Timestamp,
    /// How the worksheet writes it, if that is in English, which Moodle can read back.
    pub written: Option<String>,
}

impl StudentResult {
    /// Sets [`Self::graded_at`] for a student whom Moodle knows. `earlier` is from the last run.
    pub fn stamp(
        &mut self,
        now: Timestamp,
        earlier: Option<&Self>,
        worksheet: Option<WorksheetTime>,
    ) {
        if self.student.moodle_id.is_none() {
            return;
        }
        let is_same = |earlier: &&Self| {
            let adjustments = earlier.marks.iter().map(|mark| mark.adjustment());
            earlier.total == self.total
                && adjustments.eq(self.marks.iter().map(|mark| mark.adjustment()))
        };
        let own = earlier
            .filter(is_same)
            .and_then(|earlier| earlier.graded_at)
            .unwrap_or(now);
        let later = worksheet.filter(|worksheet| worksheet.time >= own);
        self.graded_at = Some(later.as_ref().map_or(own, |worksheet| worksheet.time));
        self.graded_at_as_written = later.and_then(|worksheet| worksheet.written);
    }
}
