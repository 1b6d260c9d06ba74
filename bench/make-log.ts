import { writeLog } from './logs.ts'

console.log(JSON.stringify(writeLog(process.argv[2], JSON.parse(process.argv[3]))))
