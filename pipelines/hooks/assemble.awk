# Makes the pytest hook the one file that projects copy. Run it from the top of the tree.
# "from pytest_NAME import ..." gives way to that file from its first comment on, so the hook must
# import all that its parts do. The lines @SECRET_RULES@ and @FAILURE_PATTERNS@ give way to the
# programs' own.

function add_rules(path,    line) {
	while ((getline line <path) > 0) {
		sub(/^\t/, "    ", line)
		if (line != "" && line !~ /^#/)
			print line
	}
}

function add_part(path,    line, started) {
	print ""
	while ((getline line <path) > 0) {
		if (line ~ /^# /)
			started = 1
		if (line == "@SECRET_RULES@")
			add_rules("lib/secrets/redact_rules.txt")
		else if (line == "@FAILURE_PATTERNS@")
			add_rules("lib/signature/patterns.txt")
		else if (started)
			print line
	}
	print ""
}

/^from pytest_[a-z]* import / { add_part("pipelines/hooks/" $2 ".py"); next }
{ print }
