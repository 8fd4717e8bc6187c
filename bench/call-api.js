// node bench/call-api.js OPTIONS_AS_JSON: the same job as the command line's, through the library.
import { expand } from '../dist/index.js'

process.exitCode = (await expand(JSON.parse(process.argv[2]))).exit_code
