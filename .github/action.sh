#!/bin/bash
# The steps of action.yml, which passes the event in the environment. tools/tests/transcripts/action.md tests them.
set -euo pipefail

fail() {
    echo "::error title=ose-verify::$1"
    exit 2
}

# A branch or a tag can move, so the cache goes by the sources themselves.
key() {
    cd "$GITHUB_ACTION_PATH"
    local sources
    sources=$(find Cargo.* internal ose_* tools -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cksum | git hash-object --stdin)
    echo "key=ose-verify-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$sources" >>"$GITHUB_OUTPUT"
}

install() {
    local root=$RUNNER_TEMP/ose-verify
    # A cached command does not run in a container with an older C library.
    "$root/bin/ose-verify" --version 2>/dev/null ||
        cargo install --locked --force --path "$GITHUB_ACTION_PATH/tools" --root "$root"
    echo "$root/bin" >>"$GITHUB_PATH"
}

fetch() { git fetch --quiet --no-tags origin "$@"; }
head_has() { git merge-base --is-ancestor "$1" HEAD 2>/dev/null; }
has_head() { git merge-base --is-ancestor HEAD "$1" 2>/dev/null; }

# Prints the commit that a revision names, and fetches it if it must.
commit_of() {
    git rev-parse --quiet --verify --end-of-options "$1^{commit}" ||
        { fetch -- "${1#origin/}" && git rev-parse 'FETCH_HEAD^{commit}'; }
}

# A revision that has HEAD in it would be compared with HEAD itself, and always pass.
against() {
    local commit
    commit=$(commit_of "$1") || fail "cannot fetch the revision to compare with"
    ! has_head "$commit" || fail "the revision to compare with already has this commit"
    options+=("--against=$commit")
}

against_the_base_of_a_pull_request() {
    head_has "$PULL_HEAD" || fail "the pull request is not checked out, so there is nothing to compare"
    # The event's base can be older than the one that GitHub has merged the pull request into.
    if [[ $(git rev-parse --quiet --verify HEAD^2) == "$PULL_HEAD" ]]; then
        against HEAD^1
    else
        against "$PULL_BASE"
    fi
}

# What is left is a new branch, a tag, a forced push, or an event with no commits of its own.
against_what_it_has_left() {
    local default before=
    default=$(commit_of "origin/${DEFAULT_BRANCH:-HEAD}") || fail "cannot fetch the default branch"
    if [[ $PUSH_BEFORE == *[1-9a-f]* ]]; then
        before=$(commit_of "$PUSH_BEFORE") || ! has_head "$default" || fail "cannot fetch the revision to compare with"
    fi
    if [[ -n $before ]] && { has_head "$before" || has_head "$default"; }; then
        # The push may only have dropped commits, and then the merge base is HEAD itself.
        options+=("--against=$before" --no-merge-base)
    elif ! has_head "$default"; then
        against "$default"
    else
        echo "::notice title=ose-verify::no commit is new, so the library is explored and not compared"
    fi
}

choose_revision() {
    if [[ -n $AGAINST ]]; then
        against "$AGAINST"
    elif [[ -n $PULL_HEAD ]]; then
        against_the_base_of_a_pull_request
    elif [[ -n $QUEUE_BASE ]]; then
        against "$QUEUE_BASE"
    elif head_has "$PUSH_BEFORE"; then
        against "$PUSH_BEFORE"
    else
        against_what_it_has_left
    fi
}

# No text can end a block that is indented. GitHub takes a summary of 1 MiB at most.
summarise() {
    printf '### ose-verify\n\n'
    awk '/^::/ { next } (len += length($0) + 5) < 900000 { print "    " $0 }' "$1"
}

compare() {
    local options=(--github --table) more report status=0
    read -r -d '' -a more <<<"$ARGUMENTS" || true
    [[ $(git rev-parse --is-shallow-repository) == false ]] || fetch --unshallow "$(git rev-parse HEAD)"
    choose_revision
    report=$(mktemp)
    ose-verify explore "${options[@]}" ${more[@]+"${more[@]}"} 2>&1 | tee "$report" || status=$?
    summarise "$report" >>"$GITHUB_STEP_SUMMARY"
    rm "$report"
    return "$status"
}

case ${1:-} in
key | install | compare) "$1" ;;
*) fail "usage: action.sh key|install|compare" ;;
esac
