# Makes the pytest hook the one file that projects copy. Run it from the top of the tree.
# "from pytest_NAME import ..." gives way to that file from its first comment on, so the hook must
# import all that its parts do. The line @SECRET_RULES@ gives way to the programs' own rules.

function add_rules(    line) {
	while ((getline line <"lib/base/redact_rules.txt") > 0) {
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
			add_rules()
		else if (started)
			print line
	}
	print ""
}

/^from pytest_[a-z]* import / { add_part("pipelines/hooks/" $2 ".py"); next }
{ print }
