# Runs before each page, so that no pipe and no `;` hides an exit code.
set -o pipefail

# Functions and subshells do not inherit this trap, so each counts as one command.
trap '_shown=$?; echo "[exit $_shown]"' ERR

# The trap does not see a failure on the left of `&&`.
_end_of_command() {
    local code=$?
    [[ $code == 0 || $code == "$_shown" ]] || echo "[exit $code]"
    _shown=
}

# A reader that stops early would close the pipe at a random time, so these read on. The limit ends
# a writer such as `yes`. To close a pipe on purpose, write `command head`.
_draining() {
    command "$@"
    local code=$?
    [[ ! -p /dev/stdin ]] || command head -c 100000000 >/dev/null
    return $code
}
head() { _draining head "$@"; }
sed() { _draining sed "$@"; }

# In a pipe, grep's 1 would pass for a finding, or hide the writer's 2. With `-q` it is the answer.
grep() {
    _draining grep "$@"
    local code=$?
    [[ $code == 1 && -p /dev/stdin && $1 != -*q* ]] || return $code
    echo '[no match]' >&2
}

# `repeat COUNT LINE` stands for `yes LINE | head -n COUNT`, which ends with 141.
repeat() { awk 'BEGIN { while (n++ < ARGV[1] + 0) print ARGV[2] }' "$@"; }
