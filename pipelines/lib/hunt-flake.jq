# The record of the flake that fg-hunt is to audit or mend, or nothing if it is to search a range.
# The input is the user's records or, if $stored is 1, the one that fg-explain took $test to mean.
[inputs | select(.kind == "test")]
| map(select(
    $test == "" or .test == $test
    or ($stored == 1 and (.verdict == "regression" or (.test | endswith("::" + $test))))
  ))
| if any(.verdict == "regression") then empty
  elif $test != "" then last // {kind: "test", test: $test}
  else map(select(.finding)) | select(length == 1) | first
  end
| del(.explain)
