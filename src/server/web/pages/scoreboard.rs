//! An assignment's scoreboard.

use std::cmp::Reverse;
use std::collections::HashMap;

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use rjudge_course::grading::Points;

use super::{encoded, page};
use crate::common::moment::Elapsed;
use crate::error::{Error, Result};
use crate::grades::Work;
use crate::language::say;
use crate::published::catalogue::LiveAssignment;
use crate::store::{Role, User, UserFilter, UserId};
use crate::term::{Sitting, Term};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

/// A scoreboard lists this many students, and the reader.
const MAX_PLACES: usize = 200;

#[derive(Template)]
#[template(path = "scoreboard.html")]
struct ScoreboardPage<'a> {
    frame: Frame,
    sitting: Sitting<'a>,
    me: UserId,
    /// This is `None` while results are withheld.
    places: Option<Vec<Place>>,
}

struct Place {
    rank: usize,
    user: User,
    points: Points,
    /// This is `None` for points that come from adjustments alone.
    elapsed: Option<Elapsed>,
}

/// Ranks by points, and then by how soon the last of them were earned.
async fn places(app: &App, sitting: &Sitting<'_>, reader: &Term) -> Result<Vec<Place>> {
    drop(app.publisher.hold().await?);
    let mut scores = HashMap::<UserId, (Points, Option<Elapsed>)>::new();
    for entry in app.store.ledger_on(sitting.id()).await? {
        let (points, elapsed) = scores.entry(entry.user_id).or_default();
        *points = entry.points.into_iter().chain([*points]).sum();
        *elapsed = entry.elapsed.max(*elapsed);
    }
    let class = UserFilter {
        role: Some(Role::Student),
        skips_leavers: true,
        ..UserFilter::default()
    };
    let place = |user: User| {
        let (points, elapsed) = scores.remove(&user.id)?;
        Some(Place {
            rank: 0,
            user,
            points,
            elapsed,
        })
    };
    let mut places: Vec<Place> = app
        .store
        .users(&class, None)
        .await?
        .into_iter()
        .filter_map(place)
        .collect();
    let problems = sitting.live.problem_ids();
    let mut listing = problems.iter().flat_map(|id| reader.catalogue.listing(id));
    let hides_some = listing.any(LiveAssignment::may_withhold) || sitting.assignment.has_rubric();
    if !reader.user.is_instructor() && hides_some {
        // Nobody sees more of a total than its owner does.
        let owners = Vec::from_iter(places.iter().map(|place| place.user.clone()));
        let works = Work::of_each(&app.store, &reader.catalogue, &owners, &problems).await?;
        let shown = |(place, work): (Place, &Work)| {
            let points = work.shown_total(&work.term.sitting(sitting.live)?)?.points;
            Some(Place { points, ..place })
        };
        places = places.into_iter().zip(&works).filter_map(shown).collect();
    }
    places.retain(|place| place.points > Points::ZERO);
    let order = |place: &Place| {
        (
            Reverse(place.points),
            place.elapsed.is_none(),
            place.elapsed,
        )
    };
    places.sort_by_key(order);
    let mut rank = 1;
    for equals in places.chunk_by_mut(|one, other| order(one) == order(other)) {
        for place in &mut *equals {
            place.rank = rank;
        }
        rank += equals.len();
    }
    let shown = places.into_iter().enumerate();
    let shown =
        shown.filter(|(position, place)| *position < MAX_PLACES || place.user.id == reader.user.id);
    Ok(shown.map(|(_, place)| place).collect())
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Response> {
    let term = app.term_for(&user).await?;
    let catalogue = term.catalogue.clone();
    let problems = catalogue.assignment(&id).map(|live| live.problem_ids());
    let work = Work::of(&app.store, term, &problems.unwrap_or_default()).await?;
    let term = &work.term;
    let sitting = term.find_sitting(&id)?;
    if !sitting.assignment.conditions.has_scoreboard {
        return Err(Error::NotFound(say("error-no-scoreboard").into()));
    }
    // An assistant may read no more of other sections than a student may.
    let is_withheld = work.withholds_part_of(&sitting)
        || (!user.is_instructor() && sitting.live.withholds(term.now));
    let places = if is_withheld {
        None
    } else {
        Some(places(&app, &sitting, term).await?)
    };
    page(&ScoreboardPage {
        frame: visitor.frame,
        sitting,
        me: user.id,
        places,
    })
}
