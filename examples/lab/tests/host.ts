// Serves the built folder as the plainest static host would: under a path, with no special headers.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

const folder = "/some/class/";
const types: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};

export default async function host(): Promise<() => void> {
  const site = join(process.env.LAB_BUILD ?? "../../build/lab", "site");
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const name = pathname.slice(folder.length) || "index.html";
    const body =
      pathname.startsWith(folder) && (await readFile(join(site, name)).catch(() => null));
    if (!body) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": types[extname(name)] ?? "application/octet-stream" });
    response.end(body);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  process.env.LAB_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}${folder}`;
  return () => void server.close();
}
