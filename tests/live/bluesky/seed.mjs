// Starts Bluesky's test network, seeds it, and writes what a crawl should find to the file named.
import { createHmac } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { Server } from 'node:net'

// These servers would listen on every interface, with a password that is public.
const listenAnywhere = Server.prototype.listen
Server.prototype.listen = function (...given) {
  const port = given[0]?.port ?? given[0]
  return listenAnywhere.call(this, port, '127.0.0.1', given.find((one) => one instanceof Function))
}

const { TestNetwork } = await import('@atproto/dev-env')
const pds = { rateLimitsEnabled: false, jwtSecret: 'only-for-this-test' }
const network = await TestNetwork.create({ dbPostgresSchema: 'netsonde', pds })
const seed = network.getSeedClient()
const ACCOUNTS = 125
const [DEACTIVATED, DELETED, SUSPENDED, OPTED_OUT, RENAMED] = [2, 3, 4, 5, 6]

const dids = {}
for (let n = 1; n <= ACCOUNTS; n++) {
  const account = { handle: `user${n}.test`, email: `user${n}@test.com`, password: 'only-for-this-test' }
  dids[n] = (await seed.createAccount(`user${n}`, account)).did
}
const follows = []
for (let n = 2; n <= ACCOUNTS; n++) {
  for (const target of new Set([1, ((n * n) % ACCOUNTS) + 1, ((7 * n) % ACCOUNTS) + 1])) {
    if (target !== n) {
      await seed.follow(dids[n], dids[target])
      follows.push([n, target])
    }
  }
}

const agent = network.pds.getAgent()
const as = (headers) => ({ encoding: 'application/json', headers })
const labels = { $type: 'com.atproto.label.defs#selfLabels', values: [{ val: '!no-unauthenticated' }] }
await agent.com.atproto.repo.putRecord(
  { repo: dids[OPTED_OUT], collection: 'app.bsky.actor.profile', rkey: 'self', record: { labels } },
  as(seed.getHeaders(dids[OPTED_OUT])),
)
await seed.updateHandle(dids[RENAMED], 'renamed.test')
await network.processAll(120000)
await agent.com.atproto.server.deactivateAccount({}, as(seed.getHeaders(dids[DEACTIVATED])))
await agent.com.atproto.admin.deleteAccount({ did: dids[DELETED] }, as(network.pds.adminAuthHeaders()))
await network.bsky.ctx.dataplane.takedownActor({ did: dids[SUSPENDED] })
await network.processAll(120000)

const gone = [DEACTIVATED, DELETED, SUSPENDED]
const edges = follows
  .filter((pair) => !pair.some((n) => [...gone, OPTED_OUT].includes(n)))
  .map((pair) => pair.map((n) => (n === RENAMED ? 'renamed.test' : `user${n}.test`)))
const appPassword = await agent.com.atproto.server.createAppPassword({ name: 'crawl' }, as(seed.getHeaders(dids[1])))
const [header, claims] = seed.accounts[dids[1]].accessJwt.split('.')
const expired = { ...JSON.parse(Buffer.from(claims, 'base64url')), iat: 1, exp: 2 }
const unsigned = `${header}.${Buffer.from(JSON.stringify(expired)).toString('base64url')}`
const seeded = {
  url: `http://127.0.0.1:${network.bsky.port}`,
  pds: `http://127.0.0.1:${network.pds.port}`,
  app_password: appPassword.data.password,
  expired_token: `${unsigned}.${createHmac('sha256', pds.jwtSecret).update(unsigned).digest('base64url')}`,
  edges,
  gone: gone.map((n) => dids[n]),
}
writeFileSync(process.argv[2], JSON.stringify(seeded))
