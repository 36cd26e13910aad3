# The last record of fg-hunt, from those before it.
# The diff comes from the model's question, where it is bounded and cleared of secrets.
[inputs] as $records
| ($records | map(select(.kind == "bisect")) | last) as $bisect
| ($records | map(select(.kind == "test")) | last) as $flake
| ($records | map(select(.kind == "verify")) | last) as $verify
| {
    kind: "hunt",
    result: $result,
    test: ($bisect.test // $flake.test),
    under: ($verify.under // $bisect.under // $flake.finding.under),
    checks: ([$verify.stages[]? | select(.command) | {(.name): .command}] | add),
    finding: $flake.finding,
    commit: $bisect.commit,
    subject: $bisect.subject,
    diff: ($question[0].messages[1].content // "{}" | fromjson | .culprit.diff),
    revision: $revision,
    attempts: ($records | map(select(.kind == "patch")) | length),
    mock: ($mock != ""),
    patch: $patch,
    folder: $folder,
    why: $why
  }
| map_values(if . == "" then null else . end)
