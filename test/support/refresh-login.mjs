// Refreshes ~/.codex/auth.json at the address given, through the sandbox's proxy, and saves it by renaming.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';

const file = `${process.env.HOME}/.codex/auth.json`;
const login = JSON.parse(fs.readFileSync(file, 'utf8'));
const path = `${process.argv[2]}/${login.tokens.refresh_token}`;
const [reply] = await once(http.get(process.env.HTTP_PROXY, { path }), 'response');
if (reply.statusCode !== 200) process.exit(1);
fs.writeFileSync(`${file}.new`, JSON.stringify({ ...login, tokens: JSON.parse(await text(reply)) }));
fs.renameSync(`${file}.new`, file);
