"""A stand-in LMS on loopback: `lms.py PORT JUDGE_URL`.

Open edX's code signs the launches, grants the tokens, checks deep links and scores, and writes the
roster. This file adds HTTP, and the ways in which Canvas and Moodle differ. A test changes
`state` with `POST /state` and reads it with `GET /state`.
"""

import html
import json
import sys
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

import edx

PORT = int(sys.argv[1])
JUDGE = sys.argv[2]
# The judge is on 127.0.0.1, so to a browser this is another site.
HOME = f"http://localhost:{PORT}"
CLIENT_ID = "judge-client"
SPEC = "https://purl.imsglobal.org/spec"
PAGE_SIZE = 2

state = {
    "flavour": "edx",
    "key": "first",
    # Statuses with which to answer the next scores.
    "failures": [],
    "is_down": False,
    "denied_scope": None,
    "members": [],
    "requests": [],
    "tokens": [],
    "scores": [],
    "items": [],
    "picked": None,
    "registration": None,
    # The users whose grades Moodle has locked, and the grades that a teacher has overridden there.
    "locked": [],
    "overridden": {},
    # Hosted Canvas takes a registration on the school's own site, which is not the issuer's.
    "school": HOME,
}
keys: dict[str, bytes] = {}
clicks: dict[str, dict] = {}
last_stamps: dict[tuple[str, str], datetime] = {}

Answer = tuple[int, object, dict[str, str]]


def key(name: str) -> bytes:
    if name not in keys:
        keys[name] = rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
    return keys[name]


consumers: dict[str, edx.Consumer] = {}


def consumer() -> edx.Consumer:
    """Returns a consumer without claims. Loading a key is slow, so each is loaded once."""
    name = state["key"]
    launch = f"{JUDGE}/lti/launch"
    fresh = edx.Consumer(
        HOME, f"{JUDGE}/lti/login", launch, CLIENT_ID, "deployment-1",
        None if name in consumers else key(name), name, [launch],
        tool_keyset_url=f"{JUDGE}/lti/jwks",
    )
    fresh.key_handler = consumers.setdefault(name, fresh).key_handler
    return fresh


def prepared(click: dict) -> edx.Consumer:
    lms = consumer()
    lms.set_user_data(click["user"], click["role"], click.get("name"), click.get("email"))
    lms.set_context_claim(click.get("course", "rust"), context_title="Rust <101>")
    lms.set_resource_link_claim("link", title=click.get("title", "Week 1 in the LMS"))
    suffix = "?type_id=7" if state["flavour"] == "moodle" else ""
    item = click.get("item", "1")
    services = click.get("services", HOME)
    lms.enable_ags(f"{services}/items", item and f"{services}/items/{item}{suffix}", True)
    lms.enable_nrps(f"{services}/members")
    lms.set_extra_claim({f"{SPEC}/lti/claim/lis": {"person_sourcedid": click.get("number", "")}})
    lms.set_dl_content_launch_parameters(click.get("url"), click.get("custom"))
    if click.get("pick"):
        lms.enable_deep_linking(f"{JUDGE}/lti/launch?pick=1", f"{HOME}/picked")
    return lms


def course(request: SimpleNamespace) -> Answer:
    """A user clicks a link. `click` is JSON that says who they are, and how to spoil the launch."""
    click = json.loads(request.fields["click"])
    kind = "LtiDeepLinkingRequest" if click.get("pick") else "LtiResourceLinkRequest"
    data = edx.LaunchData(click["user"], click["role"], 1, str(len(clicks)), message_type=kind)
    login = prepared(click).prepare_preflight_url(data)
    clicks[dict(parse_qsl(urlsplit(login).query))["lti_message_hint"]] = click
    if click.get("framed"):
        frame = f'<iframe src="{html.escape(login)}" style="width: 95%; height: 500px"></iframe>'
        return 200, f'<link rel="icon" href="data:,"><h1>The course</h1>{frame}', {}
    return 302, "", {"Location": login}


def authorise(request: SimpleNamespace) -> Answer:
    fields = request.fields
    click = clicks[fields["lti_message_hint"]]
    fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
    assert (fixed | {"prompt": "none", "login_hint": click["user"]}).items() <= fields.items()
    launch = prepared(click).generate_launch_request(fields)
    if {"claims", "signer", "algorithm"} & click.keys():
        claims = jwt.decode(launch["id_token"], options={"verify_signature": False})
        claims = {name: it for name, it in (claims | click.get("claims", {})).items() if it is not None}
        algorithm = click.get("algorithm", "RS256")
        secret = key(click["signer"]) if "signer" in click else consumer().key_handler.key.key
        secret = {"none": None, "HS256": "a shared secret of thirty-two bytes"}.get(algorithm, secret)
        launch["id_token"] = jwt.encode(claims, secret, algorithm, {"kid": state["key"]})
    inputs = "".join(f'<input name="{name}" value="{it}">' for name, it in launch.items())
    form = f'<form method="post" action="{fields["redirect_uri"]}">{inputs}</form>'
    return 200, f'<link rel="icon" href="data:,">{form}<script>document.forms[0].submit()</script>', {}


def token(request: SimpleNamespace) -> Answer:
    assertion = request.fields["client_assertion"]
    # Open edX checks only the signature and the times, while Canvas and Moodle check these too.
    claims = jwt.decode(assertion, options={"verify_signature": False})
    assert (claims["sub"], claims["aud"]) == (CLIENT_ID, f"{HOME}/token") and claims["jti"]
    published = jwt.PyJWKClient(f"{JUDGE}/lti/jwks").fetch_data()["keys"][0]
    assert jwt.get_unverified_header(assertion)["kid"] == published["kid"]
    assert published.keys() == {"kty", "n", "e", "kid", "alg", "use"}
    scopes = [it for it in request.fields["scope"].split() if it != state["denied_scope"]]
    granted = consumer().access_token(request.fields | {"scope": " ".join(scopes)})
    state["tokens"].append(granted["access_token"])
    return 200, granted | {"expires_in": str(granted["expires_in"])}, {}


def is_allowed(request: SimpleNamespace, scope: str) -> bool:
    try:
        bearer = request.headers["Authorization"].removeprefix("Bearer ")
        return consumer().check_token(bearer, [f"{SPEC}/{scope}"])
    except jwt.InvalidTokenError:
        return False


def canvas_refusal(score: dict, stamp: datetime, last: datetime | None) -> int | None:
    submitted = score.get("submission", {}).get("submittedAt", score["timestamp"])
    submitted = datetime.fromisoformat(submitted.replace("Z", "+00:00"))
    if submitted > datetime.now(timezone.utc) + timedelta(minutes=1) or (last and stamp < last):
        return 400
    return None if score["userId"].startswith("student") else 422


def moodle_refusal(score: dict, stamp: datetime, last: datetime | None) -> int | None:
    if score["userId"] in state["locked"]:
        return 500
    if last and int(stamp.timestamp()) <= int(last.timestamp()):
        return 409
    return None if score["userId"].startswith("student") else 400


def take_score(request: SimpleNamespace) -> Answer:
    if not is_allowed(request, "lti-ags/scope/score"):
        return 401, {}, {}
    if state["failures"]:
        status = state["failures"].pop(0)
        # A careless server may quote the token, which must then not reach a page or a log.
        quoting = f"Not now, {request.headers['Authorization']}"
        return status, "The assignment is not published" if status == 422 else quoting, {}
    assert request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
    assert (state["flavour"] == "moodle") == (request.query == "type_id=7")
    score = json.loads(request.body)
    item = request.path.split("/")[2]
    last = last_stamps.get((item, score["userId"]))
    checked = edx.ScoreSerializer(data=score)
    checked.is_valid(raise_exception=True)
    stamp = checked.validated_data["timestamp"]
    if state["flavour"] == "edx":
        again = edx.ScoreSerializer(last and SimpleNamespace(timestamp=last), data=score)
        refusal = None if again.is_valid() else 400
    else:
        check = canvas_refusal if state["flavour"] == "canvas" else moodle_refusal
        refusal = check(score, stamp, last)
    if refusal:
        return refusal, {"error": "this score is refused"}, {}
    assert (score["gradingProgress"] == "FullyGraded") == ("scoreGiven" in score)
    last_stamps[item, score["userId"]] = datetime.now(timezone.utc) if state["flavour"] == "canvas" else stamp
    state["scores"].append(score | {"item": item})
    return 200, {}, {}


def results(request: SimpleNamespace) -> Answer:
    if not is_allowed(request, "lti-ags/scope/result.readonly"):
        return 401, {}, {}
    user = request.fields["user_id"]
    taken = [it.get("scoreGiven") for it in state["scores"] if it["userId"] == user]
    kept = state["overridden"].get(user, taken[-1] if taken else None)
    # The column has a maximum of its own.
    return 200, [] if kept is None else [{"userId": user, "resultScore": kept * 10, "resultMaximum": 100}], {}


def items(request: SimpleNamespace) -> Answer:
    if not is_allowed(request, "lti-ags/scope/lineitem"):
        return 401, {}, {}
    if not request.body:
        return 200, state["items"], {}
    item = json.loads(request.body) | {"id": f"{HOME}/items/made-{len(state['items'])}"}
    state["items"].append(item)
    return 201, item, {}


def members(request: SimpleNamespace) -> Answer:
    if not is_allowed(request, "lti-nrps/scope/contextmembership.readonly"):
        return 401, {}, {}
    assert "lti-nrps.v2.membershipcontainer+json" in request.headers["Accept"]
    start = int(request.fields.get("from", 0))
    end = start + PAGE_SIZE
    listed = []
    for member in state["members"][start:end]:
        record = edx.MemberSerializer(member).data
        listed.append(record | {"roles": list(record["roles"])} | member.get("extra", {}))
    links = [f'<{HOME}/members>; rel="first"']
    if end < len(state["members"]):
        links.append(f'<{HOME}/members?from={end}>; rel="next"')
    return 200, {"id": f"{HOME}/members", "members": listed}, {"Link": ",".join(links)}


def picked(request: SimpleNamespace) -> Answer:
    lms = prepared({"user": "anyone", "role": "staff", "pick": True})
    chosen = lms.check_and_decode_deep_linking_token(request.fields["JWT"])
    for item in chosen:
        edx.LinkSerializer(data=item).is_valid(raise_exception=True)
    state["picked"] = jwt.decode(request.fields["JWT"], options={"verify_signature": False})
    return 200, f"<h1>Added {len(chosen)}</h1>", {}


def configuration(request: SimpleNamespace) -> Answer:
    assert request.headers["Authorization"] == "Bearer registration-token"
    return 200, {
        "issuer": HOME,
        "authorization_endpoint": f"{HOME}/auth",
        "token_endpoint": f"{HOME}/token",
        "jwks_uri": f"{HOME}/jwks",
        "registration_endpoint": f"{state['school']}/register",
        f"{SPEC}/lti-platform-configuration": {"product_family_code": state["flavour"]},
    }, {}


def register(request: SimpleNamespace) -> Answer:
    assert request.headers["Authorization"] == "Bearer registration-token"
    assert state["registration"] is None, "Moodle's token works once"
    state["registration"] = json.loads(request.body)
    return 201, state["registration"] | {"client_id": CLIENT_ID}, {}


def administration(request: SimpleNamespace) -> Answer:
    """The page in which an administrator has pasted a registration link."""
    listen = 'onmessage = (it) => document.querySelector("h1").innerText = it.data.subject'
    frame = f'<iframe src="{html.escape(request.fields["link"])}" width="900" height="500"></iframe>'
    return 200, f'<link rel="icon" href="data:,"><h1>Adding</h1><script>{listen}</script>{frame}', {}


def change_state(request: SimpleNamespace) -> Answer:
    state.update(json.loads(request.body or "{}"))
    return 200, state, {}


ROUTES = {
    "course": course,
    "auth": authorise,
    "jwks": lambda _: (200, consumer().get_public_keyset(), {}),
    "token": token,
    "scores": take_score,
    "results": results,
    "items": items,
    "members": members,
    "picked": picked,
    "configuration": configuration,
    "register": register,
    "administration": administration,
    "state": change_state,
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(address.query) + parse_qsl(body))
        request = SimpleNamespace(
            path=address.path, query=address.query, fields=fields, body=body, headers=self.headers
        )
        name = address.path.rsplit("/", 1)[1]
        if state["is_down"] and name != "state":
            return
        route = ROUTES.get(name, lambda _: (404, "", {}))
        status, content, headers = route(request)
        if name != "state":
            state["requests"].append(f"{name} {status}")
        is_page = isinstance(content, str)
        payload = (content if is_page else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(payload)))
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(payload)

    do_POST = do_GET

    def log_message(self, *_: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
print("listening", flush=True)
server.serve_forever()
