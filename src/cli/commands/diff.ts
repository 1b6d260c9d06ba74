import { type Command, Option } from 'commander'
import type { LeftOut } from '../../conversation/changes/changes.ts'
import type { ChangesOptions, StoredChanges } from '../../offline/read/changes.ts'
import { writeNew } from '../new-file.ts'
import { type CommonOptions, type Shell, parseSeq } from '../shell.ts'

interface Options extends CommonOptions, ChangesOptions {
  readonly out?: string
}

const WHY_LEFT_OUT: Record<LeftOut, string> = {
  'changed-since': 'its lines have been changed or taken back since, or fit more than one place',
  unrecorded: 'the log does not hold what it was before',
  erased: 'a secret in its old lines seems to have been erased from the log',
  outside: "it lies outside the session's folder, or in .git",
  unreadable: 'it cannot be read as UTF-8 text of at most 8 MiB',
}

export function addDiff(program: Command, shell: Shell): void {
  shell
    .command(program, 'diff <log>', 'print what an attempt did to files, as a patch for git apply -R', [
      'diff 3b66',
      'diff 3b66 --seq 41 --out attempt.patch',
    ])
    .addOption(
      new Option('--seq <seq>', 'the attempt that begins at this seq (default: the newest recall)').argParser(
        parseSeq,
      ),
    )
    .addOption(new Option('--message <id>', 'the attempt that begins with this message').conflicts('seq'))
    .option('--folder <folder>', "where the session's files are, if they have moved")
    .addOption(new Option('--out <file>', 'write the patch to a new file').conflicts('json'))
    .option('--json', 'print {files, commands, partial, patch}')
    .action(async (name: string, options: Options) => {
      const { changesInLog } = await import('../../offline/read/changes.ts')
      const outcome = await changesInLog(name, options)
      if (!outcome.ok) return shell.fail(`${outcome.error.message} "dsh-recall history" lists the attempts.`)
      const { files, commands, partial, patch, folder } = outcome.value
      await shell.report(outcome.value)
      for (const gap of gapsIn(outcome.value)) await shell.warn(gap)
      const shown = shell.masker.text(patch)
      // Applied, a masked patch would write the mask into a file. Only a person who reads it gets one.
      if (shown !== patch && (options.out !== undefined || !shell.out.isTerminal))
        return shell.fail(
          'the patch holds a credential, and would not apply with a mask in its place. Pass --show-secrets',
        )
      if (options.json) return shell.out.printJson({ files, commands, partial, patch })
      if (patch === '')
        return shell.warn(files.length > 0 ? 'the patch is empty' : 'the log shows no change to a file')
      if (options.out === undefined) return shell.out.streamExact([shown])
      await writeNew(options.out, [patch])
      await shell.out.print(
        shell.out.paint('none', `To take the changes back, run git apply -R on it in ${folder}`),
      )
    })
}

function gapsIn({ files, commands, partial }: StoredChanges): string[] {
  const ofFiles = files.flatMap(({ path, leftOut, guessesLineEnds }) => {
    if (leftOut) return `${path} is left out: ${WHY_LEFT_OUT[leftOut]}`
    return guessesLineEnds
      ? `${path}: the log does not say how its old lines ended, so check its line ends`
      : []
  })
  if (!partial) return ofFiles
  const unseen = 'the patch may be partial: the log does not hold what commands and other tools wrote'
  return [...ofFiles, unseen, ...commands.map((command) => `this command ran: ${command}`)]
}
