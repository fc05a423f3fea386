//! The gradebook: the whole term, or the problems of one assignment.

use std::collections::HashMap;
use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::response::Response;
use rjudge_course::exports::EXPORTS;
use rjudge_course::grading::{Points, folded};
use serde::Deserialize;

use super::paging::Paging;
use super::selection::Selection;
use crate::error::Result;
use crate::grades::{self, Standing, Total, Work};
use crate::published::catalogue::LiveAssignment;
use crate::store::{GradeState, User};
use crate::term::{Term, Window};
use crate::web::pages::{count_of, encoded, page};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

#[derive(Template)]
#[template(path = "teach/gradebook.html")]
struct GradebookPage<'a> {
    frame: Frame,
    term: &'a Term,
    selection: &'a Selection,
    order: Order,
    /// This is `None` for the whole term.
    chosen: Option<&'a LiveAssignment>,
    sections: Vec<String>,
    columns: Vec<Column<'a>>,
    rows: Vec<Row<'a>>,
    neighbours: [Option<String>; 2],
    /// How many students are left out because their accounts are disabled.
    disabled: u32,
    /// The problems that have results from an older version, with how many.
    outdated: Vec<(&'a str, u32)>,
    /// The assignments with an extension that fits no account, and the name in each.
    unmatched: Vec<(&'a LiveAssignment, &'a str)>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Order {
    /// The column to sort by. The names are 0, and the totals 1.
    sort: Option<usize>,
    #[serde(default)]
    down: bool,
}

impl Order {
    /// Equal rows stay in the order of their accounts.
    fn arrange(self, rows: &mut [Row]) {
        let points = |row: &Row, column: usize| match column.checked_sub(2) {
            None => Some(row.total.points),
            Some(position) => Some(row.cells.get(position)?.as_ref()?.total.points),
        };
        rows.sort_by(|one, other| {
            let order = match self.sort {
                None | Some(0) => {
                    folded(one.student.known_as()).cmp(&folded(other.student.known_as()))
                }
                Some(column) => points(one, column).cmp(&points(other, column)),
            };
            if self.down { order.reverse() } else { order }
        });
    }

    fn query(self) -> String {
        self.sort
            .map(|column| format!("&sort={column}&down={}", self.down))
            .unwrap_or_default()
    }

    /// The order after a click on a column's heading.
    fn by(self, column: usize) -> Self {
        Self {
            sort: Some(column),
            down: self.sort == Some(column) && !self.down,
        }
    }

    /// What a screen reader is told of a column.
    fn of(self, column: usize) -> &'static str {
        match (self.sort == Some(column), self.down) {
            (false, _) => "none",
            (true, false) => "ascending",
            (true, true) => "descending",
        }
    }
}

struct Column<'a> {
    title: &'a str,
    points: Points,
    address: Option<String>,
}

struct Row<'a> {
    student: &'a User,
    total: Total,
    /// A cell is `None` where there is no work.
    cells: Vec<Option<Cell>>,
}

struct Cell {
    total: Total,
    address: String,
    is_full: bool,
    remarks: Vec<String>,
}

impl GradebookPage<'_> {
    fn most(&self) -> Points {
        self.columns.iter().map(|column| column.points).sum()
    }

    fn has_pending(&self) -> bool {
        self.rows
            .iter()
            .flat_map(|row| row.cells.iter().flatten())
            .any(|cell| cell.total.state.is_pending())
    }
}

impl<'a> Row<'a> {
    fn new(student: &'a User, cells: Vec<Option<Cell>>) -> Self {
        Self {
            student,
            total: cells.iter().flatten().map(|cell| cell.total).sum(),
            cells,
        }
    }
}

fn sheet_address(student: &User, assignment: &str) -> String {
    format!(
        "/teach/students/{}?assignment={}",
        student.id,
        encoded(assignment)
    )
}

fn remarks_on_time(window: &Window) -> Vec<String> {
    let is_extended = window.has_extension() || !window.extra_time.is_zero();
    let slipped = (window.slip_days > 0).then(|| count_of(&window.slip_days, "slip day"));
    is_extended
        .then(|| "extended".to_owned())
        .into_iter()
        .chain(slipped)
        .collect()
}

async fn term_table<'a>(
    app: &App,
    term: &'a Term,
    students: &'a [User],
) -> Result<(Vec<Column<'a>>, Vec<Row<'a>>)> {
    let sittings = term.graded_sittings();
    let terms = Term::of_each(&app.store, &term.catalogue, students).await?;
    drop(app.publisher.hold().await?);
    let totals = grades::ledger::totals(&app.store, students, &sittings).await?;
    let row = |((student, totals), own): ((&'a User, Vec<Option<Total>>), &Term)| {
        let cells = totals.into_iter().zip(&sittings).map(|(total, sitting)| {
            total.map(|total| Cell {
                total,
                address: sheet_address(student, sitting.id()),
                is_full: total.grade() >= Some(sitting.assignment.points()),
                remarks: own
                    .sitting(sitting.live)
                    .into_iter()
                    .flat_map(|it| remarks_on_time(&it.window))
                    .chain(total.is_late.then(|| "late".to_owned()))
                    .collect(),
            })
        });
        Row::new(student, cells.collect())
    };
    let columns = sittings.iter().map(|sitting| Column {
        title: &sitting.assignment.title,
        points: sitting.assignment.points(),
        address: Some(format!("?assignment={}", encoded(sitting.id()))),
    });
    Ok((
        columns.collect(),
        students.iter().zip(totals).zip(&terms).map(row).collect(),
    ))
}

fn problem_cell(work: &Work, live: &LiveAssignment, standing: &Standing) -> Option<Cell> {
    let is_outdated = standing
        .best
        .is_some_and(|best| work.term.catalogue.has_outdated(best));
    let remarks = [
        standing.late.map(|late| late.to_string()),
        standing.adjustment.map(|_| "adjusted".to_owned()),
        is_outdated.then(|| "older version".to_owned()),
        standing
            .has_changed_since_marking()
            .then(|| "handed in after marking".to_owned()),
        standing.obstacle().map(|why| format!("review: {why}")),
    ];
    (!standing.is_empty()).then(|| Cell {
        total: standing.into(),
        address: match standing.best {
            Some(best) => format!("/submissions/{}", best.id),
            None => sheet_address(&work.term.user, &live.stored.id),
        },
        is_full: standing.is_solved() && standing.state == GradeState::Final,
        remarks: work
            .term
            .sitting(live)
            .into_iter()
            .flat_map(|it| remarks_on_time(&it.window))
            .chain(remarks.into_iter().flatten())
            .collect(),
    })
}

async fn assignment_table<'a>(
    app: &App,
    term: &Term,
    live: &'a LiveAssignment,
    students: &'a [User],
) -> Result<(Vec<Column<'a>>, Vec<Row<'a>>)> {
    let works = Work::of_each(&app.store, &term.catalogue, students, &live.problem_ids()).await?;
    let row = |(student, work): (&'a User, &Work)| {
        let standings = work
            .term
            .sitting(live)
            .map(|sitting| work.standings(&sitting));
        let cells = standings
            .iter()
            .flatten()
            .map(|it| problem_cell(work, live, it));
        Row::new(student, cells.collect())
    };
    let columns = live
        .assignment
        .iter()
        .flat_map(|it| &it.tasks)
        .map(|task| Column {
            title: task.title(),
            points: task.worth(),
            address: None,
        });
    Ok((
        columns.collect(),
        students.iter().zip(&works).map(row).collect(),
    ))
}

/// Only instructors are told, as only they can mend it.
async fn unmatched<'a>(
    app: &App,
    term: &Term,
    shown: &[&'a LiveAssignment],
) -> Result<Vec<(&'a LiveAssignment, &'a str)>> {
    let mut unmatched = Vec::new();
    let listed = shown
        .iter()
        .filter_map(|live| Some((*live, live.assignment.as_ref()?)));
    let listed: Vec<_> = listed
        .filter(|(_, it)| !it.schedule.extensions.is_empty())
        .collect();
    if listed.is_empty() || !term.user.is_instructor() {
        return Ok(unmatched);
    }
    let class = app.store.class_list().await?;
    for (live, assignment) in listed {
        let all = assignment
            .schedule
            .extensions
            .iter()
            .map(|it| it.student.as_str());
        unmatched.extend(
            all.filter(|name| class.find(name).is_none())
                .map(|name| (live, name)),
        );
    }
    Ok(unmatched)
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(selection): Query<Selection>,
    Query(paging): Query<Paging>,
    Query(order): Query<Order>,
) -> Result<Response> {
    let term = app.term_for(&user).await?;
    let opens_on_term = selection.is_term() && term.sittings().next().is_some();
    let chosen: Option<Arc<LiveAssignment>> = (!opens_on_term)
        .then(|| selection.assignment(&term))
        .transpose()?;
    // Any order but that of the accounts needs the whole class first.
    let rows = order.sort.is_none().then(|| paging.rows());
    let students = app.store.users(&selection.students(&user), rows).await?;
    let (columns, mut rows) = match &chosen {
        Some(live) => assignment_table(&app, &term, live, &students).await?,
        None => term_table(&app, &term, &students).await?,
    };
    if order.sort.is_some() {
        order.arrange(&mut rows);
        let skipped = paging.rows().start as usize;
        rows.drain(..skipped.min(rows.len()));
    }
    let neighbours = paging.neighbours(&mut rows);
    let shown: Vec<&LiveAssignment> = match &chosen {
        Some(live) => vec![live],
        None => term.sittings().map(|sitting| sitting.live).collect(),
    };
    let mut counts: HashMap<String, u32> = app.store.outdated_results().await?;
    let problems = shown.iter().flat_map(|live| live.problem_ids());
    let disabled = if selection.leavers.is_none() && user.is_instructor() {
        app.store.count_disabled_students().await?
    } else {
        0
    };
    page(&GradebookPage {
        disabled,
        frame: visitor.frame,
        term: &term,
        selection: &selection,
        order,
        chosen: chosen.as_deref(),
        sections: match user.sections_in_reach() {
            Some(own) => own,
            None => app.store.sections().await?,
        },
        columns,
        rows,
        neighbours,
        outdated: problems
            .filter_map(|id| Some((id, counts.remove(id)?)))
            .collect(),
        unmatched: unmatched(&app, &term, &shown).await?,
    })
}
