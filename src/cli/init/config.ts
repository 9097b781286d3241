/** `## ` starts an explanation and `# ` an example, which is valid once that prefix is removed. */
export const CONFIG = `## Settings for threadplan. They are read from a pull request's base branch, never from its head.
## Every setting is optional. To use an example, remove the "# " before each of its lines.
version: 1

## Whose threads the rules may decide: bots (the default), all, or a list of logins. A person can decide any thread.
# scope: all

## Which settled threads are resolved: verified_settled (the default), accepted_only, rejected_and_agree,
## incorrect_only or never. Each is narrower than the default, and none resolves without evidence.
# resolve: accepted_only

## When a conversation changed since it was decided: hold it and finish the rest (the default), or stop the run.
# drift: stop

## Triage everything, block on doubt, and stop at any change.
# strict: true

## Ordinary accounts that are bots. Apps are known by their account type.
# bots: [lint-robot]

## Accounts without write access whose earlier replies count as ours, so that they are not posted again.
# writers: [review-helper]

## End each round with a summary for people, and ask the bots and those who requested changes again.
# rereview: true

## Post no template in answer to a bot's review body or general comment. Words that you type are still posted.
# answer_bot_reviews: false

## Send no thumbs-up.
# reactions: false

## The bots that may be asked for a review by a comment.
# commands: [coderabbit]

## Steps that no apply may carry out, whatever a plan says.
# forbid: [push, metadata]

## Apply without asking when there are at most ten replies and none concerns a code change. The default is off.
# auto_confirm: reply_only

## The most threads that one tool keeps open with \`plan --findings\`. The most severe come first. The default is 30.
# max_findings: 10

## Tools whose findings count as fixed once a report lacks them, even if the file has not changed.
# trusted_tools: [eslint]

## Commands that have to pass after each fix that \`threadplan fix\` makes. One with paths runs only if the fix changes
## them, and one with a name can be cited with \`threadplan decide --run-check\`.
# checks:
#   - npm run lint
#   - { name: unit, run: npm test, paths: [src] }

## Whose pull requests' code those commands may run outside a sandbox, besides your own.
# trusted_authors: [release-manager]

## The command that makes a fix. It counts only in your own configuration, never in this file.
# fixer: my-agent --fix

## The command that reviews the fixes. It too counts only in your own configuration.
# fix_reviewer: my-agent --review

## The file on the base branch whose lessons a model gets. \`threadplan learn\` drafts them.
# lessons: REVIEW-LESSONS.md

## The language in which a model writes replies. threadplan's own sentences come from the templates below.
# language: German

## Reply text by verdict, in any language. It may use {sha}, {evidence}, {at} and {claim}.
# templates:
#   fixed: "Fixed in {sha}. {evidence}"
#   confirmed: "You are right, and this is still to do: {at}"

## Standing answers: a bot's remarks under this rule are declined with this reply, in every pull request. The paths are
## optional. \`threadplan decide --always\` and \`threadplan learn --answers\` draft them.
# answers:
#   - bot: coderabbitai
#     rule: Add a docstring
#     paths: [tests]
#     reply: Our tests are described by their names, and have no docstrings.

## What you know of automation that the repository's files do not show. Whoever applies a plan sees the reason.
# automations:
#   - name: house-reviewer
#     effect: review
#     woken_by: [push]
#     reason: Its webhook subscribes to pushes only.
`;
