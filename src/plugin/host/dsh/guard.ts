/** DSH checks who calls `/api`, but leaves a plugin's route open. This gives ours the same check. */
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import { isIPv4 } from 'node:net'
import type { Reply } from '../../protocol.ts'
import type { Context } from './types.ts'
import { fail } from '../http/replies.ts'

const FORBIDDEN = fail('FORBIDDEN', 'DSH does not trust where this request comes from.')
const UNAUTHORIZED = fail('UNAUTHORIZED', 'Sign in to DSH first.')
const UNGUARDED = fail('FORBIDDEN', 'This DSH offers plugins no way to check a request, so recall is off.')

/** The refusal that DSH's own API would give this request, if any. */
export function turnAway(ctx: Context, request: IncomingMessage): Reply<never> | undefined {
  const connection = ctx.get('connection')
  if (connection?.admit) {
    const { rejection, peer } = connection.admit(request)
    const isGuest = peer?.principal !== undefined && peer.principal.kind !== 'owner'
    return isGuest ? FORBIDDEN : refusalFor(rejection)
  }
  if (connection?.requestRejection) return refusalFor(connection.requestRejection(request))
  // Every DSH after 0.1 has a login, and 0.1's rules alone would let a caller past it.
  if (!connection || connection.fetch || ctx.get('sessionController')) return UNGUARDED
  return isTrusted(request.headers, connection.trustedHosts ?? []) ? undefined : FORBIDDEN
}

function refusalFor(status: number | undefined): Reply<never> | undefined {
  if (status === undefined) return undefined
  return status === 401 ? UNAUTHORIZED : FORBIDDEN
}

/** DSH 0.1's rules: the request names a host of ours, and no other site's page sent it. */
function isTrusted(headers: IncomingHttpHeaders, trustedHosts: readonly string[]): boolean {
  const named = URL.parse(`http://${headers.host ?? ''}`)
  if (!named || headers['sec-fetch-site'] === 'cross-site') return false
  if (headers.origin !== undefined && URL.parse(headers.origin)?.host !== named.host) return false
  return isLoopback(named.hostname) || trustedHosts.some((entry) => admits(entry, named))
}

function isLoopback(hostname: string): boolean {
  return ['localhost', '[::1]'].includes(hostname) || (isIPv4(hostname) && hostname.startsWith('127.'))
}

/** An entry without a port admits every port. */
function admits(entry: string, named: URL): boolean {
  const trusted = URL.parse(`http://${entry}`)
  return /:\d+$/.test(entry) ? trusted?.host === named.host : trusted?.hostname === named.hostname
}
