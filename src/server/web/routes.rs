//! Every route. The group that a route is in decides who may use it, and how much they may send.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use axum::routing::{delete, get, post};
use rjudge_base::Bytes;

use super::guard::{self, Caller, Gate};
use super::pages::sign_in::{arrival, lti, sso, terminal};
use super::pages::teach::{
    announcements, assignment_form, catalogue, changes, comments, exports, gradebook, last_draft,
    lms, lms_setup, marking, marking_queue, people, previews, roster, settings, single_sign_on,
    student,
};
use super::pages::{
    account, assignment, drafts, formatting, history, home, login, materials, problems, scoreboard,
    standing, submissions, upload,
};
use super::{App, api, assets, assignments_api, handouts_api, middleware, readiness, terminal_api};
use crate::publish::MAX_UPLOAD;

const MAX_FORM: Bytes = Bytes::kib(16);
/// This is enough for a long comment, or an assignment with the most problems.
const MAX_STAFF_FORM: Bytes = Bytes::kib(256);
/// This is enough for the largest source and input after they are escaped.
const MAX_SOLUTION: Bytes = Bytes::mib(4);
/// The signed token of a launch may carry many roles and parameters.
const MAX_LAUNCH: Bytes = Bytes::kib(256);

pub fn router(app: Arc<App>) -> Router {
    let gated = |caller: Caller, max_body: Bytes, routes: Router<Arc<App>>| {
        routes.route_layer(from_fn_with_state(
            Gate {
                app: app.clone(),
                caller,
                max_body,
            },
            guard::admit,
        ))
    };
    let open = Router::new()
        .route("/healthz", get(api::health))
        .route("/readyz", get(readiness::readiness))
        .route("/metrics", get(api::metrics))
        .route("/assets/{name}", get(assets::asset))
        .route("/api/v1/openapi.json", get(api::description))
        .route("/api/v1/tokens", post(api::create_token))
        .route("/lti/jwks", get(lti::key_set))
        .route("/api/v1/logins", post(terminal_api::begin_login))
        .route("/api/v1/logins/token", post(terminal_api::finish_login));
    let api = Router::new()
        .route("/api/v1/me", get(api::me))
        .route("/api/v1/tokens/current", delete(api::revoke_token))
        .route("/api/v1/problems", get(api::problems))
        .route("/api/v1/problems/{id}", get(api::problem))
        .route(
            "/api/v1/problems/{id}/statement",
            get(handouts_api::statement),
        )
        .route("/api/v1/problems/{id}/handout", get(handouts_api::handout))
        .route("/api/v1/assignments", get(assignments_api::assignments))
        .route(
            "/api/v1/assignments/{id}/start",
            post(assignments_api::start),
        )
        .route(
            "/api/v1/assignments/{id}/grades",
            get(assignments_api::grades),
        )
        .route(
            "/api/v1/assignments/{id}/slip-days",
            post(assignments_api::spend_slip_days),
        )
        .route("/api/v1/submissions", post(api::submit))
        .route("/api/v1/submissions/{id}", get(api::submission));
    let entry = Router::new()
        .route("/login", get(login::login_form).post(login::log_in))
        .route("/logout", post(login::log_out))
        .route("/join/{secret}", get(login::join_form).post(login::join))
        .route("/reset/{secret}", get(login::reset_form).post(login::reset))
        .route("/login/sso", get(sso::begin))
        .route("/login/sso/callback", get(sso::callback))
        .route(
            "/login/finish/{secret}",
            get(arrival::show).post(arrival::choose),
        );
    let members = Router::new()
        .route("/", get(home::show))
        .route("/assignments/{id}", get(assignment::show))
        .route("/assignments/{id}/start", post(assignment::start))
        .route(
            "/assignments/{id}/slip-days",
            post(assignment::spend_slip_day),
        )
        .route("/assignments/{id}/opening", get(assignment::opening))
        .route("/assignments/{id}/scoreboard", get(scoreboard::show))
        .route(
            "/problems/{id}",
            get(problems::show).post(problems::hand_in),
        )
        .route("/submissions", get(history::list))
        .route("/submissions/{id}", get(submissions::show))
        .route("/trials/{id}", get(submissions::trial))
        .route("/account", get(account::show))
        .route("/account/password", post(account::change_password))
        .route("/account/tokens", post(account::create_token))
        .route("/account/tokens/{id}/revoke", post(account::revoke_token))
        .route("/problems/{id}/standing", get(standing::show))
        .route("/problems/{id}/draft", get(drafts::read).post(drafts::save))
        .route("/problems/{id}/versions", get(drafts::versions))
        .route("/problems/{id}/upload", post(upload::read))
        .route("/problems/{id}/tests", get(materials::public_tests))
        .route(
            "/problems/{id}/pictures/{position}",
            get(materials::picture),
        )
        .route("/formats/{id}", get(formatting::outcome))
        .route("/errors/{code}", get(materials::explanation));
    let staff = Router::new()
        .route("/teach/gradebook", get(gradebook::show))
        .route("/teach/gradebook/{file}", get(exports::export))
        .route(
            "/teach/students/{id}",
            get(student::show).post(student::adjust),
        )
        .route(
            "/teach/students/{id}/slip-days",
            post(student::return_slip_day),
        )
        .route(
            "/teach/previews/{id}",
            get(previews::preview).post(previews::confirm),
        )
        .route("/teach/marking", get(marking_queue::list))
        .route(
            "/teach/marking/{assignment}/{problem}",
            get(marking::show).post(marking::save),
        )
        .route(
            "/teach/students/{id}/last-draft",
            get(last_draft::show).post(last_draft::count),
        )
        .route("/teach/submissions/{id}/comments", post(comments::add))
        .route(
            "/teach/submissions/{id}/comments/remove",
            post(comments::remove),
        );
    let instructors = Router::new()
        .route("/teach/catalogue", get(catalogue::show))
        .route("/teach/slip-days", post(catalogue::set_slip_days))
        .route(
            "/teach/problems/{id}/rejudge",
            post(catalogue::rejudge_problem),
        )
        .route(
            "/teach/problems/{id}/reserve",
            post(catalogue::reserve_problem),
        )
        .route(
            "/teach/problems/{id}/withdraw",
            post(catalogue::withdraw_problem),
        )
        .route(
            "/teach/assignment-form",
            get(assignment_form::show).post(assignment_form::save),
        )
        .route(
            "/teach/assignments/{id}",
            get(settings::show).post(settings::propose),
        )
        .route("/teach/assignments/{id}/download", get(settings::download))
        .route("/teach/assignments/{id}/extensions", post(settings::allow))
        .route(
            "/teach/submissions/{id}/rejudge",
            post(catalogue::rejudge_submission),
        )
        .route(
            "/teach/announcements",
            get(announcements::show).post(announcements::add),
        )
        .route(
            "/teach/announcements/{id}/remove",
            post(announcements::remove),
        )
        .route("/teach/log", get(changes::list))
        .route("/teach/log/{id}", get(changes::show))
        .route("/teach/people", get(people::list))
        .route("/teach/people/{id}", get(people::show).post(people::edit))
        .route("/teach/people/{id}/reset", post(people::reset))
        .route("/teach/people/{id}/access", post(people::set_access))
        .route("/teach/people/{id}/delete", post(people::delete_account))
        .route(
            "/teach/rosters/{id}",
            get(roster::preview).post(roster::confirm),
        )
        .route("/teach/rosters/{id}/links.csv", get(roster::links))
        .route("/teach/invitations", post(people::invite))
        .route(
            "/teach/invitations/{id}/revoke",
            post(people::revoke_invitation),
        );
    let uploads = Router::new()
        .route("/teach/previews", post(previews::propose_upload))
        .route("/teach/rosters", post(roster::propose));
    let launches = Router::new()
        .route("/lti/login", get(lti::login).post(lti::login))
        .route("/lti/launch", post(lti::launch))
        .route("/lti/register/{secret}", get(lti::register));
    let connections = Router::new()
        .route("/account/connections", get(sso::connections))
        .route("/terminal", get(terminal::show).post(terminal::approve));
    let platforms = Router::new()
        .route("/teach/lms", get(lms::show))
        .route("/teach/lms/new", get(lms_setup::show).post(lms_setup::add))
        .route("/teach/lms/links", post(lms_setup::make_link))
        .route("/teach/lms/platforms/{id}/course", post(lms::accept_course))
        .route(
            "/teach/lms/platforms/{id}/addresses",
            post(lms::set_addresses),
        )
        .route("/teach/lms/platforms/{id}/sync", post(lms::sync))
        .route("/teach/lms/platforms/{id}/retry", post(lms::retry))
        .route(
            "/teach/lms/platforms/{id}/columns",
            post(lms::create_column),
        )
        .route("/teach/lms/platforms/{id}/remove", post(lms::remove))
        .route("/teach/lms/columns/{id}", post(lms::set_column))
        .route("/teach/lms/columns/{id}/resend", post(lms::resend_column))
        .route("/teach/sign-in", get(single_sign_on::show))
        .route(
            "/teach/sign-in/provider",
            post(single_sign_on::set_provider),
        )
        .route(
            "/teach/sign-in/provider/remove",
            post(single_sign_on::remove_provider),
        )
        .route(
            "/teach/sign-in/passwords",
            post(single_sign_on::set_passwords),
        );
    gated(Caller::Anyone, MAX_FORM, open)
        .merge(gated(Caller::Platform, MAX_LAUNCH, launches))
        .merge(gated(Caller::Member, MAX_FORM, connections))
        .merge(gated(Caller::Instructor, MAX_FORM, platforms))
        .merge(gated(Caller::TokenHolder, MAX_SOLUTION, api))
        .merge(gated(Caller::Visitor, MAX_FORM, entry))
        .merge(gated(Caller::Member, MAX_SOLUTION, members))
        .merge(gated(Caller::Staff, MAX_STAFF_FORM, staff))
        .merge(gated(Caller::Instructor, MAX_STAFF_FORM, instructors))
        .merge(gated(Caller::Instructor, MAX_UPLOAD, uploads))
        // Each gate limits the size of the body itself.
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(app.clone(), middleware::wrap))
        .with_state(app)
}
