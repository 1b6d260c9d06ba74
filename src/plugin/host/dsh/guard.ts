/** DSH checks who calls `/api`, but leaves a plugin's route open. This gives ours the same check. */
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import { isIPv4 } from 'node:net'
import type { Reply } from '../../protocol.ts'
import { fail, failAtSeam } from '../http/replies.ts'
import { dsh } from './seams.ts'
import type { Context } from './types.ts'

const FORBIDDEN = fail('FORBIDDEN', 'DSH does not trust where this request comes from.')
const UNAUTHORIZED = fail('UNAUTHORIZED', 'Sign in to DSH first.')
const UNGUARDED = 'This DSH offers plugins no way to check a request, so recall is off.'

/** The refusal that DSH's own API would give this request, if any. Throws if DSH fails to say. */
export function turnAway(ctx: Context, request: IncomingMessage): Reply<never> | undefined {
  const { seam, state } = dsh.admission.status(ctx, {})
  if (state === 'not-offered') {
    // Every DSH after 0.1.0 has a login, and that line's rules alone would let a caller past it.
    const isFirstLine = dsh.storedSession.status(ctx, {}).seam === 'sessionPersistence.inspect'
    const trustedHosts = isFirstLine ? dsh.trustedHosts(ctx) : undefined
    if (!trustedHosts) return failAtSeam('FORBIDDEN', UNGUARDED, seam)
    return isTrusted(request.headers, trustedHosts) ? undefined : FORBIDDEN
  }
  const status = dsh.admission(ctx, request)
  if (status === 200) return undefined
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
