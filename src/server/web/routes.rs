//! Every route. The group that a route is in decides who may use it, and how much they may send.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use axum::routing::{delete, get, post};

use super::guard::{self, Caller, Gate};
use super::pages::{account, catalogue, entry, gradebook, people, problems, submissions};
use super::{App, api, assets, envelope, readiness};
use crate::base::Bytes;
use crate::server::publish::MAX_UPLOAD;

const MAX_FORM: Bytes = Bytes::kib(16);
/// This is enough for the largest source and input after they are escaped.
const MAX_SOLUTION: Bytes = Bytes::mib(4);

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
        .route("/api/v1/tokens", post(api::create_token));
    let api = Router::new()
        .route("/api/v1/me", get(api::me))
        .route("/api/v1/tokens/current", delete(api::revoke_token))
        .route("/api/v1/problems", get(api::problems))
        .route("/api/v1/problems/{id}", get(api::problem))
        .route("/api/v1/submissions", post(api::submit))
        .route("/api/v1/submissions/{id}", get(api::submission));
    let entry = Router::new()
        .route("/login", get(entry::login_form).post(entry::log_in))
        .route("/logout", post(entry::log_out))
        .route("/join/{secret}", get(entry::join_form).post(entry::join))
        .route("/reset/{secret}", get(entry::reset_form).post(entry::reset));
    let members = Router::new()
        .route("/", get(problems::list))
        .route(
            "/problems/{id}",
            get(problems::show).post(problems::hand_in),
        )
        .route("/submissions", get(submissions::list))
        .route("/submissions/{id}", get(submissions::show))
        .route("/trials/{id}", get(submissions::trial))
        .route("/account", get(account::show))
        .route("/account/password", post(account::change_password))
        .route("/account/tokens", post(account::create_token))
        .route("/account/tokens/{id}/revoke", post(account::revoke_token));
    let instructors = Router::new()
        .route("/teach/catalogue", get(catalogue::show))
        .route(
            "/teach/problems/{id}/rejudge",
            post(catalogue::rejudge_problem),
        )
        .route(
            "/teach/problems/{id}/withdraw",
            post(catalogue::withdraw_problem),
        )
        .route(
            "/teach/assignments/{id}/withdraw",
            post(catalogue::withdraw_assignment),
        )
        .route(
            "/teach/submissions/{id}/rejudge",
            post(catalogue::rejudge_submission),
        )
        .route("/teach/people", get(people::show))
        .route("/teach/people/{id}/reset", post(people::reset))
        .route("/teach/people/{id}/access", post(people::set_access))
        .route("/teach/invitations", post(people::invite))
        .route(
            "/teach/invitations/{id}/revoke",
            post(people::revoke_invitation),
        )
        .route("/teach/gradebook", get(gradebook::show))
        .route("/teach/gradebook/{file}", get(gradebook::export));
    let uploads = Router::new()
        .route("/teach/upload", post(catalogue::upload))
        .route("/teach/roster", post(people::enrol));
    gated(Caller::Anyone, MAX_FORM, open)
        .merge(gated(Caller::TokenHolder, MAX_SOLUTION, api))
        .merge(gated(Caller::Visitor, MAX_FORM, entry))
        .merge(gated(Caller::Member, MAX_SOLUTION, members))
        .merge(gated(Caller::Instructor, MAX_FORM, instructors))
        .merge(gated(Caller::Instructor, MAX_UPLOAD, uploads))
        // Each gate limits the size of the body itself.
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(app.clone(), envelope::wrap))
        .with_state(app)
}
