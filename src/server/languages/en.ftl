### The words of the students' pages. Every catalogue has the same keys.
### `$english` is a sentence that the judge wrote, which is the same in a terminal.

## Every page

skip-to-content = Skip to the content
nav-site = Site
nav-problems = Problems
nav-submissions = Submissions
nav-gradebook = Gradebook
nav-people = People
nav-manage = Manage
nav-log = Log
nav-account = Account of { $name }
log-in = Log in
log-out = Log out
back = Back
previous-page = Previous page
next-page = Next page
role = { $role }
verdict = { $english }
being-judged = being judged

## Accounts

name = Name
password = Password
new-password = New password
password-length = at least { $least } characters
login-help = No account, or a lost password? Your instructor can send you a link.
login-name = Name to log in with
join-title = Create your { $role } account
join-name-help = your student id, if you have one
join-full-name = Full name
join-optional = optional
join-button = Create account
join-have-account = Do you have an account already?
join-logged-in = You are logged in as { $name }, so you need no new account.
reset-title = Choose a password
reset-button = Save and log in
account-title = Account
account-changed = Your password is changed.
account-password-help = Changing it logs you out everywhere else, and revokes your tokens.
account-current-password = Current password
account-change-password = Change password
tokens-title = API tokens
tokens-help = For CI, make a token here. To submit from a terminal, run:
token-label = Label
token-made = Made
token-revoke = Revoke
token-make = Make a token
token-title = Your new token
token-advice = For CI, set RJUDGE_TOKEN to it and RJUDGE_SERVER to { $site }.
secret-copy = Copy it now: it is not shown again.

## Signing in from an LMS or a provider

connect-title = Is this your account?
connect-question = You are signing in as { $person }, and this browser is already logged in as { $account }. If both are you, connect them, and all your work stays in one account.
connect-yes = Yes, connect them
connect-no = No, that is not my account
ways-title = Ways to sign in
ways-connected = Connected to this account.
ways-connect = Connect to this account
ways-connect-course = To connect this account, stay logged in here, and open an assignment from that course in this browser.
ways-terminal = A terminal
ways-terminal-link = Enter the code that rjudge login shows
terminal-title = Log in a terminal
terminal-done = Done. You can go back to your terminal.
terminal-help = Type the code that your own terminal shows. Never type a code that someone has sent you: they would get your account.
terminal-code = Code
terminal-approve = Approve
login-provider = Sign in with { $provider }
login-lms = If your course is in an LMS, open an assignment there. You need no password.
login-staff-only = Only staff log in with a password.
window-title = Open the judge
window-why = The judge works in a window of its own.
window-open = Open in a new window
window-again = If the new window shows an error, reload this page and try again.
error-another-browser = this sign-in began in another browser, or cookies are blocked; start again in a window of its own
error-disabled = your account is disabled; ask your instructor
error-spent-sign-in = this sign-in has been used or has expired; start again
error-accounts-changed = the accounts have changed since you were asked; start again
error-no-provider = this judge has no single sign-on
error-terminal-code = no terminal is waiting with this code; check it
error-not-on-roster = you are not on this course's roster; ask your instructor to add you
error-another-course = this judge belongs to another course; ask your instructor
error-not-a-member = only the students and staff of this course can use the judge
error-no-course = the judge is not yet connected to this course; an instructor must open it first
error-spent-launch = this launch has been used or has expired; open the link in your course again
error-no-passwords = students have no passwords here; sign in through your course or university, and in a terminal use `rjudge login --browser`
error-login-crowd = too many people are logging in; try again in a moment
error-provider-refused = the provider did not sign you in ({ $code }); start again
error-no-launch = the LMS sent no token ({ $code }); open the link in your course again
error-unknown-lms = no LMS is registered with the issuer `{ $issuer }` and the client id `{ $client }`; an instructor can add it on the judge's LMS page
error-token = the sign-in is refused, because { $flaw }; start again
token-flaw-malformed = it is malformed, or lacks a claim that it must have
token-flaw-signature = it is not signed with a key that the registered issuer publishes
token-flaw-time = it has expired, or the clocks of the two servers differ
token-flaw-issuer = it comes from another issuer
token-flaw-audience = it is meant for another client
token-flaw-nonce = it answers another request, or has been used before

## Refusals. A message starts in lower case, because the API and the terminal show it too.

refusal-not-found = We cannot find that
refusal-logged-out = Please log in
refusal-forbidden = You cannot do that
refusal-too-large = That is too large
refusal-too-often = Please wait a moment
refusal-host = The server has a problem
refusal-other = That did not work
refusal-details = Technical details
go-to-problems = Go to the problems
error-host = the server failed, and its log says why; try again in a moment
error-no-page = there is nothing at this address
error-malformed = the address or the form is not as this page expects; go back, and try again
error-logged-out = you are not logged in; log in, and try again
error-for-instructors = this is for instructors
error-stale-form = this form is out of date, or from another site; reload the page
error-slow-request = the request took too long to arrive; send it again
error-large-request = the request is larger than the limit of { $limit }; send less
error-broken-upload = cannot read the upload: { $why }; send it again
error-no-upload = no file came with the form; choose one
error-too-often = too many { $what ->
        [logins] failed logins
       *[other] { $what }
    }; try again in { $seconds } s
error-wrong-login = the name or the password is wrong
error-wrong-password = the current password is wrong
error-password-length = choose a password of { $least } to { $most } characters
error-spent-link = this link has been used or has expired; ask an instructor for a new one
error-name = a name must be one line of 1 to { $most } characters
error-name-taken = the name `{ $name }` is taken; choose another
error-label = a label must be one line of up to { $most } characters
error-many-tokens = an account may have { $most } tokens; revoke one first
error-no-token = you have no such token
error-no-submission = you have no submission { $id }
