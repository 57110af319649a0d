// Starts Bluesky's test network, seeds it, and writes what a crawl should find to the file named.
import { writeFileSync } from 'node:fs'
import { Server } from 'node:net'

// These servers would listen on every interface, with a password that is public.
const listenAnywhere = Server.prototype.listen
Server.prototype.listen = function (...given) {
  const port = given[0]?.port ?? given[0]
  return listenAnywhere.call(this, port, '127.0.0.1', given.find((one) => one instanceof Function))
}

const { TestNetwork } = await import('@atproto/dev-env')
const network = await TestNetwork.create({ dbPostgresSchema: 'netsonde', pds: { rateLimitsEnabled: false } })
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
const url = `http://127.0.0.1:${network.bsky.port}`
writeFileSync(process.argv[2], JSON.stringify({ url, edges, gone: gone.map((n) => dids[n]) }))
