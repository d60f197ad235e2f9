import type { Delivery, WebhookConfig } from "../github/registration.ts";
import type { Options } from "../service/settings.ts";
import { isOutOfReach, WEBHOOK_PATH } from "../github/addresses.ts";
import { fail, ok, unknown, type Verdict, warn } from "./finding.ts";

export function checkWebhook(config: WebhookConfig, options: Options, page: string): Verdict {
  const expected = options.publicUrl + WEBHOOK_PATH;
  const { url = "", content_type, secret, insecure_ssl } = config;
  if (!URL.canParse(url) || isOutOfReach(url, options.apiUrl)) {
    const fix = `Set it to a public address that leads to ${expected}, at ${page}`;
    return fail("The App has no webhook URL that GitHub can reach.", fix);
  }
  if (!secret) return fail("The webhook has no secret.", `Set it to WEBHOOK_SECRET at ${page}`);
  if (content_type === "form")
    return fail("Webhooks are sent as forms.", "Set content_type to json: PATCH /app/hook/config");
  if (Number(insecure_ssl) === 1)
    return warn("GitHub does not check the certificate.", `Enable SSL verification at ${page}`);
  if (url === expected) return ok(`Webhooks go to ${url}`);
  // Whoever has a relay's whole address can read its webhooks, and this report gets pasted around.
  return warn(
    `Webhooks go to an address on ${new URL(url).host}, not to ${expected}`,
    `Unless it is a relay or a proxy, correct BOWSPRIT_PUBLIC_URL, or the webhook URL at ${page}`,
  );
}

function isFailure({ status_code: code }: Delivery): boolean {
  return code < 200 || code > 299;
}

function likelyFix({ status_code: code }: Delivery): string {
  if (code === 400 || code === 401)
    return "Make WEBHOOK_SECRET and the App's webhook secret equal.";
  if (code >= 300 && code < 500)
    return `Make the webhook URL lead to ${WEBHOOK_PATH}, with no redirect or login before it.`;
  if (code === 500) return "Look in Bowsprit's log, and check its storage.";
  return "Check that Bowsprit, and any tunnel or proxy, is running and reachable from GitHub.";
}

export function checkDeliveries(deliveries: Delivery[], page: string): Verdict {
  const [latest] = deliveries;
  if (!latest) {
    const fix = "Comment on a pull request, and run doctor again.";
    return unknown("GitHub has sent no webhook in the last three days.", fix);
  }
  const failures = deliveries.filter(isFailure);
  const [failure] = failures;
  if (!failure) return ok(`No recent delivery failed. The latest was at ${latest.delivered_at}.`);
  const detail = `${failures.length} of the last ${deliveries.length} deliveries failed, last at ${failure.delivered_at} (${failure.status}).`;
  return failure === latest
    ? fail(detail, `${likelyFix(failure)} Then redeliver one at ${page}`)
    : warn(`${detail} Later ones arrived.`, `If that was no restart, see why at ${page}`);
}
