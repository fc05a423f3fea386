// An OpenID Connect provider on loopback: `provider.mjs PORT JUDGE_URL`.
// `oidc-provider` does all of the protocol. Its login page is replaced by one that takes the claims
// of the user as JSON.

import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";

const [port, judge] = process.argv.slice(2);
const installed = createRequire(`${process.env.PEERS}/`).resolve("oidc-provider");
const { default: Provider } = await import(installed);

const key = (...kind) => generateKeyPairSync(...kind).privateKey.export({ format: "jwk" });
const redirect_uris = [`${judge}/login/sso/callback`];
const people = new Map();
const provider = new Provider(`http://localhost:${port}`, {
  clients: [
    { client_id: "judge", client_secret: "a secret: with + signs", redirect_uris },
    {
      client_id: "public-judge",
      token_endpoint_auth_method: "none",
      id_token_signed_response_alg: "ES256",
      redirect_uris,
    },
  ],
  jwks: { keys: [key("rsa", { modulusLength: 2048 }), key("ec", { namedCurve: "P-256" })] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name", "student_number"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, accountId) => ({ accountId, claims: () => people.get(accountId) }),
});

async function logIn(request, response) {
  const who = new URL(request.url, provider.issuer).searchParams.get("who");
  if (who === null) {
    return response.end("Who are you?");
  }
  const person = JSON.parse(who);
  if (person === null) {
    return provider.interactionFinished(request, response, { error: "access_denied" });
  }
  people.set(person.sub, person);
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: person.sub, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId: person.sub }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

// Entra writes the lifetime of a token as a string.
provider.use(async (context, next) => {
  await next();
  if (context.body?.expires_in) context.body.expires_in = String(context.body.expires_in);
});

const protocol = provider.callback();
createServer((request, response) =>
  (request.url.startsWith("/interaction/") ? logIn : protocol)(request, response),
).listen(port, "127.0.0.1", () => console.log("listening"));
