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
