// Somebody else's server, with Bowsprit mounted as a Probot app function.
import { createServer } from "node:http";
import bowsprit from "bowsprit";
import { createNodeMiddleware, createProbot } from "probot";

const { GITHUB_API_URL, HOST, PORT } = process.env;
const probot = createProbot({ overrides: { baseUrl: GITHUB_API_URL } });
const middleware = await createNodeMiddleware(bowsprit, { probot });

createServer((request, response) => {
  void middleware(request, response, () => response.end("the host's own page"));
}).listen(Number(PORT), HOST);
