export { GuardError, InputError, LockError, LookalikeError } from './errors.js'
export { VERSION } from './version.js'
